import { z } from "zod";
import { Coverage } from "../guard/coverage.ts";
import { Exhibit, Finding, KeyClass } from "../guard/finding.ts";
import { FORMATS } from "./layout.ts";

export const Sha256 = z.string().regex(/^[0-9a-f]{64}$/);
const KeyName = z.strictObject({ id: z.string(), class: KeyClass });

/** A tool call, as the clerk's own audit log has it. */
export const Execution = z.strictObject({
  seq: z.number().int().positive(),
  tool: z.string(),
  args: z.record(z.string(), z.unknown()),
  result_sha256: Sha256,
});
export type Execution = z.infer<typeof Execution>;

export const Leaf = z.strictObject({
  format: z.literal(FORMATS.leaf),
  finding: Finding,
  observations: z.array(Exhibit),
  executions: z.array(Execution),
  rule_set: z.string(),
  fingerprints: z.string(),
  key: KeyName,
  hmac: Sha256,
});
export type Leaf = z.infer<typeof Leaf>;

export const AuditEntry = z.looseObject({
  seq: z.number(),
  ts: z.string(),
  event: z.string(),
  prev: Sha256,
});
export type AuditEntry = z.infer<typeof AuditEntry>;

/** Its findings need no schema here: each must equal the one in its leaf. */
export const FindingsFile = z.strictObject({
  format: z.literal(FORMATS.findings),
  complete: z.boolean(),
  findings: z.array(z.custom<Finding>()),
  coverage: z.array(Coverage),
});
export type FindingsFile = z.infer<typeof FindingsFile>;

/** What shaped the findings besides the evidence and the rules, so that they can be derived again. */
export const Settings = z.strictObject({
  driver: z.string(),
  /** The kinds of input that the user named, such as `sigma`. They are part of `rule_set`. */
  inputs: z.array(z.string()),
  password: z.boolean(),
  date_order: z.enum(["dmy", "mdy"]).nullable(),
  hash_images: z.boolean(),
  bounds: z.record(z.string(), z.number()),
});
export type Settings = z.infer<typeof Settings>;

export const Seal = z.strictObject({
  format: z.literal(FORMATS.seal),
  version: z.string(),
  /** By the examiner's clock. */
  sealed_at: z.string(),
  key: KeyName,
  public_key: z.string(),
  confinement: z.enum(["bubblewrap", "deno"]),
  settings: Settings,
  rule_set: z.string(),
  fingerprints: z.string(),
  complete: z.boolean(),
  /** Why the work was cut short, apart from what coverage says. */
  unfinished: z.array(z.string()),
  /** Files of no kind that we know. */
  unrecognised: z.number(),
  /** By source. */
  evidence: z.record(z.string(), Sha256),
  files: z.record(z.string(), Sha256),
});
export type Seal = z.infer<typeof Seal>;
