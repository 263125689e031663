import type { Command } from "commander";
import { signFingerprints } from "../../clerk/fingerprints.ts";
import { chooseKey, type KeyChoice } from "../../custody/key_file.ts";
import { harmless } from "../../report/terminal_text.ts";
import { giveUp, print } from "../process.ts";

export function define(command: Command): void {
  command.command("sign").description("check a fingerprint set, and write FILE.sig beside it")
    .argument("<file>", "the set, in JSON")
    .option("--key-file <file>", "the key from keygen (default: your own)")
    .action((file: string, choice: KeyChoice) => {
      giveUp("net", "run");
      const key = chooseKey(choice);
      const signature = harmless(signFingerprints(file, key));
      print(
        `Wrote ${signature}. Runs under key ${key.name.id} accept the set with --fingerprints.`,
      );
    });
}
