// Every file in this folder that exports `scenarios` is scored by `deno task score`.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Draft, Verdict } from "../../src/guard/finding.ts";
import type { Inputs } from "../../src/tools/job.ts";

/** Something that truly happened in a scenario, whether or not any rule finds it. Model-labelled. */
export interface Label {
  kind: string;
  /** Fields that the finding's subject has. Text is compared without case. */
  subject: Record<string, string | number | RegExp>;
  /** The most that this evidence supports. */
  verdict: Exclude<Verdict, "clean" | "explained">;
}

/** Where a scenario writes. */
export interface Stage {
  /** An empty folder for the evidence. */
  folder: string;
  seed: number;
  /** Writes a file that the examiner supplies beside the evidence, such as YARA rules. */
  input(kind: keyof Inputs, name: string, content: string | Uint8Array): void;
}

export interface Scenario {
  name: string;
  /** Programs that must be on PATH, without which it is skipped. The agent may start them. */
  needs?: string[];
  /** Writes the case, and says what happened in it. */
  write(stage: Stage): Label[] | Promise<Label[]>;
  /** Writes an innocent look-alike, in which every lead is a false positive. */
  twin(stage: Stage): void | Promise<void>;
  /** The figures recorded for it, where a known fault keeps them below 1. Say why beside them. */
  floor?: { precision?: number; recall?: number };
}

export async function allScenarios(): Promise<Scenario[]> {
  const files = readdirSync(import.meta.dirname!).filter((name) => name.endsWith(".ts")).sort();
  const modules = await Promise.all(files.map((name) => import(`./${name}`)));
  return modules.flatMap((module) => module.scenarios ?? []);
}

/** A stage under `root`, and the inputs that get written to it. */
export function stageIn(root: string, seed: number): { stage: Stage; inputs: Partial<Inputs> } {
  const folder = join(root, "evidence");
  mkdirSync(folder, { recursive: true });
  const inputs: Partial<Inputs> = {};
  const input: Stage["input"] = (kind, name, content) => {
    writeFileSync(join(root, name), content);
    (inputs[kind] ??= []).push(join(root, name));
  };
  return { stage: { folder, seed, input }, inputs };
}

/** Whether a finding is about what a label is about, at whatever verdict. */
export function isAbout(
  finding: Draft["finding"],
  { kind, subject }: Omit<Label, "verdict">,
): boolean {
  return finding.kind === kind && Object.entries(subject).every(([field, wanted]) => {
    const found = String(finding.subject[field]);
    return wanted instanceof RegExp
      ? wanted.test(found)
      : found.toLowerCase() === String(wanted).toLowerCase();
  });
}
