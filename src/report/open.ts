// Reads back a run or a case for a report or an export. Nothing comes of one that was altered.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import {
  type Case,
  isTrusted,
  mismatches,
  openCase,
  sealHash,
  unexamined,
} from "../casework/case.ts";
import { type CaseFinding, reviewOf } from "../casework/findings.ts";
import { findCase } from "../casework/place.ts";
import { type CaseEntry, RUNS } from "../casework/schemas.ts";
import { sha256 } from "../crypto/digest.ts";
import { AUDIT, FORMATS, THEORIES } from "../custody/layout.ts";
import { ensure, parseStored, Rejection } from "../custody/rejection.ts";
import type { Seal } from "../custody/schemas.ts";
import { loadTrust, type TrustChoice } from "../custody/trust.ts";
import { verifyRun } from "../custody/verify.ts";
import { Severity, Verdict } from "../guard/finding.ts";
import { Theories } from "../guard/theory.ts";
import { type Indicator, indicatorsOf } from "./indicators.ts";
import { type Decision, type Reported, standing, toSecond } from "./reported.ts";
import { commentaryIn } from "./run_report.ts";
import { count } from "./terminal_text.ts";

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
  const leaves = findings.filter(isShown).map(renamed).sort(({ finding: a }, { finding: b }) =>
    Verdict.options.indexOf(b.verdict) - Verdict.options.indexOf(a.verdict) ||
    Severity.options.indexOf(b.severity) - Severity.options.indexOf(a.severity)
  );
  const pending = unexamined(held).map(({ evidence }) => evidence);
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
      id: held.id,
      facts: factsOf(held),
      evidence: held.evidence.flatMap((item) =>
        item.files.map(({ name, size, sha256 }) => ({ path: prefixOf(item) + name, size, sha256 }))
      ),
      head: held.hashes.at(-1)!,
      custody: held.entries.flatMap((entry) =>
        custodyOf(entry, held).map((what) => ({ time: entry.ts, who: entry.by, what }))
      ),
      decisions: new Map(findings.flatMap(decisionOn)),
      withheld: findings.filter((found) => !isShown(found)).map((found) => renamed(found).finding),
      superseded: orphaned.filter(({ state }) => state === "approved").length,
      unexamined: pending,
      warnings: [
        ...pending.map((item) => `Evidence ${item} is registered, and has not been examined.`),
        ...mismatches(held).map(({ evidence, fault }) =>
          `Evidence ${evidence} was later found to differ from the register: ${fault}`
        ),
      ],
    },
  };
}

function theoriesIn(folder: string, { files }: Seal): Theories | undefined {
  if (!files[THEORIES]) return undefined;
  const bytes = Deno.readFileSync(join(folder, THEORIES));
  ensure(sha256(bytes) === files[THEORIES], "FILE_CHANGED", `${THEORIES} differs from the seal`);
  return parseStored(Theories.extend({ format: z.literal(FORMATS.theories) }), bytes, THEORIES);
}

function factsOf(
  { id, title, client, examiner, opened, closed, hashes }: Case,
): [string, string][] {
  const facts: [string, string | null][] = [
    ["Case", title && title !== id ? `${id}: ${title}` : id],
    ["Client", client],
    ["Examiner", examiner],
    ["Opened", `${toSecond(opened)} UTC`],
    ["Closed", closed ? `${toSecond(closed.ts)} UTC` : null],
    ["Case log", `${count(hashes.length, "entry", "entries")}, ending in ${hashes.at(-1)}`],
  ];
  return facts.flatMap(([label, value]) => value ? [[label, value]] : []);
}

function decisionOn({ ref, run: current, state, decisions }: CaseFinding): [string, Decision][] {
  if (state !== "approved" && state !== "rejected") return [];
  const { by, reason, ts, run, finding } = decisions.at(-1)!;
  const earlier = run === current.run ? undefined : `${finding} of run ${run}`;
  return [[ref, { state, reviewer: by, reason, time: ts, earlier }]];
}

/** Decisions are told with their findings. */
function custodyOf(entry: CaseEntry, { runs }: Case): string[] {
  switch (entry.event) {
    case "init":
      return ["Opened the case"];
    case "register":
      return [
        `Registered ${entry.evidence}, ${basename(entry.path)}${
          entry.description ? `: ${entry.description}` : ""
        }`,
      ];
    case "move":
      return [`Recorded a new place for ${entry.evidence}`];
    case "mismatch":
      return [`Found that ${entry.evidence} differs from the register: ${entry.fault}`];
    case "begin":
      return runs.some(({ run }) => run === entry.run)
        ? []
        : [`Began run ${entry.run} on ${entry.evidence}, which was not sealed`];
    case "seal":
      return [`Examined ${entry.evidence}, and sealed run ${entry.run}`];
    case "close":
      return [`Closed the case${entry.reason ? `: ${entry.reason}` : ""}`];
    default:
      return [];
  }
}
