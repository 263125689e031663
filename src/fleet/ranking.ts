// Which host to open first.
import type { Verified } from "../custody/verify.ts";
import { type Coverage, isGap } from "../guard/coverage.ts";
import { type Finding, Severity, Verdict } from "../guard/finding.ts";
import { atMost } from "../report/terminal_text.ts";
import { compare } from "./hosts.ts";

export type Reason = Pick<Finding, "id" | "verdict" | "severity" | "confidence" | "kind" | "title">;

export interface HostRow {
  name: string;
  /** An `unexamined` host has no run. */
  status: "complete" | "incomplete" | "unexamined";
  /** How many findings have each verdict. */
  findings: Partial<Record<Verdict, number>>;
  /** The most serious lead of each kind. */
  reasons: Reason[];
  /** For each kind of source, how many have each status. */
  coverage: Record<string, Partial<Record<Coverage["status"], number>>>;
  /** The other entries of the folder that were taken as part of this host. */
  parts?: string[];
  /** How many of its files are of no kind that Probative reads. */
  unrecognised?: number;
  /** Why it is not complete. */
  gaps: string[];
}

const MAX_GAPS = 5;

export function rowOf(name: string, run: Required<Verified>): HostRow {
  const { findings, coverage, complete } = run.findings;
  const leads = findings.filter(({ verdict }) => verdict !== "explained")
    .toSorted((a, b) => descending(weightOf(a), weightOf(b)));
  const gaps = [
    ...run.seal.unfinished,
    ...coverage.filter(isGap).map(({ source, status, note }) => `${source} ${status}: ${note}`),
  ];
  if (!complete && gaps.length === 0) gaps.push("Nothing in it could be read as evidence.");
  return {
    name,
    status: complete ? "complete" : "incomplete",
    findings: countBy(findings, ({ verdict }) => verdict),
    reasons: [...Map.groupBy(leads, ({ kind }) => kind).values()].map(([lead]) => {
      const { id, verdict, severity, confidence, kind, title } = lead;
      return { id, verdict, severity, confidence, kind, title };
    }),
    coverage: Object.fromEntries(
      Map.groupBy(coverage, ({ kind }) => kind).entries()
        .map(([kind, rows]) => [kind, countBy(rows, ({ status }) => status)]),
    ),
    unrecognised: run.seal.unrecognised,
    gaps: atMost(MAX_GAPS, gaps),
  };
}

export function unexaminedRow(name: string, failure: string): HostRow {
  return { name, status: "unexamined", findings: {}, reasons: [], coverage: {}, gaps: [failure] };
}

/** Whether something on this host is `provisional` or `confirmed`. */
export function isHit({ findings }: HostRow): boolean {
  return Boolean(findings.provisional || findings.confirmed);
}

/**
 * By the most serious lead, then by how many kinds of lead there are, so that a thousand anomalies
 * never outweigh one established event. What could not be read comes before what showed nothing.
 */
export function ranked(rows: HostRow[]): HostRow[] {
  const weigh = ({ reasons, status }: HostRow): number[] => {
    const [verdict, severity, confidence] = reasons.length > 0 ? weightOf(reasons[0]) : [0, 0, 0];
    const established = reasons.filter((reason) => reason.verdict !== "anomaly").length;
    const unread = ["complete", "incomplete", "unexamined"].indexOf(status);
    return [verdict, severity, established, reasons.length, confidence, unread];
  };
  return rows.toSorted((a, b) => descending(weigh(a), weigh(b)) || compare(a.name, b.name));
}

function weightOf({ verdict, severity, confidence }: Reason): number[] {
  return [Verdict.options.indexOf(verdict), Severity.options.indexOf(severity), confidence];
}

function descending(a: number[], b: number[]): number {
  return b.map((weight, at) => weight - a[at]).find(Boolean) ?? 0;
}

function countBy<T>(rows: T[], keyOf: (row: T) => string): Record<string, number> {
  const groups = Map.groupBy(rows, keyOf).entries();
  return Object.fromEntries(groups.map(([key, { length }]) => [key, length]));
}
