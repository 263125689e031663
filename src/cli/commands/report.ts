import { extname } from "node:path";
import { type Command, Option } from "commander";
import { RENDERERS, type ReportOptions, writeReport } from "../../report/report.ts";
import { table } from "../../report/terminal_text.ts";
import { nearby } from "../invocation.ts";
import { addTrustOptions } from "../options.ts";
import { exitOnInterrupt, giveUp, print } from "../process.ts";

export function define(command: Command): void {
  const format = new Option("--format <format>", "the format (default: by the file's ending)");
  command.argument("<run|case>", "a run folder, or a case's id or folder")
    .addOption(format.choices(Object.keys(RENDERERS)))
    .requiredOption("--out <file>", "a new file")
    .option("--all", "in a case, include findings that are not approved");
  addTrustOptions(command).action(run);
}

async function run(name: string, options: ReportOptions): Promise<void> {
  giveUp("net", "run");
  exitOnInterrupt();
  const format = options.format ?? extname(options.out).slice(1).toLowerCase();
  if (!Object.hasOwn(RENDERERS, format)) throw new Error("Give --format as md, html or pdf.");
  const caveats = await writeReport(name, { ...options, format });
  print(table([["Report", nearby(options.out)], ...caveats]));
}
