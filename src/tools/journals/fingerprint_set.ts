import { z } from "zod";

/** What can be seen of how a file's times were set. docs/timestomping.md defines each. */
export const Trait = z.enum([
  "created-set",
  "modified-set",
  "changed-set",
  "accessed-set",
  "later-open",
  "bare-open",
  "whole-second",
  "one-value",
  "future",
  "cloned",
  "renamed-between",
  "unlogged",
]);
export type Trait = z.infer<typeof Trait>;

const Weights = z.partialRecord(Trait, z.number().positive().max(100));

/** A way of setting times. Its score is the share of its weights that a change agrees with. */
export const Fingerprint = z.strictObject({
  id: z.string().min(1).max(80),
  mechanism: z.string().min(1).max(200),
  /** Tools that are known to work this way. Others leave the same trace. */
  examples: z.array(z.string().max(80)).max(20).default([]),
  present: Weights.refine((weights) => Object.keys(weights).length > 0, "name at least one trait"),
  absent: Weights.default({}),
});
export type Fingerprint = z.infer<typeof Fingerprint>;

export const FingerprintSet = z.strictObject({
  format: z.literal("probative-fingerprints/1"),
  fingerprints: z.array(Fingerprint).min(1).max(1000),
});
export type FingerprintSet = z.infer<typeof FingerprintSet>;
