import type { CheckResult, CheckRole, Finding } from "../guard/finding.ts";
import type { Observation } from "../tools/observation.ts";
import type { Scope } from "../tools/scope.ts";
import type { Analyst, Call } from "../tools/tool.ts";
import type { Facts } from "./facts.ts";

/** Something worth testing. A rule adds whatever its checks need to know. */
export interface Lead {
  /** Tells it from the rule's other leads in this scope, the same way in every run. */
  key: string;
  /** What raised it, most telling first: the very objects that the tools returned. */
  observations: Observation[];
}

export interface Outcome {
  result: CheckResult;
  /** One sentence for the examiner, with the values that decided it. */
  reason: string;
  /** What it rests on. Their classes are what the guard counts, so list only what bears on it. */
  observations: Observation[];
}

/** A lead's outcomes so far, by check id. */
export type Settled = ReadonlyMap<string, Outcome>;

export interface CheckSpec<L extends Lead> {
  id: string;
  role: CheckRole;
  /** Worded so that "yes" means that it holds. */
  question: string;
  /** For a tiebreak: the contradiction that it settles. It opens only when that one holds. */
  resolves?: string;
  /** Checks that must have had their turn before this one. */
  after?: string[];
  /** Leaves the check out for a lead. Never for want of a source: that is `untestable`. */
  applies?(lead: L, settled: Settled, scope: Scope): boolean;
  /** The calls that settle it for a batch of leads. None, where the scope lacks the source. */
  ask?(leads: L[], scope: Scope): Call[];
  /**
   * `facts` is what `ask` brought back or, without `ask`, what the survey did. A refutation that
   * cites nothing rests on absence, and becomes `untestable` unless the facts are whole.
   */
  settle(lead: L, facts: Facts, settled: Settled, scope: Scope): Outcome;
}

/** How a finding reads. It states what happened, never who did it or why. */
export type Description =
  & Pick<Finding, "title" | "severity" | "subject" | "time">
  & Partial<Pick<Finding, "kind" | "techniques" | "members" | "changes" | "details">>;

/**
 * The analyst surveys, raises leads, and settles premises, causes and gates. The verifier then takes
 * the leads that are left and seeks corroboration, contradiction and tiebreaks. Work on a lead ends
 * as soon as it is explained or withdrawn, so put the checks that need no call first.
 */
export interface Rule<L extends Lead = Lead> {
  id: string;
  kind: string;
  techniques: string[];
  analyst: Analyst;
  scope: "volume" | "host";
  /** The calls whose results raise leads. None, where the scope has nothing for this rule. */
  survey(scope: Scope): Call[];
  raise(facts: Facts, scope: Scope): L[];
  checks: CheckSpec<L>[];
  describe(lead: L, settled: Settled): Description;
}

export function defineRule<L extends Lead>(rule: Rule<L>): Rule {
  return rule;
}

export function holds(reason: string, ...observations: Observation[]): Outcome {
  return { result: "holds", reason, observations };
}

export function refuted(reason: string, ...observations: Observation[]): Outcome {
  return { result: "refuted", reason, observations };
}

export function untestable(reason: string, ...observations: Observation[]): Outcome {
  return { result: "untestable", reason, observations };
}
