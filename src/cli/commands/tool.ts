import { Command } from "commander";
import { z } from "zod";
import type { ToolDefinition } from "../../agent/messages.ts";
import { CLERK_TOOLS, type ClerkTool } from "../../clerk/clerk_tools.ts";
import { locateEvidence } from "../../clerk/evidence.ts";
import { openSession, type ReadingOptions, type Session } from "../../clerk/session.ts";
import { loadTrust, type TrustChoice } from "../../custody/trust.ts";
import { harmlessJson, table } from "../../report/terminal_text.ts";
import { addReadingOptions, addTrustOptions } from "../options.ts";
import { exitOnInterrupt, giveUp, print, showProgress } from "../process.ts";
import { addSchemaFlags, type ArgumentSchema } from "../schema_flags.ts";

export function define(command: Command): void {
  command.usage("[name] [evidence] [flags]")
    .argument("[name]", "the tool (default: list them all)")
    .argument("[rest...]", "the evidence and the tool's flags, which `tool NAME --help` lists")
    .passThroughOptions()
    .action(async (name: string | undefined, rest: string[]) => {
      giveUp("net");
      exitOnInterrupt();
      const own = CLERK_TOOLS.find((tool) => tool.name === name);
      if (own) return callInClerk(own, rest);
      const tools = await toolDefinitions();
      if (name === undefined) return list([...tools, ...CLERK_TOOLS]);
      const tool = tools.find((tool) => tool.name === name);
      if (!tool) throw new Error(`There is no tool ${name}. "probative tool" lists them.`);
      await callInAgent(tool, rest);
    });
}

function list(tools: Pick<ToolDefinition, "name" | "description">[]): void {
  print(table(tools.map(({ name, description }) => [name, description.split(/(?<=\.) /)[0]])));
}

function callInClerk({ name, description, input, run }: ClerkTool, words: string[]): void {
  const command = addTrustOptions(new Command(`probative tool ${name}`).description(description));
  const args = addSchemaFlags(command, z.toJSONSchema(input) as ArgumentSchema);
  const trust = loadTrust(command.parse(words, { from: "user" }).opts<TrustChoice>());
  const result = run(input.parse(args()), { trust, locate: (path) => path });
  print(harmlessJson(result));
  Deno.exitCode = !result.valid ? 1 : result.trusted === false ? 3 : 0;
}

async function callInAgent(tool: ToolDefinition, words: string[]): Promise<void> {
  const command = new Command(`probative tool ${tool.name}`)
    .description(`${tool.description}\n\n${tool.proves}`)
    .argument("<evidence>", "a file or a folder");
  const args = addSchemaFlags(command, tool.inputSchema as ArgumentSchema);
  addReadingOptions(command.optionsGroup("Reading the evidence:"))
    .option("--key-file <file>", "the key that signed --fingerprints (default: your own)")
    .parse(words, { from: "user" });

  await using session = await unrecordedSession(command.args[0], command.opts<ReadingOptions>());
  await session.agent.discover();
  const { result } = await session.agent.call(tool.name, args());
  if (result.error) throw new Error(result.error);
  print(harmlessJson(result));
  Deno.exitCode = result.gaps.length > 0 ? 3 : 0;
}

/** The agent knows its tools without reading anything, so any file serves as its evidence. */
export async function toolDefinitions(): Promise<ToolDefinition[]> {
  await using session = await unrecordedSession(import.meta.filename!, {});
  return await session.agent.tools();
}

/** A call from the shell signs nothing, so it has no run. The key only vouches for fingerprints. */
function unrecordedSession(path: string, options: ReadingOptions): Promise<Session> {
  let seq = 0;
  const { publicKey } = loadTrust(options);
  return openSession(
    { ...options, evidence: locateEvidence(path), key: "demo", publicKey, driver: "client" },
    { record: () => ++seq, progress: showProgress },
  );
}
