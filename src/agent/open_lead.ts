import type { KeyClass, Verdict } from "../guard/finding.ts";
import { type Declared, guard, type Ruling } from "../guard/guard.ts";
import { type CheckSpec, type Lead, type Outcome, untestable } from "../rules/rule.ts";

type Asked = Pick<CheckSpec<Lead>, "id" | "role" | "question" | "resolves">;

/** A check that has been settled, and the executions that it was settled from. */
interface Step extends Asked, Declared, Outcome {
  seq: number[];
}

const FINISHED: Asked = {
  id: "finished",
  role: "gate",
  question: "Was every check carried out?",
};

/** A lead, with all that has been learnt of it. */
export class OpenLead {
  readonly settled: Map<string, Outcome> = new Map();
  readonly steps: Step[] = [];
  /** Explained or withdrawn, so that nothing more is asked about it. */
  closed = false;
  /** Its rule has no check left to run. */
  finished = false;
  /** How it stood when the audit log last spoke of it. */
  told: { steps: number; verdict: Verdict } = { steps: 0, verdict: "anomaly" };

  constructor(readonly id: string, readonly lead: Lead) {}

  settle({ id, role, question, resolves }: Asked, outcome: Outcome, seq: number[]): void {
    const classes = [...new Set(outcome.observations.map((row) => row.class))].sort();
    this.settled.set(id, outcome);
    this.steps.push({ id, role, question, resolves, ...outcome, classes, seq });
    const closing = role === "explain" ? "holds" : role === "premise" ? "refuted" : undefined;
    this.closed ||= outcome.result === closing;
  }

  /** Notes that a check could not be carried out. */
  leaveUnfinished(reason: string): void {
    if (!this.settled.has(FINISHED.id)) this.settle(FINISHED, untestable(reason), []);
  }

  /**
   * Its checks as the guard is shown them. Until all have run, a gate bars `confirmed`: the next
   * might find an innocent cause or a contradiction.
   */
  get standing(): Step[] {
    if (this.finished || this.closed || this.settled.has(FINISHED.id)) return this.steps;
    const open = untestable("Some checks have not been carried out.");
    return [...this.steps, { ...FINISHED, ...open, classes: [], seq: [] }];
  }

  ruling(key: KeyClass): Ruling {
    return guard(this.standing, key);
  }
}
