import type { Theories } from "../guard/theory.ts";
import type { Rule } from "../rules/rule.ts";
import { rulesFor } from "../rules/rules.ts";
import { unlessAborted } from "../tools/shared_work.ts";
import { discoverEvidence, listCoverage, unfinishedSources } from "../tools/triage_tools.ts";
import { type Clerk, Dispatcher, type Execution, keyOf, type Request } from "./dispatcher.ts";
import { draftOf, type Outline, outlinesOf } from "./drafts.ts";
import { Inquiry } from "./inquiry.ts";
import type { Assignment, Conclusion } from "./messages.ts";
import { hashRuleSet } from "./rule_set.ts";
import { Theorist } from "./theorist.ts";

/** Chooses what to look at next. */
export interface Driver {
  /** Does one iteration, and says whether it has more to do. */
  step(investigation: Investigation): Promise<boolean>;
}

/** The deterministic driver: each iteration, it makes every call that a rule is waiting for. */
function policyFor(wanted: (inquiry: Inquiry) => boolean, signal: AbortSignal): Driver {
  return {
    async step(investigation: Investigation): Promise<boolean> {
      await investigation.advance(investigation.worklist.filter(wanted), signal);
      return !signal.aborted && investigation.worklist.some(wanted);
    },
  };
}

/** The bounded loop: a worklist of inquiries, which any driver moves on. */
export class Investigation {
  readonly dispatcher: Dispatcher;
  readonly #theorist: Theorist;
  /** A model's or a client's own findings and hypotheses, and the findings that it has verified. */
  readonly inferred: Map<string, Outline> = new Map();
  readonly hypotheses: Map<string, object> = new Map();
  readonly seen: Set<string> = new Set();
  /** How many times the worklist has been moved on. */
  advances = 0;
  /** Whether discovery has ended. */
  discovered = false;
  readonly #stop = new AbortController();
  #inquiries: Inquiry[] = [];
  #opening?: Promise<void>;
  #turn: Promise<unknown> = Promise.resolve();
  readonly #answers = new Map<string, Execution[]>();
  /** Each inquiry's findings, until it next moves. */
  readonly #outlines = new Map<Inquiry, Outline[]>();
  readonly #troubles = new Set<string>();

  constructor(
    readonly assignment: Assignment,
    clerk: Clerk,
    readonly loadRules: (kinds: Set<string>) => Promise<Rule[]> = rulesFor,
  ) {
    this.dispatcher = new Dispatcher(assignment, clerk);
    this.#theorist = new Theorist(this.dispatcher);
  }

  /** The inquiries that are waiting for calls. */
  get worklist(): Inquiry[] {
    return this.#inquiries.filter((inquiry) => inquiry.need);
  }

