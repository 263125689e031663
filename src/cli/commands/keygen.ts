import type { Command } from "commander";
import { createKey } from "../../custody/key_file.ts";
import { table } from "../../report/terminal_text.ts";
import { giveUp, print } from "../process.ts";

export function define(command: Command): void {
  command.argument("<prefix>", "writes PREFIX.key and PREFIX.pub").action((prefix: string) => {
    giveUp("net", "run");
    const { name } = createKey(prefix);
    print(table([
      ["Key", name.id],
      ["Secret", `${prefix}.key signs runs (--key-file). Keep it private.`],
      ["Public", `${prefix}.pub verifies them (--public-key). Give it to whoever checks.`],
    ]));
  });
}
