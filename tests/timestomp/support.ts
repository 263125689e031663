import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeStreams } from "../../cases/ntfs/write.ts";
import { rules } from "../../src/rules/timestomp/rules.ts";
import { examine } from "../support/agent.ts";
import { tempFolder } from "../support/temp.ts";

export const J = "$Extend/$J";

/** Runs the timestomp rule alone. */
export function stomps(evidence, options = {}) {
  return examine(evidence, { rules, ...options });
}

/** Runs it on a machine's streams, less those in `without`, and after `alter` has had the folder. */
export async function stompsOn(pc, { without = [], alter, ...options } = {}) {
  using temp = tempFolder();
  writeStreams(pc, temp.path);
  for (const name of without) rmSync(temp.join(name), { force: true });
  await alter?.(temp.path);
  return await stomps(temp.path, options);
}

export function patch(folder, name, change) {
  const bytes = readFileSync(join(folder, name));
  change(bytes);
  writeFileSync(join(folder, name), bytes);
}

export function verdicts({ leads }) {
  return leads.map(({ subject, verdict }) => `${subject.entry} ${verdict}`);
}

export function toolsCalled({ entries }) {
  return entries.filter(({ event }) => event === "tool").map(({ tool }) => tool);
}

export function check(finding, id) {
  return finding.checks.find((own) => own.id === id);
}
