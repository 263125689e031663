import type { Command } from "commander";
import { verify } from "../../clerk/verify.ts";
import { describeTrace } from "../../report/terminal_trace.ts";
import { giveUp, print } from "../process.ts";

export function define(command: Command): void {
  command.argument("<run>", "a run folder").argument("<finding>", "its id, such as F-001")
    .action(async (folder: string, id: string) => {
      giveUp("net", "write", "run");
      // Nothing is shown from a run that has been altered.
      const { leaves, audit = [] } = await verify(folder).catch((error) => {
        throw new Error(`Cannot trace ${folder}: ${error.message}.`);
      });
      const leaf = leaves.find(({ finding }) => finding.id === id.toUpperCase());
      const last = leaves.at(-1)?.finding.id;
      const held = last ? `its last is ${last}` : "it has none";
      if (!leaf) throw new Error(`${folder} has no finding ${id}: ${held}.`);
      print(describeTrace(leaf, audit));
    });
}
