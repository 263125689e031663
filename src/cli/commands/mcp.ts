import type { Command } from "commander";
import type { InvestigateOptions } from "../../clerk/investigate.ts";
import { serveMcp } from "../../clerk/mcp/server.ts";
import { indicatorsOf } from "../../report/indicators.ts";
import { addReport, markdownReport } from "../../report/run_report.ts";
import { harmless } from "../../report/terminal_text.ts";
import { addKeyOptions, addReadingOptions } from "../options.ts";
import { giveUp, interruption } from "../process.ts";

export function define(command: Command): void {
  command.argument("<evidence>", "a file or a folder")
    .option("--out <dir>", "a new folder for the run (default: a new one under --runs)")
    .option("--runs <dir>", "where each session's run is put (default: logs/)");
  addReadingOptions(addKeyOptions(command))
    .action(async (evidence: string, options: InvestigateOptions) => {
      giveUp("net");
      const { folder } = await serveMcp({
        ...options,
        evidence,
        signal: interruption(),
        loadAddFiles: () => Promise.resolve(addReport),
        report: (run) => markdownReport({ ...run, indicators: indicatorsOf(run.leaves) }),
      });
      console.error(`Sealed in ${harmless(folder)}`);
      // After a signal stdin is still open, and would keep the process alive.
      Deno.exit(0);
    });
}
