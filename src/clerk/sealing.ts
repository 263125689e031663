import project from "../../deno.json" with { type: "json" };
import type { Conclusion } from "../agent/messages.ts";
import { attempt, causeOf } from "../custody/files.ts";
import { canonical, wellFormed } from "../custody/json.ts";
import type { Key } from "../custody/key.ts";
import { AUDIT, FINDINGS, FORMATS, THEORIES } from "../custody/layout.ts";
import type { Execution, Leaf, Seal } from "../custody/schemas.ts";
import { evidenceHashes, writeSeal } from "../custody/seal.ts";
import { now } from "../formats/time.ts";
import { type Coverage, isCovered } from "../guard/coverage.ts";
import type { Finding } from "../guard/finding.ts";
import type { Theories } from "../guard/theory.ts";
import { makeLeaves } from "./leaves.ts";
import type { Commentary } from "./models/model.ts";
import type { RunFolder } from "./run_folder.ts";

export type Circumstances = Pick<Seal, "confinement" | "settings">;

/** What an investigation came to. */
export interface SealedRun {
  /** Where it was written. */
  folder: string;
  /** Whether all that was recognised was read, and all work on it was finished. */
  complete: boolean;
  /** Most serious first. */
  findings: Finding[];
  coverage: Coverage[];
  leaves: Leaf[];
  /** Missing from a run whose agent broke off. */
  theories?: Theories;
  seal: Omit<Seal, "files">;
  /** Why the policy took over from a model, if it did. */
  notice?: string;
  /** What a model said. It is no part of any finding. */
  commentary?: Commentary[];
}

/** Gives more files for the seal to cover, such as a report, by their names in the run. */
export type AddFiles = (run: SealedRun) => Record<string, Uint8Array | string>;

interface Open {
  folder: RunFolder;
  key: Key;
  executions: ReadonlyMap<number, Execution>;
  how: Circumstances;
  addFiles?: AddFiles;
}

/** Seals as much as can be written: everything, or all but the added files, or only why not. */
export function sealRun(open: Open, concluded: Conclusion): SealedRun {
  const { folder } = open;
  const conclusion = wellFormed(concluded);
  folder.release();
  const rewindAudit = folder.audit.mark();
  const before = new Set(folder.hashes.keys());
  const retry = (error: unknown, what: string, less: Partial<Conclusion> = {}): SealedRun => {
    rewindAudit();
    for (const name of new Set(folder.hashes.keys()).difference(before)) folder.remove(name);
    const reason = `${what} could not be written: ${causeOf(error)}.`;
    const unfinished = [...conclusion.unfinished, reason];
    return write({ ...open, addFiles: undefined }, { ...conclusion, ...less, unfinished });
  };
  try {
    return write(open, conclusion);
  } catch (error) {
    try {
      return retry(error, "Part of the run");
    } catch (again) {
      const nothing = { drafts: [], theories: undefined, coverage: [] };
      return attempt(`seal ${folder.path}`, () => retry(again, "The findings", nothing));
    }
  } finally {
    folder.audit.close();
  }
}

function write(
  { folder, key, executions, how, addFiles }: Open,
  conclusion: Conclusion,
): SealedRun {
  const { coverage, rule_set, fingerprints, unrecognised, theories } = conclusion;
  const { leaves, clamps, refusals } = makeLeaves(conclusion, executions, key);
  const findings = leaves.map((leaf) => leaf.finding);
  const unfinished = [...conclusion.unfinished, ...refusals];
  const complete = isCovered(coverage) && unfinished.length === 0;
  const seal = {
    format: FORMATS.seal,
    version: project.version,
    sealed_at: now(),
    key: key.name,
    public_key: key.publicKey,
    ...how,
    rule_set,
    fingerprints,
    complete,
    unfinished,
    unrecognised,
    evidence: evidenceHashes(coverage),
  };
  const run = { folder: folder.path, complete, findings, coverage, leaves, theories, seal };

  for (const clamp of clamps) folder.audit.append(clamp);
  for (const leaf of leaves) {
    const { id, lead, kind, verdict, leaf: name } = leaf.finding;
    folder.add(name, canonical(leaf));
    folder.audit.append({ event: "finding", id, lead, kind, verdict, leaf: name });
  }
  folder.audit.append({ event: "end", complete, findings: findings.length, unfinished });
  const file = { format: FORMATS.findings, complete, findings, coverage };
  folder.add(FINDINGS, `${JSON.stringify(file, null, 2)}\n`);
  if (theories) {
    folder.add(THEORIES, `${JSON.stringify({ format: FORMATS.theories, ...theories }, null, 2)}\n`);
  }
  for (const [name, content] of Object.entries(addFiles?.(run) ?? {})) folder.add(name, content);

  const files = [...folder.hashes, [AUDIT, folder.audit.sha256()]].sort();
  writeSeal(folder.path, { ...seal, files: Object.fromEntries(files) }, key);
  return run;
}
