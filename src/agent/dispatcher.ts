import { type Coverage, isGap } from "../guard/coverage.ts";
import { Inventory } from "../tools/inventory.ts";
import { failure, type Invocation, invoke, type Setting } from "../tools/invoke.ts";
import type { Observation } from "../tools/observation.ts";
import { SharedWork } from "../tools/shared_work.ts";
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
}

/** A call as it was recorded. */
export interface Execution extends Invocation {
  seq: number;
}

const FAILURES_TO_DEGRADE = 2;

/** What counts against a caller's bounds. */
interface Account {
  calls: number;
  /** Failures running, by route. */
  failures: Map<string, number>;
  routeOf(call: Call): string;
}

/** How one batch of calls is made. */
interface Terms extends Partial<Pick<Setting, "bytes" | "signal">> {
  /** A model or a client chose the calls. Nothing that they do may bear on the rules' work. */
  outside?: boolean;
  /** They steer the loop, and read no evidence themselves. */
  steering?: boolean;
}

/** Runs every tool call of a run, from any driver, and keeps the audit log in order. */
export class Dispatcher {
  readonly inventory: Inventory = new Inventory();
  /** By `seq`. */
  readonly executions: Map<number, Execution> = new Map();
  readonly #seqs = new WeakMap<Observation, number>();
  readonly #shared = new SharedWork();
  readonly #rules: Account = { calls: 0, failures: new Map(), routeOf: toolAndSource };
  /** A model's call can fail for its arguments alone, so only that very call is given up on. */
  readonly #outside: Account = { calls: 0, failures: new Map(), routeOf: keyOf };
  #unsent: Entry[] = [];

  constructor(readonly assignment: Assignment, readonly clerk: Clerk) {}

  /** Whether the rules have reached the bound on tool calls. */
  get spent(): boolean {
    return this.#rules.calls >= this.assignment.bounds.toolCalls;
  }

  /** Whether a tool has failed so often on this call's source that it is no longer tried there. */
  isDegraded(call: Call, { failures, routeOf }: Account = this.#rules): boolean {
    return (failures.get(routeOf(call)) ?? 0) >= FAILURES_TO_DEGRADE;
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
  async dispatch(requests: Request[], terms: Terms = {}): Promise<Execution[]> {
    const { job, bounds } = this.assignment;
    const { outside, steering, signal, bytes = bounds.resultBytes } = terms;
    const account = outside ? this.#outside : this.#rules;
    const setting: Setting = {
      job,
      inventory: this.inventory,
      seconds: bounds.callSeconds,
      bytes,
      signal,
      shared: steering ? undefined : this.#shared,
      progress: this.clerk.progress,
      cover: (row) => {
        if (!outside || this.#isGapInEvidence(row)) this.inventory.cover(row);
      },
    };
    const done = await Promise.all(requests.map((call) => this.#start(call, setting, account)));
    // A cancelled batch is made again, and must not use up the bound twice.
    if (signal?.aborted) account.calls -= requests.length;
    const places = done.map((invocation, i) => this.#log(requests[i], invocation, account));
    const first = await this.flush();
    return done.map(({ result, ...invocation }, index) => {
      const seq = first + places[index];
      // Tools keep their rows, so without a copy a rule's leaf could come to cite a model's call.
      const observations = result.observations.map((row) => outside ? { ...row } : row);
      for (const observation of observations) this.#seqs.getOrInsert(observation, seq);
      const execution = { ...invocation, result: { ...result, observations }, seq };
      return this.executions.getOrInsert(seq, execution);
    });
  }

  /** An outside call can show that a file went unread. It can neither clear a gap nor name one. */
  #isGapInEvidence(row: Coverage): boolean {
    const { files, volumes } = this.inventory;
    return isGap(row) && (row.source === "." || files.has(row.source) || volumes.has(row.source));
  }

  #start(call: Call, setting: Setting, account: Account): Promise<Invocation> {
    const { toolCalls } = this.assignment.bounds;
    const refusal = account.calls++ >= toolCalls
      ? `The bound of ${toolCalls} tool calls was reached.`
      : this.isDegraded(call, account) &&
        `${call.tool.name} is degraded on this source: it failed twice.`;
    if (!refusal) return invoke(call, setting);
    return Promise.resolve({ call, result: failure(refusal), duration_ms: 0, runs: [] });
  }

  /** Logs an invocation, and gives the place of its `tool` entry among the unsent ones. */
  #log({ tool, args, role, why }: Request, invocation: Invocation, account: Account): number {
    const { failures, routeOf } = account;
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
    if (!result.error) failures.delete(route);
    if (fault !== "tool") return place;
    failures.set(route, (failures.get(route) ?? 0) + 1);
    if (failures.get(route) === FAILURES_TO_DEGRADE) {
      this.log({ event: "degraded", tool: tool.name, args, reason: result.error });
    }
    return place;
  }
}

/** Equal for equal calls. */
export function keyOf({ tool, args }: Call): string {
  return tool.name + JSON.stringify(args);
}

function toolAndSource({ tool, args }: Call): string {
  return JSON.stringify([tool.name, args.source ?? args.file ?? args.volume ?? args.host]);
}
