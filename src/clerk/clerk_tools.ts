// The tools that need a key, and so run in the clerk.
import { z } from "zod";
import { sha256 } from "../crypto/digest.ts";
import { causeOf } from "../custody/files.ts";
import { Rejection } from "../custody/rejection.ts";
import type { Trust } from "../custody/trust.ts";
import { verifyPath } from "../custody/verify.ts";
import { readSignedFingerprints } from "./fingerprints.ts";

interface ClerkContext {
  /** Whose signature is expected. `trustIn(key)` makes it from a run's key. */
  trust: Trust;
  /** The real path of what a caller named. A server throws here for one that it does not serve. */
  locate(path: string): string;
}

export const Validity = z.looseObject({
  valid: z.boolean(),
  reason: z.string().optional().describe("Why it is not valid."),
});

export interface ClerkTool {
  name: string;
  description: string;
  input: typeof Path;
  /** Gives {@link Validity}: what is not valid is an answer, not an error. */
  run(args: z.infer<typeof Path>, context: ClerkContext): z.infer<typeof Validity>;
}

const Path = z.strictObject({ path: z.string().describe("What to verify.") });

export const CLERK_TOOLS: ClerkTool[] = [
  {
    name: "verify_leaf",
    description: "Verifies a signed leaf, or a whole run: the seal, the HMAC, and that each " +
      "verdict follows from its checks. It does not read the evidence again.",
    input: Path,
    run({ path }, { trust, locate }) {
      try {
        const { signer, trusted, hmacsChecked, leaves } = verifyPath(locate(path), trust);
        const verdicts = Map.groupBy(leaves, ({ finding }) => finding.verdict);
        const counts = [...verdicts].map(([verdict, { length }]) => [verdict, length]);
        const findings = Object.fromEntries(counts);
        return { valid: true, signer, trusted, hmac_checked: hmacsChecked, findings };
      } catch (error) {
        if (!(error instanceof Rejection)) throw error;
        return { valid: false, code: error.code, reason: error.message };
      }
    },
  },
  {
    name: "verify_db",
    description: "Verifies that a set of timestomp fingerprints is well formed and was signed " +
      "with the engagement key. It says nothing of whether the fingerprints are right.",
    input: Path,
    run({ path }, { trust, locate }) {
      const located = locate(path);
      try {
        return { valid: true, sha256: sha256(readSignedFingerprints(located, trust.publicKey)) };
      } catch (error) {
        return { valid: false, reason: causeOf(error) };
      }
    },
  },
];
