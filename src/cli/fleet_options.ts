// What `fleet` and `worker` share.
import { type Command, Option } from "commander";
import { addKeyOptions, addReadingOptions, positiveInteger } from "./options.ts";
import { giveUp } from "./process.ts";

/** The environment keeps a password out of the list of processes. */
export function queueOption(description: string): Option {
  return new Option("--queue <url>", description).env("PROBATIVE_QUEUE");
}

export function addWorkOptions(command: Command): Command {
  command.option("--jobs <n>", "hosts examined at once (default: one a core)", positiveInteger);
  return addReadingOptions(addKeyOptions(command));
}

/** Call it before BullMQ loads, or its serialiser asks for leave to load native code. */
export function prepareForQueue(): void {
  Deno.env.set("MSGPACKR_NATIVE_ACCELERATION_DISABLED", "true");
  giveUp();
}
