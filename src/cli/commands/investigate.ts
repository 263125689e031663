import { type Command, Option } from "commander";
import { investigate, type InvestigateOptions } from "../../clerk/investigate.ts";
import type { SealedRun } from "../../clerk/sealing.ts";
import { FORMATS } from "../../custody/layout.ts";
import { describeRun } from "../../report/terminal.ts";
import { harmless, harmlessJson } from "../../report/terminal_text.ts";
import { commandLine, nearby } from "../invocation.ts";
import { addKeyOptions, addReadingOptions, positiveInteger } from "../options.ts";
import { giveUp, interruption, print, showProgress } from "../process.ts";

type Options = InvestigateOptions & { maxIterations?: number; json?: boolean };

export function define(command: Command): void {
  const driver = new Option("--driver <name>", "who chooses the next step");
  command.argument("[evidence]", "a file or a folder (default: the demo case)")
    .option("--out <dir>", "a new folder for the run (default: one under logs/)");
  addKeyOptions(command)
    .addOption(driver.choices(["policy", "openai", "claude"]).default("policy"))
    .option("--model <name>", "the model that drives")
    .option("--base-url <url>", "the model's endpoint")
    .option("--env-file <file>", "holds the model's API key")
    .option("--max-iterations <n>", "the most iterations of the loop", positiveInteger)
    .option("--json", "print findings.json, and no summary");
  addReadingOptions(command).action(run);
}

async function run(evidence: string | undefined, options: Options): Promise<void> {
  giveUp(...options.driver === "policy" ? ["net" as const] : []);
  const sealed = await investigate({
    ...options,
    evidence,
    bounds: { iterations: options.maxIterations },
    signal: interruption(),
    progress: showProgress,
  });
  giveUp("net", "run", "write");

  const { complete, findings, coverage } = sealed;
  if (options.json) {
    print(harmlessJson({ format: FORMATS.findings, complete, findings, coverage }));
    if (sealed.notice) console.error(harmless(sealed.notice));
    console.error(`Sealed in ${nearby(sealed.folder)}`);
  } else print(describeRun(sealed, nextSteps(sealed, options)));
  const found = findings.some(({ verdict }) => ["provisional", "confirmed"].includes(verdict));
  Deno.exitCode = found ? 2 : complete ? 0 : 3;
}

function nextSteps({ folder, seal, findings }: SealedRun, { keyFile }: Options): string[][] {
  const key = seal.key.class === "demo"
    ? ["--demo-key"]
    : keyFile
    ? ["--key-file", { path: keyFile }]
    : [];
  return [
    ["Run", nearby(folder)],
    ["Verify", commandLine("verify", { path: folder }, ...key)],
    ...findings.slice(0, 1).map(({ id }) => ["Trace", commandLine("trace", { path: folder }, id)]),
  ];
}
