// What the `case` and `findings` commands print.
import {
  type Case,
  currentRuns,
  mismatches,
  type Registered,
  unexamined,
} from "../casework/case.ts";
import { type CaseFinding, type Decision, type Review, STATES } from "../casework/findings.ts";
import { sizeOf } from "../casework/register.ts";
import type { CaseVerification } from "../casework/verify.ts";
import { describeFinding } from "./terminal_finding.ts";
import { atMost, count, labelled, styled, table } from "./terminal_text.ts";
import { describeRejection, standing } from "./terminal_verify.ts";

const MAX_LISTED = 20;

/** To the second. */
export const brief = (time: string): string => time.replace(/\.\d+Z$/, "Z");

export function describeStatus(held: Case, review: Review): string {
  const { id, title, client, examiner, opened, closed, key } = held;
  const current = currentRuns(held);
  const runs = held.runs.map((run) =>
    `${run.run}  ${run.evidence}, ${brief(run.ts)}, ${count(run.findings, "finding")}` +
    (run.complete ? "" : ", INCOMPLETE") + (current.includes(run) ? "" : ", replaced")
  );
  const orphaned = review.orphaned.map((decision) =>
    `${decision.run}/${decision.finding} ${decision.title}: ${describeDecision(decision)}`
  );
  return table([
    ["Case", title === id ? id : `${id}: ${title}`],
    ...labelled("Client", client ? [client] : []),
    ["Opened", `${brief(opened)} by ${examiner}`],
    ...labelled("Closed", closed ? [`${brief(closed.ts)} by ${closed.by}`] : []),
    ["Folder", held.folder],
    [
      "Key",
      key.class === "demo" ? "the public demo key, under which nothing is confirmed" : key.id,
    ],
    ...labelled("Evidence", held.evidence.length > 0 ? held.evidence.map(describeItem) : ["none"]),
    ...labelled("Not examined", unexamined(held).map(({ evidence }) => evidence)),
    ...labelled("CHANGED", mismatches(held).map(({ evidence, fault }) => `${evidence}  ${fault}`)),
    ...labelled("Runs", runs),
    ...labelled("Review", runs.length > 0 ? [tallyOf(review.findings)] : []),
    ...labelled("No longer found", atMost(MAX_LISTED, orphaned)),
    ["Log", describeHead(held)],
  ]);
}

export function describeHead({ hashes }: Case): string {
  return `${count(hashes.length, "entry", "entries")}, head ${hashes.at(-1)}`;
}

function describeItem({ evidence, path, files, description }: Registered): string {
  const size = `${count(files.length, "file")}, ${count(sizeOf(files), "byte")}`;
  return `${evidence}  ${path} (${size})${description ? `: ${description}` : ""}`;
}

export function describeRegistered(item: Registered): string {
  const hashes = atMost(MAX_LISTED, item.files.map(({ name, sha256 }) => `  ${sha256}  ${name}`));
  return table([describeItem(item), ...hashes].map((line) => [line]));
}

export function tallyOf(findings: CaseFinding[]): string {
  const byState = Map.groupBy(findings, ({ state }) => state);
  return STATES.filter((state) => byState.has(state))
    .map((state) => count(byState.get(state)!.length, state, state)).join(", ") || "no findings";
}

/** Why the list of findings may not be the whole story. */
export function gapsIn(held: Case): string[] {
  return [
    ...held.evidence.length === 0 ? ["No evidence is registered."] : [],
    ...unexamined(held).map(({ evidence }) => `Evidence ${evidence} has not been examined.`),
    ...mismatches(held).map(({ evidence, fault }) => `Evidence ${evidence} has changed: ${fault}.`),
    ...currentRuns(held).filter(({ complete }) => !complete)
      .map(({ run }) => `Run ${run} is incomplete: what it did not cover may hold more.`),
  ];
}

export function listFindings(findings: CaseFinding[]): string {
  return table(findings.map(({ ref, state, leaf: { finding } }) => [
    ref,
    state,
    finding.verdict,
    finding.severity,
    `${finding.inferred ? "(inferred by a model) " : ""}${finding.title}`,
  ]));
}

export function describeCaseFinding({ leaf, run, state, decisions }: CaseFinding): string {
  const lapse = state === "lapsed" ? ": the finding has changed since its last decision" : "";
  const rows = [
    ["State", state + lapse],
    ["Run", `${run.run}, on ${run.evidence}`],
    ...labelled("Decisions", decisions.map(describeDecision)),
  ];
  return `${describeFinding(leaf.finding)}\n\n${styled("bold", "Review")}\n${table(rows, "  ")}`;
}

function describeDecision({ state, verdict, by, ts, reason }: Decision): string {
  return `${state} as ${verdict} by ${by} at ${brief(ts)}${reason ? `: ${reason}` : ""}`;
}

export function describeCaseVerification(verification: CaseVerification): string {
  const { held, trusted, faults, evidenceChecked, headChecked, abandoned, trailing } = verification;
  if (faults.length > 0) return atMost(MAX_LISTED, faults.map(describeRejection)).join("\n");
  const files = held.evidence.flatMap((item) => item.files).length;
  const rows = [
    ...labelled("Checked", [
      `the log: ${describeHead(held)}`,
      `${count(held.runs.length, "run")}: seal, audit chain, and each verdict by the guard`,
      ...evidenceChecked ? [`the SHA-256 of ${count(files, "registered file")}`] : [],
    ]),
    ...labelled("Not checked", [
      ...evidenceChecked ? [] : ["the evidence"],
      ...headChecked ? [] : ["whether this is an older copy: give a later head with --head"],
      ...abandoned.map((run) => `${run}, which was begun and never sealed into the log`),
      ...trailing > 0 ? [`${count(trailing, "byte")} after the last entry of the log`] : [],
    ]),
  ];
  return `${standing({ trusted, signer: held.key })}\n${table(rows, "  ")}`;
}
