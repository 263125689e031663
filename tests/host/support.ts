import { Workstation } from "../../cases/scenarios/workstation.ts";
import { examine } from "../support/agent.ts";
import { tempFolder } from "../support/temp.ts";

/** The findings of one kind on a workstation where `act` happened. */
export async function findingsOn(
  act,
  kind: string,
  without = [],
  afterwards = (_drive: string) => {},
) {
  using temp = tempFolder();
  const pc = new Workstation(3, { without });
  act(pc);
  pc.collect(temp.path);
  afterwards(temp.join("C"));
  const { findings, unfinished } = await examine(temp.path);
  if (unfinished.length > 0) throw new Error(JSON.stringify(unfinished));
  return findings.filter((finding) => finding.kind === kind);
}

export function results({ checks }) {
  return Object.fromEntries(checks.map(({ id, result }) => [id, result]));
}
