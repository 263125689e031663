import type { Command } from "commander";
import { serveReview } from "../../report/review/server.ts";
import { addActorOptions } from "../case_options.ts";
import { passwordOption, positiveInteger } from "../options.ts";
import { giveUp, interruption, print } from "../process.ts";

export function define(command: Command): void {
  addActorOptions(command.argument("<case>", "its id or its folder"))
    .option("--port <n>", "the port on 127.0.0.1 (default: a free one)", positiveInteger)
    .addOption(passwordOption()).action(run);
}

async function run(name: string, options: Parameters<typeof serveReview>[1]): Promise<void> {
  await using server = serveReview(name, options);
  const signal = interruption();
  // It is listening already, and needs no other connection.
  giveUp("net");
  print(server.url);
  console.error("Open that link in a browser here. Whoever has it decides in your name.");
  console.error("Ctrl-C ends the review.");
  await new Promise((resolve) => signal.addEventListener("abort", resolve));
}
