// What the commands that work on a case share.
import type { Command } from "commander";
import { addKeyOptions } from "./options.ts";

/** A subcommand whose first argument is a case. */
export function onCase(parent: Command, name: string, description: string): Command {
  return parent.command(name).description(description).argument("<case>", "its id or its folder");
}

/** `ActorChoice` */
export function addActorOptions(command: Command): Command {
  return addKeyOptions(command).option("--by <name>", "your name in the log (default: your login)");
}