  /** The findings as they stand. */
  get outlines(): Outline[] {
    const derived = this.#inquiries.flatMap((inquiry) =>
      this.#outlines.getOrInsertComputed(inquiry, outlinesOf)
    );
    return [...derived, ...this.inferred.values()];
  }

  get theories(): Theories {
    return this.#theorist.conclude(this.#findings);
  }

  get #findings(): Outline["finding"][] {
    return this.outlines.map(({ finding }) => finding);
  }

  /** What has gone wrong so far, apart from what coverage says. */
  get troubles(): string[] {
    return [
      ...this.#troubles,
      ...this.#inquiries.filter(({ trouble }) => trouble)
        .map(({ rule, scope, trouble }) => `Rule ${rule.id} in ${scope.id}: ${trouble}`),
    ];
  }

  get #stopped(): boolean {
    return this.#stop.signal.aborted;
  }

  /** Ends the run's work for good. What has been found by then stands. */
  stop(): void {
    this.#stop.abort(new Error("the run was stopped"));
  }

  /** Discovers the evidence, once, and opens an inquiry for each rule in each scope. */
  open(): Promise<void> {
    return this.#opening ??= this.#open();
  }

  /** Lets a driver work until it is done or a bound is reached, and says whether it was done. */
  async drive(driver: Driver): Promise<boolean> {
    await this.open();
    for (let iteration = 0; iteration < this.assignment.bounds.iterations; iteration++) {
      if (this.dispatcher.spent || this.#stopped) break;
      if (!await driver.step(this)) return true;
    }
    return false;
  }

  /**
   * Has the policy finish whatever is open, and reads the sources that no rule asked for. `cancel`
   * ends this attempt only, and leaves no mark on the next.
   */
  async finish(cancel: AbortSignal = this.#stop.signal): Promise<void> {
    const signal = AbortSignal.any([cancel, this.#stop.signal]);
    await this.drive(policyFor(() => true, signal));
    if (unfinishedSources(this.dispatcher.inventory).length === 0 || signal.aborted) return;
    const why = "Read what no rule asked for.";
    await this.#inTurn(() =>
      this.#answer([{ ...listCoverage.call({}), role: "triage", why }], signal)
    );
  }

  /** Has the policy move some inquiries on for as long as they are `wanted`. */
  async settle(wanted: (inquiry: Inquiry) => boolean): Promise<void> {
    await this.drive(policyFor(wanted, this.#stop.signal));
  }

  /** Makes the calls that these inquiries are waiting for, and moves each on. */
  advance(inquiries: Inquiry[], signal: AbortSignal = this.#stop.signal): Promise<void> {
    return this.#inTurn(async () => {
      const waiting = inquiries.flatMap((inquiry) =>
        inquiry.need ? { inquiry, ...inquiry.need } : []
      );
      const requests = waiting.flatMap(({ role, questions }) =>
        questions.flatMap(({ why, calls }) => calls.map((call) => ({ ...call, role, why })))
      );
      if (!await this.#answer(requests, signal)) return;
      this.advances++;
      for (const { inquiry, questions } of waiting) {
        this.#outlines.delete(inquiry);
        inquiry.answer(
          questions.map(({ calls }) => calls.flatMap((call) => this.#answers.get(keyOf(call))!)),
        );
      }
      const findings = this.#findings;
      this.#theorist.review(findings);
      // Only when all else is known, so that which searches run does not depend on the driver.
      if (this.worklist.length === 0) {
        this.#inquiries.push(...await this.#theorist.challenge(findings));
      }
    });
  }

  /** Reads the source that derived bytes come from, such as a replayed hive, so they can be cited. */
  async prepare(id: string): Promise<void> {
    const { inventory } = this.dispatcher;
    const source = id.slice(0, id.lastIndexOf("/"));
    if (inventory.files.has(id) || !inventory.sources.has(source)) return;
    const why = "Derive the bytes that a citation names.";
    await this.#inTurn(() =>
      this.#answer([{ ...listCoverage.call({ source }), role: "triage", why }])
    );
  }

  /** All that the clerk needs to seal the run as it stands. */
  conclude(): Promise<Conclusion> {
    return this.#inTurn(async () => {
      const { inventory } = this.dispatcher;
      const drafts = [];
      for (const outline of this.outlines) drafts.push(await draftOf(outline, inventory));
      const ruleSet = hashRuleSet(this.assignment.job);
      await this.dispatcher.flush();
      // A run that is stopped has moments to conclude in, and its coverage says what is unhashed.
      await unlessAborted(this.#stop.signal, () => inventory.hashed()).catch(() => {});
      return {
        drafts,
        coverage: inventory.coverage,
        unrecognised: inventory.unrecognised,
        unfinished: this.#unfinished(),
        theories: this.#theorist.conclude(drafts.map(({ finding }) => finding)),
        ...ruleSet,
      };
    });
  }

  async #open(): Promise<void> {
    const { inventory } = this.dispatcher;
    const request: Request = { ...discoverEvidence.call({}), role: "triage" };
    const [{ result }] = await this.dispatcher.dispatch([request], { signal: this.#stop.signal });
    if (result.error) this.#troubles.add(`Discovery failed: ${result.error}`);
    const kinds = new Set([...inventory.sources.values()].map((source) => source.kind.kind));
    for (const [input, paths] of Object.entries(this.assignment.job.inputs)) {
      if (paths.length > 0) kinds.add(input);
    }
    this.#inquiries = (await this.loadRules(kinds)).flatMap((rule) =>
      [...(rule.scope === "host" ? inventory.hosts : inventory.volumes).values()]
        .map((scope) => new Inquiry(rule, scope, this.dispatcher))
    );
    this.discovered = true;
  }

  /**
   * Makes each call that has not been made before, through all its pages, trying a failed one once
   * more. Says whether it got to the end without being stopped.
   */
  async #answer(requests: Request[], signal = this.#stop.signal): Promise<boolean> {
    const pages = new Map<string, Execution[]>();
    let pending = [...Map.groupBy(requests, keyOf)].filter(([key]) => !this.#answers.has(key))
      .map(([key, [request]]) => ({ key, request, retry: false }));
    while (pending.length > 0) {
      const done = await this.dispatcher.dispatch(pending.map(({ request }) => request), {
        signal,
      });
      if (signal.aborted) return false;
      pending = pending.flatMap(({ key, request, retry }, index) => {
        const { result, fault } = done[index];
        if (fault === "tool" && !this.dispatcher.isDegraded(request) && !retry) {
          return { key, request, retry: true };
        }
        pages.getOrInsert(key, []).push(done[index]);
        if (result.next === null) return [];
        const args = { ...request.args, offset: result.next };
        return { key, request: { ...request, args }, retry: false };
      });
    }
    for (const [key, executions] of pages) this.#answers.set(key, executions);
    return true;
  }

  #unfinished(): string[] {
    const { iterations, toolCalls } = this.assignment.bounds;
    const cause = this.#stopped
      ? "The run was stopped"
      : `The bound of ${
        this.dispatcher.spent ? `${toolCalls} tool calls` : `${iterations} iterations`
      } was reached`;
    const open = [...new Set(this.worklist.map(({ rule }) => rule.id))];
    return [
      ...this.#opening ? [] : ["The run ended before discovery"],
      ...open.length > 0 ? [`${cause} with work open for: ${open.join(", ")}`] : [],
      ...this.troubles,
    ];
  }

  /** An outside client can ask for two things at once; the worklist takes one at a time. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }
}
