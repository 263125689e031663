import { Inventory } from "../tools/inventory.ts";
import { failure, type Invocation, invoke, type Setting } from "../tools/invoke.ts";
import type { Observation } from "../tools/observation.ts";
import type { Call, Role } from "../tools/tool.ts";
import type { Assignment, Entry } from "./messages.ts";

/** What the agent needs of the clerk. */
export interface Clerk {
  /** Appends entries to the audit log, and gives the `seq` of the first. */
  record(entries: Entry[]): Promise<number>;
  progress(text: string, done: number, total: number): void;
}

/** A call, with who makes it and why. */
export interface Request extends Call {
  role: Role | "client";
  why?: string;
  /** The same call has just failed. */
  retry?: boolean;
}

/** A call as it was recorded. */
export interface Execution extends Invocation {
  seq: number;
}

const FAILURES_TO_DEGRADE = 2;

/** Runs every tool call of a run, from any driver, and keeps the audit log in order. */
export class Dispatcher {
  readonly inventory: Inventory = new Inventory();
  /** By `seq`. */
  readonly executions: Map<number, Execution> = new Map();
  readonly #seqs = new WeakMap<Observation, number>();
  readonly #failures = new Map<string, number>();
  #unsent: Entry[] = [];
  #calls = 0;

  constructor(readonly assignment: Assignment, readonly clerk: Clerk) {}

  /** Whether the bound on tool calls has been reached. */
  get spent(): boolean {
    return this.#calls >= this.assignment.bounds.toolCalls;
  }

  /** The execution that returned an observation. */
  seqOf(observation: Observation): number | undefined {
    return this.#seqs.get(observation);
  }

  /** Adds an entry to the audit log. It is sent with the next execution, or by `flush`. */
  log(entry: Entry): void {
    this.#unsent.push(entry);
  }

  /** Sends what has been logged, and gives the `seq` of the first of it. */
  flush(): Promise<number> {
    const entries = this.#unsent;
    this.#unsent = [];
    return this.clerk.record(entries);
  }

  /** Runs calls side by side, and records them in the order given, however they finish. */
  async dispatch(
    requests: Request[],
    limits: Partial<Pick<Setting, "bytes" | "signal">> = {},
  ): Promise<Execution[]> {
    const { job, bounds } = this.assignment;
    const setting: Setting = {
      job,
      inventory: this.inventory,
      seconds: bounds.callSeconds,
      bytes: bounds.resultBytes,
      progress: this.clerk.progress,
      ...limits,
    };
    const done = await Promise.all(requests.map((request) => this.#start(request, setting)));
    const places = done.map((invocation, index) => this.#log(requests[index], invocation));
    const first = await this.flush();
    return done.map((invocation, index) => {
      const seq = first + places[index];
      for (const observation of invocation.result.observations) {
        this.#seqs.getOrInsert(observation, seq);
      }
      return this.executions.getOrInsert(seq, { ...invocation, seq });
    });
  }

  /** Whether a tool has failed so often on this call's source that it is no longer tried there. */
  isDegraded(call: Call): boolean {
    return (this.#failures.get(routeOf(call)) ?? 0) >= FAILURES_TO_DEGRADE;
  }

  #start(call: Call, setting: Setting): Promise<Invocation> {
    const refusal = this.spent
      ? `The bound of ${this.assignment.bounds.toolCalls} tool calls was reached.`
      : this.isDegraded(call) && `${call.tool.name} is degraded on this source: it failed twice.`;
    if (refusal) {
      return Promise.resolve({ call, result: failure(refusal), duration_ms: 0, runs: [] });
    }
    this.#calls++;
    return invoke(call, setting);
  }

  /** Logs an invocation, and gives the place of its `tool` entry among the unsent ones. */
  #log({ tool, args, role, why }: Request, invocation: Invocation): number {
    const { result, fault, duration_ms, runs } = invocation;
    const place = this.#unsent.length;
    this.log({
      event: "tool",
      role,
      tool: tool.name,
      args,
      why,
      result: JSON.stringify(result),
      error: result.error,
      duration_ms,
      ...runs[0],
      binaries: runs.length > 1 ? runs : undefined,
    });
    if (fault === "blocked") {
      this.log({ event: "blocked", role, tool: tool.name, args, reason: result.error });
    }
    const route = routeOf({ tool, args });
    if (!result.error) this.#failures.delete(route);
    if (fault !== "tool") return place;
    const failures = (this.#failures.get(route) ?? 0) + 1;
    this.#failures.set(route, failures);
    if (failures === FAILURES_TO_DEGRADE) {
      this.log({ event: "degraded", tool: tool.name, args, reason: result.error });
    }
    return place;
  }
}

function routeOf({ tool, args }: Call): string {
  return JSON.stringify([tool.name, args.source ?? args.file ?? args.volume ?? args.host]);
}
