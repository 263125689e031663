// The findings, by severity. Every sentence about the evidence is a guarded finding's own.
import { type Check, type Finding, type Quotation, Severity } from "../guard/finding.ts";
import { techniqueOf } from "./attack.ts";
import {
  type Block,
  code,
  type Field,
  fields,
  headed,
  paragraph,
  section,
  type Span,
  table,
  type Text,
} from "./document.ts";
import { type Reported, stateOf, toSecond, volumeOf } from "./reported.ts";
import { atMost, count, plain } from "./terminal_text.ts";

type Leaf = Reported["leaves"][number];

/** Findings given in full. Each of the rest has a row, and its leaf has all of it. */
const IN_FULL = 200;
const MAX_MEMBERS = 10;
const MAX_CHANGES = 24;
const MAX_OBSERVATIONS = 12;
const MAX_CITATIONS = 3;
const MAX_VALUE = 600;

/** How a check's result reads, by its role: when it holds, and when it is refuted. */
const READINGS: Record<Check["role"], [string, string]> = {
  establish: ["Shows it", "Not shown"],
  corroborate: ["Agrees", "No support"],
  contradict: ["Disagrees", "No conflict"],
  tiebreak: ["Resolves", "Unresolved"],
  premise: ["Premise holds", "Premise fails"],
  gate: ["Condition met", "Not met"],
  explain: ["Innocent cause", "Ruled out"],
};

export function findingSections(run: Reported): Block[] {
  const rank = ({ finding }: Leaf): number => Severity.options.indexOf(finding.severity);
  const leaves = run.leaves.toSorted((a, b) => rank(b) - rank(a));
  const placeOf = placer(run);
  const leads = leaves.filter(({ finding }) => finding.verdict !== "explained");
  const explained = leaves.filter(({ finding }) => finding.verdict === "explained");
  // A flood of anomalies must not push a confirmed finding out of those given in full.
  const full = new Set(
    run.leaves.filter((leaf) => leaf.finding.verdict !== "explained").slice(0, IN_FULL),
  );
  const others = leads.filter((leaf) => !full.has(leaf));
  const titleOf = titler(run);
  const row = (leaf: Leaf, ...more: Text[]): Text[] => [leaf.finding.id, titleOf(leaf), ...more];
  return [
    ...section("Findings", [
      ...leads.filter((leaf) => full.has(leaf)).flatMap((leaf) => inFull(leaf, placeOf(leaf), run)),
      ...headed(
        `${count(others.length, "further finding")}, each set out in full in its leaf`,
        table(
          [["Id", 2], ["Finding", 10], ["Verdict", 3], ["Severity", 2], ["Time (UTC)", 4]],
          others.map((leaf) => {
            const { verdict, severity, time } = leaf.finding;
            return row(leaf, { verdict }, severity, toSecond(time ?? "unknown"));
          }),
        ),
      ),
    ]),
    ...section(
      "Explained",
      table(
        [["Id", 2], ["What looked suspicious", 10], ["The innocent cause that fits", 9]],
        explained.map((leaf) => {
          const { cause, checks } = leaf.finding;
          const fitting = checks.find(({ id }) => id === cause);
          return row(leaf, `${cause}: ${fitting?.question} ${fitting?.reason}`);
        }),
      ),
    ),
  ];
}

/** A title for a list: with its place and, in a case, its state unless that is approved. */
export function titler(run: Reported): (leaf: Leaf) => string {
  const placeOf = placer(run);
  return (leaf) => {
    const state = stateOf(leaf.finding, run);
    const about = placeOf(leaf).map(([what, name]) => `${what.toLowerCase()} ${name}`);
    if (run.case && state !== "approved") about.push(state);
    return leaf.finding.title + (about.length > 0 ? ` (${about.join(", ")})` : "");
  };
}

/** Names a finding's host and volume, where the evidence has more than one. */
function placer({ coverage, leaves }: Reported): (leaf: Leaf) => [string, string][] {
  const hosts = new Set(
    [...coverage, ...leaves.map((leaf) => leaf.finding)].map(({ host }) => host),
  );
  hosts.delete(undefined);
  const volumes = Math.max(
    new Set(leaves.flatMap((leaf) => volumeOf(leaf) ?? [])).size,
    ...["mft", "usn", "logfile"].map((stream) =>
      coverage.filter(({ kind }) => kind === stream).length
    ),
  );
  return (leaf) => {
    const volume = volumes > 1 ? volumeOf(leaf) : null;
    const place: [string, string][] = hosts.size > 1
      ? [["Host", leaf.finding.host === "." ? "unnamed" : leaf.finding.host]]
      : [];
    return volume === null ? place : [...place, ["Volume", volume]];
  };
}

