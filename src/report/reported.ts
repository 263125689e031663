// What a report or an export is made from.
import type { SealedRun } from "../clerk/sealing.ts";
import type { Leaf } from "../custody/schemas.ts";
import type { Finding } from "../guard/finding.ts";
import type { Span } from "./document.ts";
import type { Indicator } from "./indicators.ts";
import { figure } from "./terminal_text.ts";

/** One run, or the current runs of a case, with only the findings that are to be shown. */
export interface Reported
  extends Pick<SealedRun, "complete" | "findings" | "coverage" | "commentary"> {
  leaves: Pick<Leaf, "finding" | "observations">[];
  runs: ReportedRun[];
  /** Finding them takes libraries, which the report of each investigation cannot wait for. */
  indicators?: Indicator[];
  /** Set once the signer has been held against the key that the user trusts. */
  trusted?: boolean;
  case?: ReportedCase;
}

interface ReportedRun extends Pick<SealedRun, "theories"> {
  /** Missing while the run is still open. */
  seal?: SealedRun["seal"];
  /** Of `seal.json`, once it has been read back. */
  sha256?: string;
  /** Its folder in a case: `runs/R1`. */
  name?: string;
  /** Starts its findings' ids and its sources, in a case with several items of evidence: `E2/`. */
  prefix: string;
}

export interface ReportedCase {
  id: string;
  /** Its metadata, as labels and values. */
  facts: [label: string, value: string][];
  evidence: { path: string; size: number; sha256: string }[];
  /** The hash of the log's last entry. */
  head: string;
  /** Who did what, oldest first. */
  custody: { time: string; who: string; what: string }[];
  /** By finding, for all of the runs' findings, shown or not. A draft has none. */
  decisions: Map<string, Decision>;
  /** The findings that are not shown. */
  withheld: Finding[];
  /** How many findings were approved in an earlier run, and are not in the current ones. */
  superseded: number;
  /** The ids of the items that no run has examined. */
  unexamined: string[];
  /** Why the report would not be the whole story, beyond what its runs say. */
  warnings: string[];
}

export interface Decision {
  state: "approved" | "rejected";
  reviewer: string;
  reason: string;
  time: string;
  /** What the reviewer had before them, if it has carried over: `F-003 of run R1`. */
  earlier?: string;
}

const MAX_NAMED = 8;

export function stateOf({ id }: Finding, run: Reported): Decision["state"] | "draft" {
  return run.case?.decisions.get(id)?.state ?? "draft";
}

export function sealsOf({ runs }: Reported): SealedRun["seal"][] {
  return runs.flatMap(({ seal }) => seal ?? []);
}

/** Why work was cut short, apart from what coverage says. */
export function unfinishedIn(report: Reported): string[] {
  return sealsOf(report).flatMap(({ unfinished }) => unfinished);
}

/** The findings that conclusions may rest on: not explained, and not rejected by a reviewer. */
export function standing(run: Reported): Finding[] {
  return run.findings.filter((finding) =>
    finding.verdict !== "explained" && stateOf(finding, run) !== "rejected"
  );
}

/** `F-001, F-002 and 30 more` */
export function named(findings: Pick<Finding, "id">[]): Span[] {
  const ids = findings.slice(0, MAX_NAMED).flatMap(({ id }) => [", ", { finding: id }]).slice(1);
  const others = findings.length - MAX_NAMED;
  return others > 0 ? [...ids, ` and ${figure(others)} more`] : ids;
}

/** The volume of a finding whose rule works by volume. Its `lead` is `rule:volume:subject`. */
export function volumeOf({ finding, observations }: Reported["leaves"][number]): string | null {
  const { lead, rule, host, subject } = finding;
  const stated = [subject, ...observations.map(({ fields }) => fields)]
    .find(({ volume }) => typeof volume === "string")?.volume as string | undefined;
  const byVolume = lead.startsWith(`${rule}:`) && !lead.startsWith(`${rule}:${host}:`);
  return stated ?? (byVolume ? lead.slice(rule.length + 1).split(":")[0] : null);
}

/** `2020-12-13 14:39:04`, for where the fraction would only be in the way. */
export function toSecond(time: string): string {
  return time.replace(/T([\d:]+)(\.\d+)?Z$/, " $1");
}
