// What a case folder holds. docs/casework.md describes each part.
import { z } from "zod";
import { Sha256 } from "../custody/schemas.ts";
import { Verdict } from "../guard/finding.ts";

export const LOG = "case.jsonl";
export const HEAD = "case.head";
export const RUNS = "runs";

export const CASE_FORMAT = "probative-case/1";
export const HEAD_FORMAT = "probative-case-head/1";

const RunName = z.string().regex(/^R\d+$/);

/** A link is not followed: its size and hash are those of the path that it holds. */
export const RegisteredFile = z.strictObject({
  name: z.string(),
  size: z.number(),
  sha256: Sha256,
  link: z.literal(true).optional(),
});
export type RegisteredFile = z.infer<typeof RegisteredFile>;

const Signed = z.strictObject({
  seq: z.number(),
  ts: z.string(),
  prev: Sha256,
  /** The name that was given. The signature shows only that the key's holder wrote it. */
  by: z.string(),
  sig: z.string(),
});

export const CaseEntry = z.discriminatedUnion("event", [
  Signed.extend({
    event: z.literal("init"),
    format: z.literal(CASE_FORMAT),
    id: z.string(),
    title: z.string(),
    client: z.string().nullable(),
    public_key: z.string(),
  }),
  Signed.extend({
    event: z.literal("register"),
    evidence: z.string(),
    path: z.string(),
    description: z.string().nullable(),
    files: z.array(RegisteredFile),
  }),
  Signed.extend({ event: z.literal("move"), evidence: z.string(), path: z.string() }),
  Signed.extend({ event: z.literal("mismatch"), evidence: z.string(), fault: z.string() }),
  Signed.extend({ event: z.literal("begin"), evidence: z.string(), run: RunName }),
  Signed.extend({
    event: z.literal("seal"),
    evidence: z.string(),
    run: RunName,
    seal_sha256: Sha256,
    complete: z.boolean(),
    findings: z.number(),
  }),
  Signed.extend({
    event: z.literal("decide"),
    state: z.enum(["approved", "rejected"]),
    reason: z.string(),
    evidence: z.string(),
    lead: z.string(),
    /** What it is bound to. The members after it only say what the reviewer had in view. */
    digest: Sha256,
    run: RunName,
    finding: z.string(),
    verdict: Verdict,
    title: z.string(),
  }),
  Signed.extend({ event: z.literal("close"), reason: z.string().nullable() }),
]);
export type CaseEntry = z.infer<typeof CaseEntry>;

export type EntryOf<Event extends CaseEntry["event"]> = Extract<CaseEntry, { event: Event }>;

/** An entry before the log numbers, times, chains and signs it. */
export type Act = {
  [Event in CaseEntry["event"]]: Omit<EntryOf<Event>, "seq" | "ts" | "prev" | "sig">;
}[CaseEntry["event"]];

/** How long the log was when it was last written. */
export const Head = z.strictObject({
  format: z.literal(HEAD_FORMAT),
  seq: z.number(),
  hash: Sha256,
  sig: z.string(),
});
