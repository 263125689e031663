import { type Command, Option } from "commander";
import { type ActorChoice, actorIn, decide } from "../../casework/acts.ts";
import { openCase } from "../../casework/case.ts";
import {
  type Decision,
  findingByRef,
  reviewOf,
  type State,
  STATES,
} from "../../casework/findings.ts";
import { describeCaseFinding, gapsIn, listFindings, tallyOf } from "../../report/terminal_case.ts";
import { harmless, harmlessJson } from "../../report/terminal_text.ts";
import { addActorOptions, onCase } from "../case_options.ts";
import { commandLine } from "../invocation.ts";
import { giveUp, print } from "../process.ts";

const REF = "such as F-001, or E2/F-001";

export function define(command: Command): void {
  command.hook("preAction", () => giveUp("net", "run"));
  onCase(command, "list", "list the findings of the latest runs")
    .addOption(new Option("--state <state>", "only those in this state").choices(STATES))
    .option("--json", "print each finding with its decisions").action(list);
  onCase(command, "show", "show a finding, and the decisions on it")
    .argument("<finding>", REF).action(show);
  addActorOptions(onCase(command, "approve", "accept findings for the report"))
    .argument("<finding...>", REF).option("--reason <text>", "why").action(deciding("approved"));
  addActorOptions(onCase(command, "reject", "keep findings out of the report"))
    .argument("<finding...>", REF).requiredOption("--reason <text>", "why")
    .action(deciding("rejected"));
}

function list(name: string, options: { state?: State; json?: boolean }): void {
  giveUp("write");
  const held = openCase(name);
  const { findings } = reviewOf(held);
  const chosen = findings.filter(({ state }) => state === (options.state ?? state));
  const gaps = gapsIn(held);
  if (options.json) {
    const listed = chosen.map(({ ref, state, decisions, run: { run }, leaf: { finding } }) => (
      { ref, run, state, decisions, finding }
    ));
    print(harmlessJson({ format: "probative-review/1", gaps, findings: listed }));
  } else {
    const summary = [`In all: ${tallyOf(findings)}.`, ...gaps].join(" ");
    print([listFindings(chosen), summary].filter(Boolean).join("\n\n"));
  }
}

function show(name: string, ref: string): void {
  giveUp("write");
  const found = findingByRef(reviewOf(openCase(name)), ref);
  const trace = commandLine("trace", { path: found.run.folder }, found.leaf.finding.id);
  print(`${describeCaseFinding(found)}\n\nFor its checks and bytes: ${harmless(trace)}`);
}

function deciding(state: Decision["state"]) {
  return (name: string, refs: string[], options: ActorChoice & { reason?: string }): void => {
    const held = openCase(name);
    const actor = actorIn(held, options);
    const review = reviewOf(held);
    const chosen = [...new Set(refs.map((ref) => findingByRef(review, ref)))];
    decide(held, actor, chosen, { state, reason: options.reason ?? "" });
    print(listFindings(chosen.map((finding) => ({ ...finding, state }))));
  };
}
