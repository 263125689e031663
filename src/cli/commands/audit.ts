import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { openCase } from "../../casework/case.ts";
import { AUDIT } from "../../custody/layout.ts";
import type { AuditEntry } from "../../custody/schemas.ts";
import { loadTrust } from "../../custody/trust.ts";
import { verifyRun } from "../../custody/verify.ts";
import { listEntries, summarizeEntries } from "../../report/terminal_case_audit.ts";
import { harmlessJson } from "../../report/terminal_text.ts";
import { giveUp, print } from "../process.ts";

const TARGET = ["<case|run>", "a case's id or folder, or a run folder"] as const;

export function define(command: Command): void {
  command.hook("preAction", () => giveUp("net", "run", "write"));
  command.command("log").description("list who did what, and when").argument(...TARGET)
    .option("--event <name>", "only this event, such as tool or decide")
    .option("--json", "print the entries in full").action(log);
  command.command("summary").description("count the events, the calls and the decisions")
    .argument(...TARGET).action((name: string) => print(summarizeEntries(entriesIn(name))));
}

function log(name: string, options: { event?: string; json?: boolean }): void {
  const entries = entriesIn(name).filter(({ event }) => event === (options.event ?? event));
  print(options.json ? harmlessJson(entries) : listEntries(entries) || "No entry has that event.");
}

/** Nothing is shown from a log that has been altered. */
function entriesIn(name: string): AuditEntry[] {
  const isRun = existsSync(join(name, AUDIT));
  return isRun ? verifyRun(name, loadTrust({})).audit : openCase(name).entries;
}
