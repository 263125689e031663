// `deno task score [NAME...]`: precision, recall and F1 on the model-labelled scenarios.
import { type Drafted, examine, type Examined } from "../tests/support/agent.ts";
import { which } from "../tests/support/needs.ts";
import { tempFolder } from "../tests/support/temp.ts";
import { allScenarios, isAbout, type Label, type Scenario, stageIn } from "./scenarios/scenario.ts";

const VERDICTS = ["confirmed", "provisional", "anomaly"] as const;

/** A label and the lead that reported it. Without a lead it is a miss; without a label, a false one. */
export interface Pair {
  label?: Label;
  lead?: Drafted;
}

export interface Figures {
  right: number;
  wrong: number;
  missed: number;
  precision: number;
  recall: number;
  f1: number;
}

/** Writes one side of a scenario, and investigates it. */
export async function play(
  scenario: Scenario,
  side: "write" | "twin",
  seed = 1,
): Promise<Examined & { labels: Label[] }> {
  using temp = tempFolder();
  const { stage, inputs } = stageIn(temp.path, seed);
  const labels = await scenario[side](stage) ?? [];
  const binaries = Object.fromEntries((scenario.needs ?? []).map((name) => [name, which(name)!]));
  return { labels, ...await examine(stage.folder, { inputs, binaries }) };
}

/** Each lead answers one label at most, so a second report of the same thing is a false one. */
export function pair(labels: Label[], leads: Drafted[]): Pair[] {
  const left = new Set(leads);
  const pairs = labels.map((label) => {
    const about = [...left].filter((lead) => isAbout(lead, label));
    const lead = about.find(({ verdict }) => verdict === label.verdict) ?? about.at(0);
    left.delete(lead!);
    return { label, lead };
  });
  return [...pairs, ...[...left].map((lead) => ({ lead }))];
}

/** A lead is right only at its label's verdict: at another it is both wrong and missed. */
export function figures(pairs: Pair[], verdict?: Label["verdict"]): Figures {
  const counts = (side?: Label | Drafted): boolean =>
    side !== undefined && (verdict ?? side.verdict) === side.verdict;
  const right = pairs.filter((one) => counts(one.label) && agrees(one)).length;
  const wrong = pairs.filter(({ lead }) => counts(lead)).length - right;
  const missed = pairs.filter(({ label }) => counts(label)).length - right;
  const share = (part: number, rest: number): number => rest === 0 ? 1 : part / (part + rest);
  const [precision, recall] = [share(right, wrong), share(right, missed)];
  return { right, wrong, missed, precision, recall, f1: share(2 * right, wrong + missed) };
}

/** Why a scenario's result is not acceptable. No floor excuses a false `confirmed`. */
export function faults({ floor }: Pick<Scenario, "floor">, pairs: Pair[]): string[] {
  const reached = figures(pairs);
  const { wrong } = figures(pairs, "confirmed");
  return [
    ...wrong > 0 ? [`${wrong} false confirmed`] : [],
    ...(["precision", "recall"] as const).filter((name) => reached[name] < (floor?.[name] ?? 1))
      .map((name) => `${name} is below its floor of ${floor?.[name] ?? 1}`),
  ];
}

/** The pairs of a scenario and its twin. */
export async function score(scenario: Scenario, seed = 1): Promise<Pair[]> {
  const [real, twin] = [await play(scenario, "write", seed), await play(scenario, "twin", seed)];
  return [...pair(real.labels, real.leads), ...pair([], twin.leads)];
}

/** What went wrong, a line each. */
export function mistakes(pairs: Pair[]): string[] {
  return pairs.filter((one) => !agrees(one)).map(({ label, lead }) =>
    lead
      ? `${lead.verdict} (labelled ${label?.verdict ?? "innocent"}) ${lead.kind}: ${lead.title}`
      : `missed ${label!.verdict} ${label!.kind}: ${Object.values(label!.subject).join(" ")}`
  );
}

function agrees({ label, lead }: Pair): boolean {
  return label?.verdict === lead?.verdict;
}

function printRow(name: string, verdict: string, cells: (string | number)[]): void {
  const figures = cells.map((cell) => `${cell}`.padStart(10)).join("");
  console.log(`${name.padEnd(44)}${verdict.padEnd(12)}${figures}`);
}

function printFigures(name: string, pairs: Pair[]): void {
  for (const verdict of [undefined, ...VERDICTS]) {
    const { right, wrong, missed, precision, recall, f1 } = figures(pairs, verdict);
    if (verdict && right + wrong + missed === 0) continue;
    const shares = [precision, recall, f1].map((share) => share.toFixed(2));
    printRow(verdict ? "" : name, verdict ?? "all", [right, wrong, missed, ...shares]);
  }
}

async function main(names: string[]): Promise<void> {
  const chosen = (await allScenarios())
    .filter(({ name }) => names.length === 0 || names.some((part) => name.includes(part)));
  if (chosen.length === 0) throw new Error(`No scenario's name contains ${names.join(" or ")}.`);
  printRow("scenario", "verdict", ["right", "wrong", "missed", "precision", "recall", "F1"]);
  const all: Pair[] = [];
  for (const scenario of chosen) {
    const missing = scenario.needs?.filter((program) => !which(program)) ?? [];
    if (missing.length > 0) {
      printRow(scenario.name, `skipped: needs ${missing.join(", ")}`, []);
      continue;
    }
    const pairs = await score(scenario);
    all.push(...pairs);
    printFigures(scenario.name, pairs);
    for (const mistake of mistakes(pairs)) console.log(`    ${mistake}`);
    for (const fault of faults(scenario, pairs)) {
      console.log(`    FAILED: ${fault}`);
      Deno.exitCode = 1;
    }
  }
  printFigures("total", all);
  console.log(`False confirmed: ${figures(all, "confirmed").wrong}`);
}

if (import.meta.main) await main(Deno.args);
