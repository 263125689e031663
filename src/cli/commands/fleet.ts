import { join } from "node:path";
import type { Command } from "commander";
import { hostPath } from "../../custody/fleet_layout.ts";
import { REPORT } from "../../custody/layout.ts";
import { type FleetOptions, investigateFleet, type SealedFleet } from "../../fleet/fleet.ts";
import { isHit } from "../../fleet/ranking.ts";
import { describeFleet } from "../../fleet/terminal.ts";
import { harmlessJson } from "../../report/terminal_text.ts";
import { addWorkOptions, prepareForQueue, queueOption } from "../fleet_options.ts";
import { commandLine, nearby } from "../invocation.ts";
import { collect, positiveInteger } from "../options.ts";
import { exitOnInterrupt, giveUp, print, showProgress } from "../process.ts";

type Options = FleetOptions & { json?: boolean };

export function define(command: Command): void {
  command.argument("<folder>", "holds one file or folder for each host")
    .requiredOption("--out <dir>", "a new folder, or that of a fleet to resume")
    .option("--first <host>", "examine this host before the others; may be repeated", collect)
    .addOption(queueOption("hand the hosts to workers, through Redis or Valkey"))
    .option("--priority <n>", "on the queue, 1 goes first (default: 100)", positiveInteger)
    .option("--json", "print fleet.json, and no summary");
  addWorkOptions(command).action(run);
}

async function run(folder: string, options: Options): Promise<void> {
  if (options.queue === undefined) giveUp("net");
  else prepareForQueue();
  exitOnInterrupt();
  const fleet = await investigateFleet(folder, { ...options, progress: showProgress });
  const { summary } = fleet;
  print(options.json ? harmlessJson(summary) : describeFleet(summary, nextSteps(fleet, options)));
  Deno.exitCode = summary.hosts.some(isHit) ? 2 : summary.complete ? 0 : 3;
}

function nextSteps({ folder, summary, seal }: SealedFleet, { keyFile }: Options): string[][] {
  const named = keyFile ? ["--key-file", { path: keyFile }] : [];
  const key = seal.key.class === "demo" ? ["--demo-key"] : named;
  const [{ name, reasons }] = summary.hosts;
  return [
    ["Report", nearby(join(folder, REPORT))],
    ...reasons.length > 0 ? [["Open first", nearby(join(folder, hostPath(name, REPORT)))]] : [],
    ["Verify", commandLine("verify", { path: folder }, ...key)],
  ];
}