function inFull(leaf: Leaf, place: Field[], run: Reported): Block[] {
  const { finding } = leaf;
  const { id, verdict, title, time, members = [], changes = [], details } = finding;
  const techniques = finding.techniques.map(techniqueOf);
  return [
    { type: "heading", anchor: id, text: [`${id} `, { verdict }, ` · ${title}`] },
    fields([
      ["Severity", `${finding.severity} (rule ${finding.rule}, confidence ${finding.confidence})`],
      ["Origin", ...finding.inferred ? ["Proposed by a model. No rule derived it."] : []],
      ["Review", ...review(finding, run)],
      ...place,
      ["When", time ? code(time) : "Not known"],
      ["Subject", described(finding.subject)],
      ["Members", ...atMost(MAX_MEMBERS, members.map((member) => joined(member)))],
      ["ATT&CK", ...techniques.map(({ id, name = "" }) => `${id} ${name}`)],
      ["Kinds of source", ...kindsOf(finding.checks)],
      ["Short of confirmed", ...finding.unmet.map((unmet) => spelledOut(unmet, finding.checks))],
      ["Signed leaf", code(finding.leaf)],
    ]),
    ...table(
      [["Time", 2], ["Recovered value", 5], ["Written in its place", 5], ["Written at", 5]],
      changes.slice(0, MAX_CHANGES).map(({ field, from, to, at }) => [
        field,
        ...[from, to, at].map((time) => time ? code(time) : "unknown"),
      ]),
    ),
    ...omitted(changes.length - MAX_CHANGES, "change"),
    ...reasoning(finding.checks),
    ...citations(leaf),
    ...typeof details?.commentary === "string" ? [commentary("A model", details.commentary)] : [],
  ];
}

/** Those that show the event or agree with it. `confirmed` needs two. */
function kindsOf(checks: Check[]): string[] {
  const agreeing = checks.filter(({ role, result }) =>
    result === "holds" && (role === "establish" || role === "corroborate")
  );
  const kinds = [...new Set(agreeing.flatMap(({ classes }) => classes))];
  return kinds.length > 0 ? [kinds.join(", ")] : [];
}

/** The guard names a check by its id, and a reader knows it by its question. */
function spelledOut(unmet: string, checks: Check[]): string {
  const check = checks.find(({ id }) => unmet.endsWith(`: ${id}`));
  return check ? unmet.slice(0, -check.id.length) + check.question : unmet;
}

export function commentary(speaker: string, text: string): Block {
  const label = `${speaker} wrote this. It is not a finding, and was not checked.`;
  return { type: "quotation", label, lines: text.split("\n").filter((line) => line.trim()) };
}

function review({ id }: Finding, run: Reported): string[] {
  const decision = run.case?.decisions.get(id);
  if (!decision) return run.case ? ["Draft: it awaits a decision."] : [];
  const { state, reviewer, time, reason, earlier } = decision;
  const verb = state === "approved" ? "Approved" : "REJECTED";
  const carried = earlier ? `, as ${earlier}` : "";
  return [
    `${verb} by ${reviewer} at ${toSecond(time)} UTC${carried}${reason ? `: ${reason}` : "."}`,
  ];
}

/** What bears on the event comes first, and the innocent causes that were tried come last. */
function reasoning(checks: Check[]): Block[] {
  const rows = Object.entries(READINGS).flatMap(([role, [holds, refuted]]) =>
    checks.filter((check) => check.role === role).map((check) => [
      { holds, refuted, untestable: "Not testable" }[check.result],
      check.question,
      [check.reason, ...check.observations.slice(0, MAX_OBSERVATIONS).map((at) => `[${at}]`)].join(
        " ",
      ),
    ])
  );
  return table([["Result", 3], ["Question", 8], ["Answer", 10]], rows);
}

/** Observations are numbered as in the leaf, and as `trace` numbers them. */
function citations({ observations }: Leaf): Block[] {
  const rows = observations.slice(0, MAX_OBSERVATIONS).map((observation, at) => [
    `[${at}]`,
    `${observation.type}, from audit entry ${observation.seq}`,
    [...Map.groupBy(observation.citations, ({ source }) => source)].flatMap(([source, cited]) => [
      "; ",
      code(source),
      ` ${atMost(MAX_CITATIONS, cited.map(position)).join(", ")}`,
    ]).slice(1),
  ]);
  return [
    ...table([["Citation", 3], ["Observation", 8], ["Where in the evidence", 10]], rows),
    ...omitted(observations.length - MAX_OBSERVATIONS, "observation"),
  ];
}

function position(citation: Quotation): string {
  if ("row" in citation) return `row ${citation.row}`;
  return `offset ${citation.offset} (${count(citation.length, "byte")})`;
}

function omitted(number: number, what: string): Block[] {
  return number > 0 ? [paragraph(`The leaf has ${count(number, `more ${what}`)}.`)] : [];
}

function described({ path, ...others }: Record<string, unknown>): Span[] {
  if (typeof path !== "string") return [joined(others)];
  return [code(path), ...joined(others) ? [` (${joined(others)})`] : []];
}

function joined(values: Record<string, unknown>): string {
  return Object.entries(values).filter(([, value]) => value !== null).map(([name, value]) => {
    const text = Array.isArray(value) ? value.map(plain).join(", ") : plain(value);
    const short = text.length > MAX_VALUE ? `${text.slice(0, MAX_VALUE).toWellFormed()}…` : text;
    return `${name.replaceAll("_", " ")}: ${short}`;
  }).join("; ");
}
