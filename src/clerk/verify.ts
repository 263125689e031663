import { loadTrust, type TrustChoice } from "../custody/trust.ts";
import { type Verified, verifyPath } from "../custody/verify.ts";
import type { Services } from "./agent_link.ts";
import type { Compared } from "./rederive.ts";
import type { ReadingOptions } from "./session.ts";

export interface VerifyOptions extends TrustChoice, ReadingOptions, Pick<Services, "progress"> {
  /** Also compare with the evidence here, and derive the findings again. */
  evidence?: string;
}

export interface Verification extends Verified {
  /** Set when evidence was given. */
  compared?: Compared;
}

/** Verifies a run folder or one leaf. It throws a `Rejection`, with a code, at the first fault. */
export async function verify(path: string, options: VerifyOptions = {}): Promise<Verification> {
  const verified = verifyPath(path, loadTrust(options));
  if (options.evidence === undefined) return verified;
  const { compareWithEvidence } = await import("./rederive.ts");
  return { ...verified, compared: await compareWithEvidence(verified, options.evidence, options) };
}
