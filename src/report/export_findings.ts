// Findings for other programs: as lines of a timeline, as a table, and as an ATT&CK Navigator layer.
import { type Finding, Severity, Verdict } from "../guard/finding.ts";
import { csvCell } from "../tools/timeline/csv.ts";
import { lineOf, positionOf, type TimelineFormat } from "../tools/timeline/layouts.ts";
import { ATTACK_VERSION, byTechnique } from "./attack.ts";
import { VERDICT_COLOURS } from "./palette.ts";
import { named, type Reported, sealsOf, standing, stateOf, volumeOf } from "./reported.ts";
import { wordsOf } from "./document.ts";
import { caveatsOf } from "./section_summary.ts";

/** When each happened, and each time that it recovered or found written in its place. */
export function findingLines(run: Reported, format: TimelineFormat): string[] {
  return run.leaves.flatMap((leaf) => {
    const { time, changes = [] } = leaf.finding;
    const moments = [
      [time, "Finding"],
      ...changes.flatMap(({ field, from, to, at }) => [
        [from, `Recovered ${field} time`],
        [to, `Overwriting ${field} time`],
        [at === time ? null : at, `Write to ${field} time`],
      ]),
    ];
    return moments.flatMap(([time, meaning]) =>
      time ? findingLine(run, leaf, format, time, meaning!) : []
    );
  });
}

/** One ECS alert for each finding. ECS demands a time, so one with none has that of its seal. */
export function findingAlerts(run: Reported): string[] {
  const [{ sealed_at }] = sealsOf(run);
  return run.leaves.map((leaf) => {
    const { time } = leaf.finding;
    return findingLine(run, leaf, "ecs", time ?? sealed_at, time ? "Finding" : "Finding sealed");
  });
}

function findingLine(
  run: Reported,
  { finding, observations }: Reported["leaves"][number],
  format: TimelineFormat,
  time: string,
  meaning: string,
): string {
  const { id, verdict, title, host, subject: { path } } = finding;
  const [citation] = observations.flatMap(({ citations }) => citations);
  const state = stateOf(finding, run);
  const isAlert = meaning.startsWith("Finding") && verdict !== "explained" && state !== "rejected";
  const alert = {
    "event.kind": isAlert ? "alert" : "event",
    "event.severity": Severity.options.indexOf(finding.severity),
    "rule.name": finding.rule,
    "labels.finding": id,
    "labels.verdict": verdict,
    "labels.review": state,
    ...isAlert && { "threat.framework": "MITRE ATT&CK", "threat.technique.id": finding.techniques },
  };
  const subject = {
    message: `${id} (${verdict}, ${state}) ${title}`,
    path: typeof path === "string" ? path : undefined,
    position: citation ? positionOf(citation) : "",
    alert,
  };
  const source = id.slice(0, id.indexOf("/") + 1) + (citation?.source ?? "");
  return lineOf(format, time, meaning, subject, { type: "finding", host, source });
}

/** The mark at its start is how Excel knows UTF-8. */
export function findingsCsv(run: Reported): string[] {
  const cells = (finding: Finding, volume: string | null): Record<string, unknown> => {
    const decision = run.case?.decisions.get(finding.id);
    return {
      ...finding,
      ...decision,
      volume,
      time: finding.time,
      path: finding.subject.path,
      review: stateOf(finding, run),
      reviewed: decision?.time,
    };
  };
  const rows = run.leaves.map((leaf) => {
    const row = cells(leaf.finding, volumeOf(leaf));
    return COLUMNS.map((column) => csvCell([row[column] ?? []].flat().join("; ")));
  });
  return ["\ufeff", ...[COLUMNS, ...rows].map((row) => `${row}\r\n`)];
}

const COLUMNS =
  "id,verdict,severity,confidence,kind,title,host,volume,time,path,techniques,cause,unmet,inferred,review,reviewer,reviewed,reason,leaf"
    .split(",");

/** https://github.com/mitre-attack/attack-navigator/blob/master/layers/spec/v4.5/layerformat.md */
export function navigatorLayer(run: Reported): object {
  const seen = byTechnique(standing(run));
  const scored = seen.map(({ id, findings }) => ({
    techniqueID: id,
    score: Verdict.options.indexOf(findings[0].verdict) - 1,
    color: VERDICT_COLOURS[findings[0].verdict],
    comment: `${findings[0].verdict}: ${named(findings).map(wordsOf).join("")}`,
  }));
  // The Navigator hides a sub-technique until its parent is opened.
  const parents = new Set(seen.flatMap(({ id }) => id.includes(".") ? id.split(".")[0] : []));
  const closed = parents.difference(new Set(seen.map(({ id }) => id)));
  return {
    name: run.case ? `Probative: ${run.case.id}` : "Probative",
    description: caveatsOf(run).map((caveat) => caveat.join(". ")).join(" "),
    versions: { attack: ATTACK_VERSION, navigator: "5.1.0", layer: "4.5" },
    domain: "enterprise-attack",
    techniques: [...scored, ...[...closed].map((techniqueID) => ({ techniqueID }))]
      .map((technique) => ({
        ...technique,
        showSubtechniques: parents.has(technique.techniqueID),
      })),
    legendItems: (["confirmed", "provisional", "anomaly"] as const).map((label) => ({
      label,
      color: VERDICT_COLOURS[label],
    })),
  };
}
