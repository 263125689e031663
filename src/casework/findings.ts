// The findings of a case, and where each stands in review.
import { sha256 } from "../crypto/digest.ts";
import { canonical } from "../custody/json.ts";
import type { Leaf } from "../custody/schemas.ts";
import type { Draft } from "../guard/finding.ts";
import { type Case, currentRuns, entriesOf, openCaseRun, type OpenRun } from "./case.ts";
import type { EntryOf } from "./schemas.ts";

export const STATES = ["draft", "lapsed", "approved", "rejected"] as const;
export type State = typeof STATES[number];

/** `by` is the reviewer, `ts` the time, and `reason` why. */
export type Decision = EntryOf<"decide">;

export interface CaseFinding {
  /** `F-001`, or `E2/F-001` in a case with several items of evidence. */
  ref: string;
  run: OpenRun;
  leaf: Leaf;
  state: State;
  /** Oldest first. The last one stands, unless it has lapsed. */
  decisions: Decision[];
}

export interface Review {
  runs: OpenRun[];
  findings: CaseFinding[];
  /** The last decision on each finding that the current runs no longer have. */
  orphaned: Decision[];
}

/** Verifies the current runs, unless they are given, and holds the decisions against them. */
export function reviewOf(
  held: Case,
  runs: OpenRun[] = currentRuns(held).map((run) => openCaseRun(held, run)),
): Review {
  const decided = Map.groupBy(entriesOf(held.entries, "decide"), (d) => `${d.evidence} ${d.lead}`);
  const unmatched = new Map(decided);
  const findings = runs.flatMap((run) =>
    run.verified.leaves.map((leaf) => {
      const [id, lead] = [leaf.finding.id, leadOf(leaf)];
      const decisions = decided.get(`${run.evidence} ${lead}`) ?? [];
      unmatched.delete(`${run.evidence} ${lead}`);
      const ref = held.evidence.length > 1 ? `${run.evidence}/${id}` : id;
      return { ref, run, leaf, decisions, state: stateOf(leaf, decisions.at(-1)) };
    })
  );
  return { runs, findings, orphaned: [...unmatched.values()].map((all) => all.at(-1)!) };
}

function stateOf(leaf: Leaf, last: Decision | undefined): State {
  return !last ? "draft" : last.digest === digestOf(leaf) ? last.state : "lapsed";
}

/** What a finding is known by from run to run. A model numbers its leads as they come. */
export function leadOf(leaf: Draft): string {
  return leaf.finding.inferred ? `inferred:${digestOf(leaf)}` : leaf.finding.lead;
}

const digests = new WeakMap<Draft, string>();

/** What a decision is bound to. It has nothing that depends on a driver's order of work. */
export function digestOf(leaf: Draft): string {
  return digests.getOrInsertComputed(leaf, ({ finding, observations }) => {
    const { subject, members = [], verdict, cause, inferred, details } = finding;
    return sha256(canonical({
      subject,
      members,
      verdict,
      cause,
      // A model's finding is its words, which the same observations do not fix.
      claim: inferred ? details : null,
      observations: observations.map(({ seq: _, ...seen }) => sha256(canonical(seen))).sort(),
    }));
  });
}

/** The finding that a user means by `F-001` or `E2/F-001`. */
export function findingByRef({ findings }: Review, ref: string): CaseFinding {
  const wanted = ref.toUpperCase();
  const found = findings.filter(({ run, leaf: { finding: { id } } }) =>
    wanted === id || wanted === `${run.evidence}/${id}`
  );
  if (found.length === 1) return found[0];
  throw new Error(
    found.length === 0
      ? `The case has no finding ${ref}. "probative findings list" shows those that it has.`
      : `${ref} could be ${found.map((one) => one.ref).join(" or ")}. Give one of those.`,
  );
}

export function isUndecided({ state }: CaseFinding): boolean {
  return state === "draft" || state === "lapsed";
}
