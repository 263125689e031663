import type { Command } from "commander";
import type { WorkerOptions } from "../../fleet/worker.ts";
import { harmless } from "../../report/terminal_text.ts";
import { addWorkOptions, prepareForQueue, queueOption } from "../fleet_options.ts";
import { collect } from "../options.ts";
import { exitOnInterrupt } from "../process.ts";

type Options = Omit<WorkerOptions, "roots" | "log"> & { root?: string[] };

export function define(command: Command): void {
  command.addOption(queueOption("the Redis or Valkey server").makeOptionMandatory()).option(
    "--root <dir>",
    "take only jobs whose evidence and output lie here; may be repeated (default: this folder)",
    collect,
  );
  addWorkOptions(command).action(run);
}

async function run({ root = ["."], ...options }: Options): Promise<void> {
  prepareForQueue();
  exitOnInterrupt();
  const { work } = await import("../../fleet/worker.ts");
  await work({ ...options, roots: root, log: (line) => console.error(harmless(line)) });
}
