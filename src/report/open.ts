// Reads back a run or a case for a report or an export. Nothing comes of one that was altered.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { type Case, isTrusted, openCase, sealHash } from "../casework/case.ts";
import { type CaseFinding, reviewOf } from "../casework/findings.ts";
import { findCase } from "../casework/place.ts";
import { RUNS } from "../casework/schemas.ts";
import { AUDIT, FORMATS, THEORIES } from "../custody/layout.ts";
import { parseStored, Rejection } from "../custody/rejection.ts";
import type { Seal } from "../custody/schemas.ts";
import { readSealed } from "../custody/sealed_files.ts";
import { loadTrust, type TrustChoice } from "../custody/trust.ts";
import { verifyRun } from "../custody/verify.ts";
import { byGravity } from "../guard/finding.ts";
import { Theories } from "../guard/theory.ts";
import { storyOf } from "./case_story.ts";
import { type Indicator, indicatorsOf } from "./indicators.ts";
import { type Reported, standing } from "./reported.ts";
import { commentaryIn } from "./run_report.ts";

export interface OpenOptions extends TrustChoice {
  /** In a case, show drafts and rejected findings too. */
  all?: boolean;
}

export type Opened = Read & { indicators: Indicator[] };

interface Read extends Reported {
  /** Where a case's evidence lies. A bare run does not record that. */
  evidence: { path: string; prefix: string }[];
}

/** `name` is a run's folder, or a case's id or folder. */
export function openReported(name: string, options: OpenOptions): Opened {
  try {
    const isRun = existsSync(join(name, AUDIT));
    if (!isRun && !findCase(name)) throw new Error(`${name} is neither a run's folder nor a case.`);
    const opened = isRun ? ofRun(name, options) : ofCase(openCase(name), options);
    const stands = new Set(standing(opened));
    const leaves = opened.leaves.filter(({ finding }) => stands.has(finding));
    return { ...opened, indicators: indicatorsOf(leaves) };
  } catch (error) {
    if (!(error instanceof Rejection)) throw error;
    throw new Error(`${name} does not verify, so nothing was written: ${error.message}.`);
  }
}

function ofRun(folder: string, choice: TrustChoice): Read {
  const { seal, leaves, audit, trusted, findings: file } = verifyRun(folder, loadTrust(choice));
  return {
    complete: file.complete,
    coverage: file.coverage,
    findings: leaves.map(({ finding }) => finding),
    leaves,
    commentary: commentaryIn(audit),
    runs: [{ seal, sha256: sealHash(folder), theories: theoriesIn(folder, seal), prefix: "" }],
    trusted,
    evidence: [],
  };
}

function ofCase(held: Case, options: OpenOptions): Read {
  const { runs, findings, orphaned } = reviewOf(held);
  if (runs.length === 0) {
    throw new Error(`Case ${held.id} has no run yet. Start with "probative investigate --case".`);
  }
  const prefixOf = ({ evidence }: { evidence: string }): string =>
    held.evidence.length > 1 ? `${evidence}/` : "";
  const isShown = ({ state }: CaseFinding): boolean => options.all || state === "approved";
  const renamed = ({ ref, run, leaf }: CaseFinding): Reported["leaves"][number] => ({
    ...leaf,
    finding: { ...leaf.finding, id: ref, leaf: `${RUNS}/${run.run}/${leaf.finding.leaf}` },
  });
  const leaves = findings.filter(isShown).map(renamed)
    .sort((a, b) => byGravity(a.finding, b.finding));
  return {
    complete: runs.every(({ complete }) => complete),
    findings: leaves.map(({ finding }) => finding),
    leaves,
    coverage: runs.flatMap((run) =>
      run.verified.findings.coverage.map((row) => ({ ...row, source: prefixOf(run) + row.source }))
    ),
    // Nobody approves a model's prose, and it may speak of findings that were rejected.
    commentary: options.all ? runs.flatMap(({ verified }) => commentaryIn(verified.audit)) : [],
    runs: runs.map((run) => ({
      seal: run.verified.seal,
      sha256: run.seal_sha256,
      theories: theoriesIn(run.folder, run.verified.seal),
      name: `${RUNS}/${run.run}`,
      prefix: prefixOf(run),
    })),
    trusted: isTrusted(held, options),
    evidence: held.evidence.map((item) => ({ path: item.path, prefix: prefixOf(item) })),
    case: {
      ...storyOf(held, findings),
      evidence: held.evidence.flatMap((item) =>
        item.files.map(({ name, size, sha256 }) => ({ path: prefixOf(item) + name, size, sha256 }))
      ),
      withheld: findings.filter((found) => !isShown(found)).map((found) => renamed(found).finding),
      superseded: orphaned.filter(({ state }) => state === "approved").length,
    },
  };
}

function theoriesIn(folder: string, { files }: Seal): Theories | undefined {
  if (!files[THEORIES]) return undefined;
  const bytes = readSealed(folder, THEORIES, files[THEORIES]);
  return parseStored(Theories.extend({ format: z.literal(FORMATS.theories) }), bytes, THEORIES);
}
