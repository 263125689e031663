// The first page: what kind of report this is, and what it comes to.
import { isGap } from "../guard/coverage.ts";
import type { Finding, Verdict } from "../guard/finding.ts";
import { type Block, fields, headed, paragraph, section, table } from "./document.ts";
import { type Reported, sealsOf, standing, stateOf, toSecond, unfinishedIn } from "./reported.ts";
import { titler } from "./section_findings.ts";
import { count, figure } from "./terminal_text.ts";

const MAX_LEADING = 10;

const MEANINGS: [Verdict, string][] = [
  [
    "confirmed",
    "A source records the event, a second kind of source agrees, and every innocent cause that was tried is ruled out. It states what happened, not who did it or why.",
  ],
  ["provisional", "A source records the event, but a condition for confirmed is not met."],
  ["anomaly", "Odd, but no source records the event itself."],
  ["explained", "It looked suspicious, and a named innocent cause fits."],
];

/** What a reader must know before anything else, each as a label and a sentence. */
export function caveatsOf(run: Reported): [label: string, text: string][] {
  const [seal] = sealsOf(run);
  const caveats: [string, string | false | undefined][] = [
    ["Draft", draftReason(run)],
    ["Incomplete", !run.complete && incompleteReason(run)],
    ...(run.case?.warnings ?? []).map((text): [string, string] => ["Incomplete", text]),
    [
      "Demo key",
      seal?.key.class === "demo" &&
      "The run is signed with a public key that anyone can sign with, so nothing in it is confirmed.",
    ],
    [
      "Unknown signer",
      seal?.key.class === "engagement" && run.trusted === false &&
      `The run is intact, but its key, ${seal.key.id}, was not checked against a trusted one.`,
    ],
  ];
  return caveats.flatMap(([label, text]) => text ? [[label, text]] : []);
}

function draftReason(run: Reported): string | false {
  if (run.runs.some(({ seal }) => !seal)) {
    return "The run is still open. Nothing here is sealed, and it may change.";
  }
  if (!run.case) {
    return "This is the program's own account of one run. No examiner's review is part of it.";
  }
  const drafts = (findings: Finding[]): number =>
    findings.filter((finding) => stateOf(finding, run) === "draft").length;
  const [shown, withheld] = [drafts(run.findings), drafts(run.case.withheld)];
  if (shown > 0) return `It includes ${count(shown, "finding")} awaiting a decision.`;
  return withheld > 0 &&
    `It leaves out ${count(withheld, "finding")} awaiting a decision.`;
}

function incompleteReason(run: Reported): string {
  const gaps = run.coverage.filter(isGap).length;
  const cause = gaps > 0
    ? `${count(gaps, "source")} could not be read whole`
    : isUnfinished(run)
    ? "The work was not finished"
    : "Nothing was recognised as evidence";
  return `${cause}. What was not covered may hold more: see Coverage and gaps.`;
}

function isUnfinished(run: Reported): boolean {
  return sealsOf(run).length === 0 || unfinishedIn(run).length > 0;
}

export function opening(run: Reported): Block[] {
  const programs = sealsOf(run).map(({ version, settings: { driver } }) =>
    driver === "policy"
      ? `Probative ${version}, by its fixed policy`
      : `Probative ${version}, steered by a model (${driver}), which decides no verdict`
  );
  const sealed = run.runs.flatMap(({ name, seal }) =>
    seal
      ? `${name ? `${name}, ` : ""}${
        toSecond(seal.sealed_at)
      } UTC, with ${seal.key.class} key ${seal.key.id}`
      : []
  );
  return [
    ...caveatsOf(run).map(([label, text]): Block => ({ type: "notice", label: `${label}.`, text })),
    fields([
      ...run.case?.facts ?? [],
      ["Examined with", ...new Set(programs)],
      ["Sealed", ...sealed],
      ["Times", "UTC, as the clocks of the examined machines recorded them"],
    ]),
  ];
}

export function summarySection(run: Reported): Block[] {
  const titleOf = titler(run);
  const stands = new Set(standing(run).slice(0, MAX_LEADING).map(({ id }) => id));
  const leading = run.leaves.filter(({ finding }) => stands.has(finding.id)).map((leaf) => {
    const { id, verdict, severity } = leaf.finding;
    return [{ finding: id }, { verdict }, severity, titleOf(leaf)];
  });
  const kept = run.findings.filter((finding) => stateOf(finding, run) !== "rejected");
  const tally = MEANINGS.map(([verdict, meaning]) => {
    const { length } = kept.filter((finding) => finding.verdict === verdict);
    return [{ verdict }, figure(length), meaning];
  });
  return section("Summary", [
    paragraph(outcome(run)),
    ...table([["Id", 2], ["Verdict", 3], ["Severity", 2], ["Finding", 14]], leading),
    ...headed("Verdicts", table([["Verdict", 3], ["Count", 2], ["Meaning", 16]], tally)),
  ]);
}

function outcome(run: Reported): string {
  const read = run.coverage.filter(({ status }) => status === "read" || status === "partial");
  const records = read.reduce((sum, row) => sum + row.records, 0);
  const { length } = standing(run);
  const all = [...run.findings, ...run.case?.withheld ?? []];
  const rejected = all.filter((finding) => stateOf(finding, run) === "rejected");
  const doubted = rejected.filter(({ verdict }) => verdict === "explained").length;
  const superseded = run.case?.superseded ?? 0;
  const foremost = length > MAX_LEADING ? `, of which these ${MAX_LEADING} come first` : "";
  const isQuiet = read.length > 0 && doubted === 0 && !isUnfinished(run);
  return [
    `Probative read ${count(records, "record")} in ${count(read.length, "source")}.`,
    rejected.length > 0 &&
    `Reviewers rejected ${count(rejected.length, "finding")}, on which nothing here rests.`,
    doubted > 0 && `For ${figure(doubted)} of those, an innocent cause had been given.`,
    superseded > 0 &&
    `The latest examination did not reach ${count(superseded, "finding")} approved earlier.`,
    length > 0
      ? `This report has ${
        count(length, "finding")
      } that no tested innocent cause explains${foremost}.`
      : all.some(({ verdict }) => verdict !== "explained")
      ? "None of the findings that remain unexplained is approved."
      : isQuiet
      ? "Its rules left no lead open in what was read. That does not show that nothing happened."
      : "The lack of a finding here shows nothing.",
  ].filter(Boolean).join(" ");
}
