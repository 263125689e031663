import { z } from "zod";

/** From least to most serious. A `clean` lead was withdrawn, and makes no finding. */
export const Verdict = z.enum(["clean", "explained", "anomaly", "provisional", "confirmed"]);
export type Verdict = z.infer<typeof Verdict>;

export const Severity = z.enum(["info", "low", "medium", "high", "critical"]);
export type Severity = z.infer<typeof Severity>;

/** The demo key is public, so nothing signed with it is `confirmed`. */
export const KeyClass = z.enum(["engagement", "demo"]);
export type KeyClass = z.infer<typeof KeyClass>;

/**
 * What it means that a check holds.
 *
 * - `premise`: the lead's assumption is true. Refuted, the lead is withdrawn.
 * - `establish`: a source records the event itself, not only a sign of it.
 * - `corroborate`: a source agrees.
 * - `contradict`: a source disagrees.
 * - `tiebreak`: the contradiction named by `resolves` is settled in the lead's favour.
 * - `explain`: this innocent cause fits.
 * - `gate`: one of the rule's own conditions for `confirmed` is met.
 */
export const CheckRole = z.enum([
  "premise",
  "establish",
  "corroborate",
  "contradict",
  "tiebreak",
  "explain",
  "gate",
]);
export type CheckRole = z.infer<typeof CheckRole>;

export const CheckResult = z.enum(["holds", "refuted", "untestable"]);
export type CheckResult = z.infer<typeof CheckResult>;

const Seq = z.number().int().positive();
const Fields = z.record(z.string(), z.unknown());

export const Check = z.strictObject({
  id: z.string(),
  role: CheckRole,
  question: z.string(),
  result: CheckResult,
  reason: z.string(),
  resolves: z.string().optional(),
  /** The classes of its observations. */
  classes: z.array(z.string()),
  /** Indexes into the leaf's observations. */
  observations: z.array(z.number().int().nonnegative()),
  /** The tool executions that it rests on. */
  seq: z.array(Seq),
  /** The score after this step. */
  confidence: z.number().min(0).max(1),
});
export type Check = z.infer<typeof Check>;

export const Change = z.strictObject({
  field: z.enum(["created", "modified", "changed", "accessed"]),
  from: z.string().nullable(),
  to: z.string().nullable(),
  at: z.string().nullable(),
  lsn: z.string().nullable(),
});
export type Change = z.infer<typeof Change>;

export const Finding = z.strictObject({
  id: z.string().regex(/^F-\d{3,}$/),
  /** The same in every run on this evidence: rule, scope and subject. */
  lead: z.string(),
  rule: z.string(),
  kind: z.string(),
  verdict: Verdict,
  severity: Severity,
  confidence: z.number().min(0).max(1),
  title: z.string(),
  techniques: z.array(z.string()),
  host: z.string(),
  /** When the event happened, if that is known. */
  time: z.string().nullable(),
  subject: Fields,
  members: z.array(Fields).optional(),
  changes: z.array(Change).optional(),
  details: Fields.optional(),
  /** Set on a model's own finding, which no rule derived. */
  inferred: z.literal(true).optional(),
  /** The id of the check that explains it. */
  cause: z.string().nullable(),
  /** What stands between it and `confirmed`. */
  unmet: z.array(z.string()),
  checks: z.array(Check),
  produced_by_seq: Seq,
  corroborated_by_seq: z.array(Seq),
  leaf: z.string(),
});
export type Finding = z.infer<typeof Finding>;

/** A citation with the bytes that it names, in hex. */
export const Quotation = z.union([
  z.strictObject({
    source: z.string(),
    offset: z.number().int().nonnegative(),
    length: z.number().int().nonnegative(),
    /** The first {@link MAX_QUOTED} of them. */
    bytes: z.string().regex(/^[0-9a-f]*$/),
  }),
  z.strictObject({ source: z.string(), row: z.number().int() }),
]);
export type Quotation = z.infer<typeof Quotation>;

export const MAX_QUOTED = 8192;

/** An observation as a leaf holds it. */
export const Exhibit = z.strictObject({
  type: z.string(),
  class: z.string(),
  /** The tool execution that returned it. */
  seq: Seq,
  fields: Fields,
  citations: z.array(Quotation),
});
export type Exhibit = z.infer<typeof Exhibit>;

/** What the agent hands the clerk, which guards it again, numbers it and signs it. */
export const Draft = z.strictObject({
  finding: Finding.omit({ id: true, leaf: true }),
  observations: z.array(Exhibit),
});
export type Draft = z.infer<typeof Draft>;

/** Orders findings by verdict and then by severity, the gravest first. */
export function byGravity(
  a: Pick<Finding, "verdict" | "severity">,
  b: Pick<Finding, "verdict" | "severity">,
): number {
  return Verdict.options.indexOf(b.verdict) - Verdict.options.indexOf(a.verdict) ||
    Severity.options.indexOf(b.severity) - Severity.options.indexOf(a.severity);
}
