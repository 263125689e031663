import { z } from "zod";

const Paths = z.array(z.string()).default([]);

/** What the user named beside the evidence. The agent may read these paths, and no others. */
export const Inputs = z.strictObject({
  sigma: Paths,
  yara: Paths,
  symbols: Paths,
  nsrl: Paths,
  iocs: Paths,
  theories: Paths,
});
export type Inputs = z.infer<typeof Inputs>;

/** Everything that a tool may know of the world outside the evidence. */
export const Job = z.strictObject({
  /** The real, absolute path of the evidence: a file or a folder. */
  evidence: z.string(),
  /** For one file, the files beside it that are part of it: segments, transaction logs. */
  companions: Paths,
  /** A private folder, the only place that the agent can write. */
  scratch: z.string(),
  /** The allowlisted binaries that are installed: absolute paths, by name. */
  binaries: z.record(z.string(), z.string()).default({}),
  inputs: Inputs.prefault({}),
  /** The JSON of the user's fingerprint set, whose signature the clerk has checked. */
  fingerprints: z.string().optional(),
  /** For encrypted archives. It reaches no result and no log. */
  password: z.string().optional(),
  /** How exports write a date such as 01/02/2024. Without it, one that is ambiguous is refused. */
  dateOrder: z.enum(["dmy", "mdy"]).optional(),
  /** Hash whole images too, and compare an E01 with the hash that it stores. */
  hashImages: z.boolean().default(false),
});
export type Job = z.infer<typeof Job>;
