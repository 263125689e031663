// The report, section by section. It is composed once, whatever it is then rendered as.
import { parseTime } from "../formats/time.ts";
import { ATTACK_VERSION, byTechnique } from "./attack.ts";
import { chartOf, momentsOf } from "./chart.ts";
import { type Block, code, type Document, paragraph, section, table } from "./document.ts";
import { named, type Reported, standing, toSecond } from "./reported.ts";
import { coverageSection, evidenceSection } from "./section_evidence.ts";
import { commentary, findingSections, titler } from "./section_findings.ts";
import { recommendationSection } from "./section_recommendations.ts";
import { caveatsOf, opening, summarySection } from "./section_summary.ts";
import { theorySection } from "./section_theories.ts";
import { verificationSections } from "./section_verification.ts";
import { count } from "./terminal_text.ts";

/** As many rows as fit on one printed page. */
const MAX_CHARTED = 30;
const MAX_INDICATORS = 300;

export function compose(run: Reported): Document {
  const title = `Forensic examination report${run.case ? `: ${run.case.id}` : ""}`;
  const labels = new Set(caveatsOf(run).map(([label]) => label.toUpperCase()));
  const said = (run.commentary ?? []).map(({ role, text }) =>
    commentary(`A model, as ${role},`, text)
  );
  return {
    title,
    footer: [...labels, title].join(" · "),
    blocks: [
      ...opening(run),
      ...summarySection(run),
      ...theorySection(run),
      ...timelineSection(run),
      ...recommendationSection(run),
      ...findingSections(run),
      ...indicatorSection(run),
      ...attackSection(run),
      ...evidenceSection(run),
      ...coverageSection(run),
      ...section("A model's commentary", said),
      ...verificationSections(run),
    ],
  };
}

function timelineSection(run: Reported): Block[] {
  const findings = standing(run);
  const titleOf = titler(run);
  const timed = new Set(
    findings.filter((finding) => momentsOf(finding).length > 0).slice(0, MAX_CHARTED),
  );
  const start = ({ finding }: Reported["leaves"][number]): bigint =>
    parseTime(momentsOf(finding)[0].time);
  const charted = run.leaves.filter(({ finding }) => timed.has(finding))
    .sort((a, b) => Number(start(a) - start(b)));
  if (charted.length === 0) return [];
  const others = findings.length - charted.length;
  const left = others > 0
    ? ` Not drawn, for lack of a time or of room: ${count(others, "finding")}.`
    : "";
  return section("Timeline", [
    { type: "chart", chart: chartOf(charted.map(({ finding }) => finding)) },
    paragraph(`Times are in order, but not to scale: long gaps are shortened.${left}`),
    ...table(
      [["Time (UTC)", 4], ["Id", 2], ["Verdict", 3], ["Finding", 12]],
      charted.map((leaf) => {
        const { time, id, verdict } = leaf.finding;
        return [toSecond(time ?? "unknown"), { finding: id }, { verdict }, titleOf(leaf)];
      }),
    ),
  ]);
}

function indicatorSection(run: Reported): Block[] {
  const { indicators } = run;
  if (standing(run).length === 0 || indicators?.length === 0) return [];
  const rows = (indicators ?? []).slice(0, MAX_INDICATORS).map((
    { type, value, findings, private: inside },
  ) => [
    inside ? `private ${type}` : type,
    code(value),
    named(findings.map((id) => ({ id }))),
  ]);
  const listed = rows.length === indicators?.length
    ? []
    : [" ", code("probative export --format indicators"), " lists them all."];
  return section("Indicators", [
    paragraph(
      "Values that the findings name, to look for elsewhere. None is malicious merely for being named.",
      ...listed,
    ),
    ...table([["Type", 3], ["Value", 13], ["Findings", 5]], rows),
  ]);
}

function attackSection(run: Reported): Block[] {
  const rows = byTechnique(standing(run)).map(({ id, name = "", tactic = "", findings }) => [
    `${id} ${name}`,
    tactic,
    { verdict: findings[0].verdict },
    named(findings),
  ]);
  if (rows.length === 0) return [];
  return section("ATT&CK", [
    paragraph(
      `The techniques of MITRE ATT&CK® ${ATTACK_VERSION} that the findings resemble. A resemblance shows no intent.`,
    ),
    ...table([["Technique", 8], ["Tactic", 4], ["Strongest", 3], ["Findings", 6]], rows),
  ]);
}
