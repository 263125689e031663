/**
 * Investigates digital evidence in a sandbox, and signs findings that anyone can verify offline.
 * It starts a second Deno process, so run it with `-A`.
 *
 * @example Investigate under an engagement key, and verify with the public key alone
 * ```ts
 * import { createKey, investigate, verify } from "@probative/probative";
 * import assert from "node:assert/strict";
 *
 * const folder = await Deno.makeTempDir();
 * createKey(`${folder}/case`);
 *
 * // With no `evidence`, this is the demo case.
 * const run = await investigate({ out: `${folder}/run`, keyFile: `${folder}/case.key` });
 * assert(run.complete);
 * assert.equal(run.findings[0].verdict, "confirmed");
 *
 * const { trusted } = await verify(run.folder, { publicKey: `${folder}/case.pub` });
 * assert(trusted);
 * await Deno.remove(folder, { recursive: true });
 * ```
 *
 * @example A run that was altered is rejected, with a code
 * ```ts
 * import { investigate, verify } from "@probative/probative";
 * import assert from "node:assert/strict";
 *
 * const { folder } = await investigate({ out: await Deno.makeTempDir() });
 * await Deno.remove(`${folder}/leaves/F-001.json`);
 * await assert.rejects(verify(folder), { name: "Rejection", code: "FILE_MISSING" });
 * await Deno.remove(folder, { recursive: true });
 * ```
 *
 * @module
 */

export { investigate, type InvestigateOptions } from "./src/clerk/investigate.ts";
export type { SealedRun } from "./src/clerk/sealing.ts";
export { type Verification, verify, type VerifyOptions } from "./src/clerk/verify.ts";
export { createKey } from "./src/custody/key_file.ts";
export { Rejection, type RejectionCode } from "./src/custody/rejection.ts";
export type { Leaf, Seal } from "./src/custody/schemas.ts";
export type { Coverage } from "./src/guard/coverage.ts";
export type { Finding, Verdict } from "./src/guard/finding.ts";
