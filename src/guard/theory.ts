import { z } from "zod";
import type { Finding, Verdict } from "./finding.ts";

/** Findings that bear on a theory: those of one of `kinds`, or under one of `techniques`. */
const Signal = z.strictObject({
  /** How it reads in a report. */
  label: z.string(),
  kinds: z.array(z.string()).default([]),
  /** `T1003` takes in `T1003.001`. */
  techniques: z.array(z.string()).default([]),
  weight: z.number().positive().max(100),
  /** Counts findings that were `explained`, and no others. */
  explained: z.boolean().default(false),
}).refine(({ kinds, techniques }) => kinds.length + techniques.length > 0, {
  error: "a signal needs kinds or techniques",
});
type Signal = z.infer<typeof Signal>;

export const Theory = z.strictObject({
  id: z.string().regex(/^[a-z][a-z\d-]*$/),
  title: z.string(),
  supported_by: z.array(Signal).min(1),
  contradicted_by: z.array(Signal).default([]),
  /** The ids of the searches that could disprove it. */
  searches: z.array(z.string()).default([]),
  /** The kinds of source without which it cannot be fully tested. */
  needs: z.array(z.string()).default([]),
});
export type Theory = z.infer<typeof Theory>;

/** A signal that was seen, and the `lead` of each finding that shows it, strongest first. */
const Seen = z.strictObject({ label: z.string(), points: z.number(), leads: z.array(z.string()) });
type Seen = z.infer<typeof Seen>;

export const Standing = z.strictObject({
  id: z.string(),
  title: z.string(),
  score: z.number(),
  for: z.array(Seen),
  against: z.array(Seen),
  searches: z.array(z.strictObject({
    question: z.string(),
    result: z.enum(["found", "nothing found", "untestable", "not run"]),
  })),
  /** What would have borne on it, and was missing or not read whole. */
  unavailable: z.array(z.string()),
});
export type Standing = z.infer<typeof Standing>;

/** What the findings add up to. It is a ranking for the examiner, and carries no verdict. */
export const Theories = z.strictObject({
  /** A theory's id, or `undetermined`. */
  conclusion: z.string(),
  reason: z.string(),
  /** Highest score first. */
  ranking: z.array(Standing),
});
export type Theories = z.infer<typeof Theories>;

type Weighed = Pick<Finding, "lead" | "kind" | "techniques" | "verdict" | "inferred">;
export type Scored = Pick<Standing, "id" | "title" | "score" | "for" | "against">;

const SHARE: Record<Verdict, number> = {
  clean: 0,
  explained: 0.5,
  anomaly: 0.3,
  provisional: 0.7,
  confirmed: 1,
};
const MAX_LEADS = 20;

/**
 * Scores theories from guarded findings, highest first. A signal counts once, by its strongest
 * finding, so a thousand anomalies of one kind weigh no more than one. A model's own count for none.
 */
export function rank(theories: Theory[], findings: Weighed[]): Scored[] {
  const derived = findings.filter(({ inferred }) => !inferred)
    .sort((a, b) => SHARE[b.verdict] - SHARE[a.verdict] || (a.lead < b.lead ? -1 : 1));
  const seen = (signals: Signal[]): Seen[] =>
    signals.flatMap((signal) => {
      const shown = derived.filter((finding) => shows(finding, signal));
      if (shown.length === 0) return [];
      const leads = shown.slice(0, MAX_LEADS).map(({ lead }) => lead);
      return { label: signal.label, points: round(signal.weight * SHARE[shown[0].verdict]), leads };
    });
  const sum = (all: Seen[]): number => all.reduce((total, { points }) => total + points, 0);
  return theories.map(({ id, title, supported_by, contradicted_by }) => {
    const [support, against] = [seen(supported_by), seen(contradicted_by)];
    return { id, title, score: round(sum(support) - sum(against)), for: support, against };
  }).sort((a, b) => b.score - a.score);
}

function shows({ kind, techniques, verdict }: Weighed, signal: Signal): boolean {
  const under = (parent: string): boolean =>
    techniques.some((id) => id === parent || id.startsWith(`${parent}.`));
  return (verdict === "explained") === signal.explained &&
    (signal.kinds.includes(kind) || signal.techniques.some(under));
}

function round(value: number): number {
  return Math.round(value * 100) / 100;
}
