// What a report or an export is made from.
import type { SealedRun } from "../clerk/sealing.ts";
import type { Leaf } from "../custody/schemas.ts";
import type { Finding } from "../guard/finding.ts";
import type { Span } from "./document.ts";
import { count } from "./terminal_text.ts";

/** A run, with only the findings and leaves that are to be shown. */
export interface Reported extends Omit<SealedRun, "folder" | "seal" | "leaves"> {
  leaves: Pick<Leaf, "finding" | "observations">[];
  /** Missing while the run is still open. */
  seal?: SealedRun["seal"];
  /** Set once the run has been read back and verified. */
  verified?: { sealSha256: string; trusted: boolean };
  case?: ReportedCase;
}

export interface ReportedCase {
  id: string;
  /** Its metadata, as labels and values. */
  facts: [label: string, value: string][];
  evidence: { path: string; size: number; sha256: string; registered: string }[];
  /** Who did what, oldest first. */
  custody: { time: string; who: string; what: string }[];
  /** By finding, for all of the run's findings, shown or not. A draft has none. */
  decisions: Map<string, Decision>;
  /** The run's findings that are not shown. */
  withheld: Finding[];
  /** Why the report would not be the whole story, beyond what the run says. */
  warnings: string[];
}

export interface Decision {
  state: "approved" | "rejected";
  reviewer: string;
  reason: string;
  time: string;
}

const MAX_NAMED = 8;

export function stateOf({ id }: Finding, run: Reported): Decision["state"] | "draft" {
  return run.case?.decisions.get(id)?.state ?? "draft";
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
  return others > 0 ? [...ids, ` and ${count(others, "more", "more")}`] : ids;
}

/** The volume of a finding whose rule works by volume. Its `lead` is `rule:volume:subject`. */
export function volumeOf({ finding, observations }: Reported["leaves"][number]): string | null {
  const scoped = finding.lead.slice(finding.rule.length + 1);
  const stated = [finding.subject, ...observations.map(({ fields }) => fields)]
    .find(({ volume }) => typeof volume === "string")?.volume as string | undefined;
  if (finding.inferred || scoped.startsWith(`${finding.host}:`)) return stated ?? null;
  return stated ?? scoped.split(":")[0];
}

/** `2020-12-13 14:39:04`, for where the fraction would only be in the way. */
export function toSecond(time: string): string {
  return time.replace(/T([\d:]+)(\.\d+)?Z$/, " $1");
}
