import { knownFile } from "../../tools/content/observations.ts";
import { nsrlLookup } from "../../tools/content/tools.ts";
import { type CheckSpec, holds, type Lead, refuted, untestable } from "../rule.ts";

export interface HashedLead extends Lead {
  /** The SHA-1 and SHA-256 of its file, as far as they are known. */
  hashes: string[];
}

/** MD5 is left out: a file can be made to share one with another. */
export function strongHashes(hashes?: Record<string, string> | null): string[] {
  return [hashes?.sha1, hashes?.sha256].filter((hash) =>
    /^([\da-f]{40}|[\da-f]{64})$/.test(hash ?? "")
  ) as string[];
}

const hashOf = ({ hash }: { hash: string }): string => hash;

export const knownGood: CheckSpec<HashedLead> = {
  id: "known-good",
  role: "explain",
  question: "Is the file part of a published product, by the NSRL?",
  applies: ({ hashes }) => hashes.length > 0,
  ask: (
    leads,
  ) => [nsrlLookup.call({ hashes: [...new Set(leads.flatMap(({ hashes }) => hashes))] })],
  settle({ hashes }, facts) {
    if (!facts.results[0]?.summary?.lists) return untestable("No list was given with --nsrl.");
    const known = hashes.flatMap((hash) => facts.where(knownFile, hashOf, hash));
    const marked = known.find(({ innocent }) => !innocent);
    if (marked) return refuted(`${marked.list} marks it as malicious, or a hacking tool.`, marked);
    return known.length > 0
      ? holds(`${known[0].list} has its hash, ${known[0].hash}.`, known[0])
      : refuted("No list has its hash.");
  },
};
