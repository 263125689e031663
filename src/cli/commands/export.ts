import { type Command, Option } from "commander";
import { EXPORT_FORMATS, type ExportOptions, exportTo } from "../../report/export.ts";
import { atMost, labelled, table } from "../../report/terminal_text.ts";
import { nearby } from "../invocation.ts";
import { addTrustOptions, inputOption, passwordOption } from "../options.ts";
import { exitOnInterrupt, giveUp, print, showProgress } from "../process.ts";

const MAX_GAPS = 12;

export function define(command: Command): void {
  const format = new Option("--format <format>", "the first four are timelines");
  command.argument("<run|case>", "a run folder, or a case's id or folder")
    .addOption(format.choices(EXPORT_FORMATS).makeOptionMandatory())
    .requiredOption("--out <file>", "a new file")
    .option("--all", "in a case, include findings that are not approved")
    .option("--evidence <path>", "the evidence of a run, for a timeline")
    .addOption(passwordOption())
    .addOption(inputOption("symbols"));
  addTrustOptions(command).action(run);
}

async function run(name: string, options: ExportOptions): Promise<void> {
  giveUp("net");
  exitOnInterrupt();
  const { caveats, gaps } = await exportTo(name, { ...options, progress: showProgress });
  print(
    table([
      ["Export", nearby(options.out)],
      ...caveats,
      ...labelled("Not covered", atMost(MAX_GAPS, gaps)),
    ]),
  );
  Deno.exitCode = gaps.length > 0 ? 3 : 0;
}
