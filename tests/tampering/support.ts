import { rmSync } from "node:fs";
import type { Machine } from "../../cases/ntfs/machine.ts";
import { writeStreams } from "../../cases/ntfs/write.ts";
import { rules } from "../../src/rules/tampering/rules.ts";
import { examine } from "../support/agent.ts";
import { tempFolder } from "../support/temp.ts";

/** What the tampering rules find in evidence. None of them may fail. */
export async function findingsIn(evidence: string) {
  const { findings, unfinished } = await examine(evidence, { rules });
  if (unfinished.length > 0) throw new Error(JSON.stringify(unfinished));
  return findings;
}

/** The same for a machine's collected streams, less those that are named. */
export async function findingsOn(pc: Machine, ...without: string[]) {
  using temp = tempFolder();
  writeStreams(pc, temp.path);
  for (const name of without) rmSync(temp.join(name), { recursive: true });
  return await findingsIn(temp.path);
}

export function verdicts(findings) {
  return findings.map(({ kind, verdict }) => `${kind}: ${verdict}`);
}
