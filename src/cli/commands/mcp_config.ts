import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { promptFor, ROLES } from "../../agent/playbook.ts";
import { isShown } from "../../agent/roles.ts";
import { ensureOutside, locateEvidence } from "../../clerk/evidence.ts";
import { PROJECT } from "../../clerk/paths.ts";
import { attempt } from "../../custody/files.ts";
import { harmless, harmlessJson } from "../../report/terminal_text.ts";
import { Role } from "../../tools/tool.ts";
import { addReadingOptions } from "../options.ts";
import { giveUp, print } from "../process.ts";
import { toolDefinitions } from "./tool.ts";

interface Options {
  runs: string;
  agents?: string;
}

export function define(command: Command): void {
  addReadingOptions(command).argument("<evidence>", "a file or a folder")
    .option("--runs <dir>", "where each session's run is put", "logs")
    .option("--key-file <file>", "the key from keygen (default: your own)")
    .option("--agents <dir>", "also write the roles for Claude Code, usually to .claude/agents")
    .action(async (path: string, { runs, agents }: Options) => {
      giveUp("net");
      const evidence = locateEvidence(path);
      ensureOutside(
        evidence,
        resolve(runs),
        "The runs' folder",
        "Give --runs a folder outside it.",
      );
      if (agents) {
        ensureOutside(evidence, resolve(agents), "The agents' folder", "Name one outside it.");
        await writeAgents(agents);
      }
      // A client starts its servers from a folder of its own choosing, so every path is absolute.
      const args = [
        ...["run", "-A", "--config", join(PROJECT, "deno.json")],
        ...[join(PROJECT, "src", "cli", "main.ts"), "mcp", evidence.path],
        ...forServer(command),
      ];
      print(harmlessJson({ mcpServers: { probative: { command: Deno.execPath(), args } } }));
    });
}

/** The options that were given, as `mcp` takes them. */
function forServer(command: Command): string[] {
  return command.options.filter((option) => option.name() !== "agents").flatMap((option) =>
    [command.getOptionValue(option.attributeName()) ?? []].flat().flatMap((value) =>
      value === true ? option.long! : [option.long!, option.argChoices ? value : resolve(value)]
    )
  );
}

/** Each role may use its own tools of this server, and none of the client's, such as a shell. */
async function writeAgents(folder: string): Promise<void> {
  const tools = await toolDefinitions();
  for (const role of Role.options) {
    const path = join(folder, `probative-${role}.md`);
    const own = tools.filter((tool) => isShown(tool, role));
    const text = [
      "---",
      `name: probative-${role}`,
      `description: ${ROLES[role].description}`,
      `tools: ${own.map(({ name }) => `mcp__probative__${name}`).join(", ")}`,
      "---",
      "",
      `${promptFor(role)}\n`,
    ].join("\n");
    attempt(`write ${path}`, () => {
      Deno.mkdirSync(folder, { recursive: true });
      if (existsSync(path) && Deno.readTextFileSync(path) === text) return;
      if (existsSync(path)) throw new Error("it exists and differs. Remove it to have it written");
      Deno.writeTextFileSync(path, text, { createNew: true });
    });
    console.error(`Wrote ${harmless(path)}`);
  }
}
