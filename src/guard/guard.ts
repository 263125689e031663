import type { Check, CheckResult, CheckRole, Finding, KeyClass, Verdict } from "./finding.ts";

/** All that the guard reads of a check. */
export type Declared = Pick<Check, "id" | "role" | "result" | "classes" | "resolves">;

export type Ruling = Pick<Finding, "verdict" | "confidence" | "cause" | "unmet">;

/**
 * The verdict that a lead's checks support. The loop, the clerk and the verifier all call this, and
 * it reads nothing but what a leaf declares.
 */
export function guard(checks: Declared[], key: KeyClass): Ruling {
  const having = (role: CheckRole, ...results: CheckResult[]): Declared[] =>
    checks.filter((check) => check.role === role && results.includes(check.result));
  const rule = (verdict: Verdict, unmet: string[] = [], cause: string | null = null): Ruling => ({
    verdict,
    confidence: confidenceSteps(checks).at(-1) ?? FIRST_CONFIDENCE,
    cause,
    unmet,
  });

  if (having("premise", "refuted").length > 0) return rule("clean");
  const [innocent] = having("explain", "holds");
  if (innocent) return rule("explained", [], innocent.id);

  const established = having("establish", "holds");
  const doubts = having("premise", "untestable").map(({ id }) => `premise not tested: ${id}`);
  if (established.length === 0) doubts.push("no source records the event itself");
  if (doubts.length > 0) return rule("anomaly", doubts);

  const agreeing = [...established, ...having("corroborate", "holds")];
  const classes = new Set(agreeing.flatMap((check) => check.classes));
  const resolved = new Set(having("tiebreak", "holds").map((check) => check.resolves));
  const unmet = [
    ...classes.size < 2 ? ["no source of a second class agrees"] : [],
    ...having("explain", "untestable").map(({ id }) => `innocent cause not ruled out: ${id}`),
    ...having("contradict", "holds").filter(({ id }) => !resolved.has(id))
      .map(({ id }) => `contradiction is open: ${id}`),
    ...key === "engagement" ? [] : ["signed with the public demo key"],
    ...having("gate", "refuted", "untestable").map(({ id }) => `gate not passed: ${id}`),
  ];
  return rule(unmet.length > 0 ? "provisional" : "confirmed", unmet);
}

const FIRST_CONFIDENCE = 0.3;

/** The share of the way to 1 (or, when negative, to 0) that each result moves the score. */
const PULL: Record<CheckRole, Partial<Record<CheckResult, number>>> = {
  premise: { refuted: -1 },
  establish: { holds: 0.4 },
  corroborate: { holds: 0.3, refuted: -0.1 },
  contradict: { holds: -0.5 },
  tiebreak: { holds: 0.7 },
  explain: { holds: -0.9, refuted: 0.05 },
  gate: { holds: 0.2, refuted: -0.1 },
};

/** The score after each check in turn. It ranks findings, and opens no gate. */
export function confidenceSteps(checks: Declared[]): number[] {
  let score = FIRST_CONFIDENCE;
  const beforeContradiction = new Map<string | undefined, number>();
  return checks.map(({ id, role, result, resolves }) => {
    if (role === "contradict") beforeContradiction.set(id, score);
    // A resolved contradiction gives back only part of what it cost.
    const ceiling = role === "tiebreak" ? beforeContradiction.get(resolves) ?? score : 1;
    const pull = PULL[role][result] ?? 0;
    score += pull * (pull > 0 ? Math.max(0, ceiling - score) : score);
    return score = Math.round(score * 1000) / 1000;
  });
}
