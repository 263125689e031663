// What `investigate` prints. It stays on a few screens however many findings there are.
import type { SealedRun } from "../clerk/sealing.ts";
import type { Coverage } from "../guard/coverage.ts";
import type { Finding } from "../guard/finding.ts";
import { describeCommentary } from "./terminal_commentary.ts";
import { describeFinding, headline } from "./terminal_finding.ts";
import { atMost, count, harmless, styled, table } from "./terminal_text.ts";
import { describeTheories } from "./terminal_theories.ts";

/** Findings shown in full, then on a line each. The rest are counted. */
const IN_FULL = 10;
const IN_BRIEF = 20;
const MAX_LISTED = 12;

/** `nextSteps` are rows of a label and a path or a command. */
export function describeRun(run: SealedRun, nextSteps: string[][]): string {
  const leads = run.findings.filter(({ verdict }) => verdict !== "explained");
  const explained = run.findings.filter(({ verdict }) => verdict === "explained");
  return [
    ...leads.slice(0, IN_FULL).map(describeFinding),
    leads.slice(IN_FULL, IN_FULL + IN_BRIEF).map(headline).join("\n"),
    section("More, in findings.json", tally(leads.slice(IN_FULL + IN_BRIEF))),
    section("Explained", explained.map(describeExplained)),
    describeTheories(run),
    describeCommentary(run.commentary ?? []),
    section("Driver", run.notice ? [run.notice] : []),
    examined(run),
    section("Not covered", notCovered(run)),
    `${styled("bold", outcome(run, leads))}\n${table([signedBy(run), ...nextSteps], "  ")}`,
  ].filter(Boolean).join("\n\n");
}

function section(title: string, lines: string[]): string {
  const body = atMost(MAX_LISTED, lines).map((line) => `  ${harmless(line)}`);
  return lines.length > 0 ? [styled("bold", title), ...body].join("\n") : "";
}

function tally(findings: Finding[]): string[] {
  return [...Map.groupBy(findings, ({ verdict, kind }) => `${verdict}: ${kind}`)]
    .map(([group, { length }]) => count(length, group, group));
}

function describeExplained({ id, cause, title }: Finding): string {
  return `${id}  ${cause}: ${title}`;
}

/** One row for each kind of source, with the span of time that it can speak for. */
function examined({ coverage }: SealedRun): string {
  const read = coverage.filter(({ status }) => status === "read" || status === "partial");
  const rows = [...Map.groupBy(read, ({ kind }) => kind)].map(([kind, rows]) => [
    kind,
    rows.length === 1 ? rows[0].source : count(rows.length, "source"),
    count(rows.reduce((sum, row) => sum + row.records, 0), "record"),
    spanOf(rows),
  ]);
  return rows.length > 0 ? `${styled("bold", "Examined")}\n${table(rows, "  ")}` : "";
}

function spanOf(rows: Coverage[]): string {
  // A year past 9999 starts with `+`, which would otherwise sort first.
  const times = rows.flatMap(({ first, last }) => [first ?? [], last ?? []].flat())
    .sort((a, b) => a.length - b.length || (a < b ? -1 : 1))
    .map((time) => time.replace(/\.\d+Z$/, "Z"));
  return times.length > 0 ? `${times[0]} to ${times.at(-1)}` : "";
}

/** Why work was cut short, then what could not be read, then what was not there. */
function notCovered({ coverage, seal }: SealedRun): string[] {
  const rows = (["failed", "unsupported", "partial", "absent"] as const)
    .flatMap((status) => coverage.filter((row) => row.status === status));
  const alike = Map.groupBy(rows, ({ status, note }) => `${status}${note ? `: ${note}` : ""}`);
  const others = count(seal.unrecognised, "file");
  return [
    ...seal.unfinished,
    ...[...alike].map(([why, [{ source }, ...more]]) =>
      `${source}${more.length > 0 ? ` and ${count(more.length, "other")}` : ""}  ${why}`
    ),
    ...seal.unrecognised > 0 ? [`${others} of no kind that Probative reads`] : [],
  ];
}

function outcome({ findings, complete, coverage, seal }: SealedRun, leads: Finding[]): string {
  const counts = [...Map.groupBy(findings, ({ verdict }) => verdict)]
    .map(([verdict, { length }]) =>
      count(length, verdict, verdict === "anomaly" ? "anomalies" : verdict)
    ).join(", ");
  const found = counts ? `${counts}. ` : "";
  if (complete) {
    return `${found}${leads.length > 0 ? "The run is complete." : "No lead in what was examined."}`;
  }
  return coverage.length === 0 && seal.unfinished.length === 0
    ? "INCOMPLETE: nothing here was recognised as evidence, so nothing was examined."
    : `${found}INCOMPLETE: what was not covered may hold more.`;
}

function signedBy({ seal: { key, confinement } }: SealedRun): string[] {
  const signer = key.class === "demo"
    ? "the public demo key, under which nothing is confirmed"
    : `key ${key.id}`;
  const sandbox = confinement === "bubblewrap" ? "bubblewrap" : "Deno's permissions alone";
  return ["Signed", `with ${signer}; the agent was confined by ${sandbox}`];
}
