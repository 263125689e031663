import { basename } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { type ActorChoice, actorIn, closeCase, initCase } from "../../casework/acts.ts";
import { openCase } from "../../casework/case.ts";
import { reviewOf } from "../../casework/findings.ts";
import { caseFolders, casesHome } from "../../casework/place.ts";
import { register } from "../../casework/register.ts";
import { type CaseVerifyOptions, verifyCase } from "../../casework/verify.ts";
import { causeOf } from "../../custody/files.ts";
import { Rejection } from "../../custody/rejection.ts";
import * as terminal from "../../report/terminal_case.ts";
import { count, harmless, table } from "../../report/terminal_text.ts";
import { describeRejection } from "../../report/terminal_verify.ts";
import { addActorOptions, onCase } from "../case_options.ts";
import { commandLine } from "../invocation.ts";
import { addTrustOptions } from "../options.ts";
import { giveUp, print, showProgress } from "../process.ts";

export function define(command: Command): void {
  command.hook("preAction", () => giveUp("net", "run"));
  addActorOptions(command.command("init").description("start a case"))
    .argument("<id>", "its id, or the path of a new folder")
    .option("--title <text>", "what the case is about")
    .option("--client <name>", "whom it is for").action(init);
  addActorOptions(onCase(command, "register", "hash evidence, and add it to the register"))
    .argument("<evidence...>", "a file with its segments, or a folder")
    .option("--description <text>", "what it is, and how it was received").action(add);
  addTrustOptions(onCase(command, "verify", "check the log, the runs and the evidence"))
    .option("--at <id=path>", "where an item of evidence is here; may be repeated", placeOfItem)
    .option("--no-evidence", "leave the evidence unread")
    .option("--head <sha256>", "a head that the log is known to have had").action(verify);
  onCase(command, "status", "show the evidence, the runs and the review").action(status);
  addActorOptions(onCase(command, "close", "end the case: nothing more can be recorded"))
    .option("--reason <text>", "why; needed while findings are undecided").action(close);
  command.command("list").description("list the cases that have an id").action(list);
}

function init(name: string, options: Parameters<typeof initCase>[1]): void {
  const { id, folder, key } = initCase(name, options);
  const keyFile = options.keyFile ? ["--key-file", { path: options.keyFile }] : [];
  print(table([
    ["Case", `${id}, signed with ${key.class} key ${key.id}`],
    ["Folder", folder],
    ["Next", commandLine("case", "register", { path: name }, "EVIDENCE", ...keyFile)],
  ]));
}

async function add(
  name: string,
  paths: string[],
  options: ActorChoice & { description?: string },
): Promise<void> {
  const held = openCase(name);
  const actor = actorIn(held, options);
  for (const path of paths) {
    const item = await register(held, actor, path, { ...options, progress: showProgress });
    print(terminal.describeRegistered(item));
  }
}

async function verify(name: string, options: CaseVerifyOptions): Promise<void> {
  giveUp("write");
  try {
    const verification = await verifyCase(name, { ...options, progress: showProgress });
    print(terminal.describeCaseVerification(verification));
    Deno.exitCode = verification.faults.length > 0 ? 1 : verification.trusted ? 0 : 3;
  } catch (error) {
    if (!(error instanceof Rejection)) throw error;
    print(describeRejection(error));
    Deno.exitCode = 1;
  }
}

function status(name: string): void {
  giveUp("write");
  const held = openCase(name);
  print(terminal.describeStatus(held, reviewOf(held)));
}

function close(name: string, options: ActorChoice & { reason?: string }): void {
  const held = openCase(name);
  const closed = closeCase(held, actorIn(held, options), options.reason);
  print(`Closed. The log has ${terminal.describeHead(closed)}`);
  print("Keep that hash outside the case: with it, `case verify --head` notices any cut.");
}

function list(): void {
  giveUp("write");
  const rows = caseFolders().map((folder) => {
    try {
      const { closed, opened, evidence, runs, title } = openCase(folder);
      const work = `${count(evidence.length, "item")}, ${count(runs.length, "run")}`;
      return [basename(folder), closed ? "closed" : "open", opened.slice(0, 10), work, title];
    } catch (error) {
      Deno.exitCode = 1;
      return [basename(folder), "DAMAGED", "", "", causeOf(error)];
    }
  });
  print(table(rows) || harmless(`There is no case in ${casesHome()}.`));
}

function placeOfItem(text: string, earlier = {}): Record<string, string> {
  const [, id, path] = /^(E\d+)=(.+)$/s.exec(text) ?? [];
  if (id) return { ...earlier, [id]: path };
  throw new InvalidArgumentError("Write it as E1=/path/to/evidence.");
}
