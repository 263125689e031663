import { join } from "node:path";
import type { VerifyOptions } from "../clerk/verify.ts";
import { checkFleetSeal, type FleetSeal, inHost, verifyHosts } from "../custody/fleet.ts";
import { hostPath } from "../custody/fleet_layout.ts";
import { loadTrust, standingOf } from "../custody/trust.ts";
import type { Verified } from "../custody/verify.ts";

export interface FleetVerification extends Pick<Verified, "signer" | "trusted" | "hmacsChecked"> {
  seal: FleetSeal;
  leaves: number;
  /** Set when evidence was given: each run whose findings were not derived again, and why. */
  notDerived?: string[];
  /** Set when evidence was given: its hosts of which the fleet says nothing. */
  unlisted?: string[];
}

/** Verifies a fleet's seal and every run under it. It throws a `Rejection` at the first fault. */
export async function verifyFleet(
  folder: string,
  options: VerifyOptions = {},
): Promise<FleetVerification> {
  const { evidence, progress } = options;
  const trust = loadTrust(options);
  const seal = checkFleetSeal(folder);
  const { trusted, key } = standingOf(seal.public_key, trust);
  const notDerived: string[] = [];
  let [done, leaves] = [0, 0];
  for (const [name, run] of verifyHosts(folder, seal, trust)) {
    leaves += run.leaves.length;
    progress?.(name, ++done, seal.hosts.length);
    if (evidence === undefined) continue;
    const { compareWithEvidence } = await import("../clerk/rederive.ts");
    const compared = await compareWithEvidence(run, join(evidence, name), options)
      .catch((error) => Promise.reject(inHost(name, error)));
    if (compared.notDerived) notDerived.push(`${hostPath(name)}: ${compared.notDerived}`);
  }
  const verification = { signer: seal.key, trusted, hmacsChecked: key !== undefined, seal, leaves };
  if (evidence === undefined) return verification;
  const { listHosts } = await import("./hosts.ts");
  const listed = new Set([...seal.hosts, ...seal.unexamined]);
  const unlisted = listHosts(evidence).map(({ name }) => name).filter((name) => !listed.has(name));
  return { ...verification, notDerived, unlisted };
}
