// A case's log, in the words that a report gives it.
import { basename } from "node:path";
import { type Case, mismatches, unexamined } from "../casework/case.ts";
import type { CaseFinding } from "../casework/findings.ts";
import type { CaseEntry } from "../casework/schemas.ts";
import { type Decision, type ReportedCase, toSecond } from "./reported.ts";
import { count } from "./terminal_text.ts";

/** All that a report says of a case, whichever findings it shows. */
export function storyOf(
  held: Case,
  findings: CaseFinding[],
): Omit<ReportedCase, "evidence" | "withheld" | "superseded"> {
  const pending = unexamined(held).map(({ evidence }) => evidence);
  return {
    id: held.id,
    facts: factsOf(held),
    head: held.hashes.at(-1)!,
    custody: held.entries.flatMap((entry) =>
      custodyOf(entry, held).map((what) => ({ time: entry.ts, who: entry.by, what }))
    ),
    decisions: new Map(findings.flatMap(decisionOn)),
    unexamined: pending,
    warnings: [
      ...pending.map((item) => `Evidence ${item} is registered, and has not been examined.`),
      ...mismatches(held).map(({ evidence, fault }) =>
        `Evidence ${evidence} was later found to differ from the register: ${fault}`
      ),
    ],
  };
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
