import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Command, Option } from "commander";
import { DEFAULT_BOUNDS } from "../../agent/bounds.ts";
import { investigate, type InvestigateOptions } from "../../clerk/investigate.ts";
import type { SealedRun } from "../../clerk/sealing.ts";
import { FORMATS, REPORT } from "../../custody/layout.ts";
import { describeRun } from "../../report/terminal.ts";
import { harmless, harmlessJson } from "../../report/terminal_text.ts";
import { commandLine, nearby } from "../invocation.ts";
import { addKeyOptions, addReadingOptions, positiveInteger } from "../options.ts";
import { giveUp, interruption, print, showProgress } from "../process.ts";

type Options = InvestigateOptions & {
  maxIterations?: number;
  json?: boolean;
  case?: string;
  by?: string;
};

export function define(command: Command): void {
  const driver = new Option("--driver <name>", "who chooses the next step");
  const inCase = new Option(
    "--case <case>",
    "examine a case's evidence: all of it, or the item named",
  );
  const { iterations } = DEFAULT_BOUNDS;
  command.argument("[evidence]", "a file or a folder (default: the demo case)")
    .option("--out <dir>", "a new folder for the run (default: one under logs/)")
    .addOption(inCase.conflicts("out"))
    .option("--by <name>", "with --case, your name in its log (default: your login)");
  addKeyOptions(command)
    .addOption(driver.choices(["policy", "openai", "claude"]).default("policy"))
    .option("--model <name>", "the model that drives")
    .option("--base-url <url>", "the model's endpoint (default: its maker's)")
    .option("--env-file <file>", "holds the model's API key (default: the environment)")
    .option("--max-iterations <n>", "the most iterations of the loop", positiveInteger, iterations)
    .option("--json", "print findings.json, and no summary");
  addReadingOptions(command).action(run);
}

async function run(evidence: string | undefined, options: Options): Promise<void> {
  giveUp(...options.driver === "policy" ? ["net" as const] : []);
  const work = {
    ...options,
    evidence,
    bounds: { iterations: options.maxIterations },
    signal: interruption(),
    progress: showProgress,
    loadAddFiles: async () => (await import("../../report/run_report.ts")).addReport,
  };
  const runs = options.case === undefined
    ? [await investigate(work)]
    : (await import("../../casework/examine.ts")).investigateCase(options.case, work);
  let [found, complete] = [false, true];
  for await (const sealed of runs) {
    show(sealed, options);
    found ||= sealed.findings.some(({ verdict }) => ["provisional", "confirmed"].includes(verdict));
    complete &&= sealed.complete;
  }
  Deno.exitCode = found ? 2 : complete ? 0 : 3;
}

function show(sealed: SealedRun, options: Options): void {
  if (!options.json) return print(describeRun(sealed, nextSteps(sealed, options)));
  const { complete, findings, coverage } = sealed;
  print(harmlessJson({ format: FORMATS.findings, complete, findings, coverage }));
  if (sealed.notice) console.error(harmless(sealed.notice));
  console.error(`Sealed in ${nearby(sealed.folder)}`);
}

function nextSteps({ folder, seal, findings }: SealedRun, options: Options): string[][] {
  const { keyFile, case: held } = options;
  const report = join(folder, REPORT);
  const key = seal.key.class === "demo"
    ? ["--demo-key"]
    : keyFile
    ? ["--key-file", { path: keyFile }]
    : [];
  return [
    ["Run", nearby(folder)],
    ...existsSync(report) ? [["Report", nearby(report)]] : [],
    ["Verify", commandLine("verify", { path: folder }, ...key)],
    ...findings.slice(0, 1).map(({ id }) => ["Trace", commandLine("trace", { path: folder }, id)]),
    ...held ? [["Review", commandLine("review", { path: held }, ...key)]] : [],
  ];
}
