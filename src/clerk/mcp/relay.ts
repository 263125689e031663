// The tools that an outside client is offered: the agent's, passed through, and the clerk's own.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
// @ts-types="@modelcontextprotocol/sdk/types"
import type { CallToolResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { fit } from "../../agent/reply.ts";
import { causeOf } from "../../custody/files.ts";
import { trustIn } from "../../custody/trust.ts";
import { isCovered } from "../../guard/coverage.ts";
import { ToolResult } from "../../tools/result.ts";
import { ArgumentError, BlockedError } from "../../tools/tool.ts";
import { CLERK_TOOLS, Validity } from "../clerk_tools.ts";
import type { Engagement, InvestigateOptions } from "../investigate.ts";
import { isWithin, realTarget } from "../paths.ts";
import type { SealedRun } from "../sealing.ts";

export interface McpOptions extends InvestigateOptions {
  /** Renders a run that is still open as Markdown. */
  report(run: Omit<SealedRun, "folder" | "seal">): string;
}

type Arguments = Record<string, unknown>;

interface Offered {
  definition: Tool;
  call(args: Arguments, signal: AbortSignal): Promise<CallToolResult>;
}

/** A token is at least a byte, so a reply of this size fits in 25,000 whatever it holds. */
const REPLY_BYTES = 24_000;
/** Leaves room for the fields that a reply adds to a result. */
const RESULT_BYTES = REPLY_BYTES - 1000;

const Recorded = {
  seq: z.number().int().describe("This call's entry in the audit log. Cite it in add_finding."),
  clipped: z.literal(true).optional().describe("Long values were cut. The run has them whole."),
};
const AgentReply = ToolResult.extend({
  ...Recorded,
  proves: z.string().describe("What this artifact shows, and what it does not."),
});

/** A tool that needs the key or the run folder. */
interface OwnTool<S extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: S;
  output: z.ZodObject;
  run(args: z.infer<S>): object | Promise<object>;
}

export async function offeredTools(
  engagement: Engagement,
  options: McpOptions,
): Promise<Offered[]> {
  const { agent } = engagement;
  const relayed = (await agent.tools()).map(({ name, description, proves, inputSchema }) => ({
    definition: definitionOf(name, description, inputSchema, AgentReply),
    async call(args: Arguments, signal: AbortSignal): Promise<CallToolResult> {
      const { seq, result } = await agent.call(name, args, { bytes: RESULT_BYTES, signal });
      return replyOf({ seq, proves, ...result });
    },
  }));
  const own = [...ownTools(engagement, options.fingerprints), reportTool(engagement, options)].map((
    tool,
  ) => offer(tool, engagement));
  return [...relayed, ...own];
}

/** `fingerprints` is the set that the user named, the one file that verify_db may be asked about. */
function ownTools({ run, key }: Engagement, fingerprints?: string): OwnTool[] {
  /** A client may have sealed runs beside this one verified, and learns of no other file. */
  function locate(path: string): string {
    const real = realTarget(resolve(dirname(run.folder), path));
    const inRun = [real, dirname(dirname(real))].some((at) => existsSync(join(at, "seal.json")));
    if (inRun && isWithin(dirname(run.folder), real)) return real;
    if (fingerprints && real === realTarget(fingerprints)) return real;
    throw new BlockedError(
      `"${path}" is not a sealed run or a leaf beside this run, nor the --fingerprints file.`,
    );
  }
  const Seq = z.strictObject({ seq: z.number().int().positive() });
  const getAuditEntry: OwnTool<typeof Seq> = {
    name: "get_audit_entry",
    description:
      "Gives one entry of this run's audit log. It shows what was done, and is not evidence.",
    input: Seq,
    output: z.object({ entry: z.looseObject({ seq: z.number(), event: z.string() }) }),
    run({ seq }) {
      const line = Deno.readTextFileSync(join(run.folder, "audit.jsonl")).split("\n")[seq - 1];
      if (!line) throw new ArgumentError(`The audit log has no entry ${seq} yet.`);
      return { entry: JSON.parse(line) };
    },
  };
  const verifiers = CLERK_TOOLS.map((tool): OwnTool<typeof tool.input> => ({
    ...tool,
    output: Validity,
    run: (args) => tool.run(args, { trust: trustIn(key), locate }),
  }));
  return [getAuditEntry, ...verifiers];
}

const Page = z.strictObject({
  offset: z.number().int().nonnegative().optional().describe(
    "Characters to skip: the last `next`.",
  ),
});
/** A character takes at most three bytes of JSON, since a report holds no control but the newline. */
const PAGE_LENGTH = Math.floor(RESULT_BYTES / 3);

function reportTool({ agent, run }: Engagement, { report }: McpOptions): OwnTool<typeof Page> {
  return {
    name: "generate_report",
    description:
      "Gives a draft report of the findings as they stand, in Markdown. The sealed run " +
      "will hold the final one, as report.html.",
    input: Page,
    output: z.object({ markdown: z.string(), total: z.number(), next: z.number().nullable() }),
    async run({ offset = 0 }) {
      await agent.discover();
      const conclusion = await agent.conclude();
      const { coverage, unfinished, theories } = conclusion;
      const leaves = await run.preview(conclusion);
      const complete = isCovered(coverage) && unfinished.length === 0;
      const findings = leaves.map((leaf) => leaf.finding);
      const text = report({ complete, findings, coverage, leaves, theories });
      const end = offset + PAGE_LENGTH;
      return {
        markdown: text.slice(offset, end),
        total: text.length,
        next: end < text.length ? end : null,
      };
    },
  };
}

function offer(tool: OwnTool, { run }: Engagement): Offered {
  const { name, description, input } = tool;
  const output = tool.output.partial().extend({ ...Recorded, error: z.string().optional() });
  return {
    definition: definitionOf(name, description, jsonSchemaOf(input), output),
    async call(args: Arguments): Promise<CallToolResult> {
      const started = performance.now();
      const made = { role: "client", tool: name, args };
      let result: object;
      try {
        const parsed = input.safeParse(args);
        if (!parsed.success) throw new ArgumentError(z.prettifyError(parsed.error));
        result = await tool.run(parsed.data);
      } catch (error) {
        if (error instanceof BlockedError) {
          run.record({ event: "blocked", ...made, reason: error.message });
        }
        result = { error: causeOf(error) };
      }
      const duration_ms = Math.round(performance.now() - started);
      const seq = run.record({
        event: "tool",
        ...made,
        result: JSON.stringify(result),
        duration_ms,
      });
      return replyOf({ seq, ...result });
    },
  };
}

function definitionOf(name: string, description: string, input: object, output: z.ZodObject): Tool {
  return {
    name,
    description,
    inputSchema: { ...input, type: "object" },
    outputSchema: { ...jsonSchemaOf(output), type: "object" },
    // Every tool appends to the run's record, as a server's log does, and none changes anything else.
    annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
  };
}

function jsonSchemaOf(schema: z.ZodObject): object {
  const { $schema: _, ...json } = z.toJSONSchema(schema);
  return json;
}

function replyOf(reply: Arguments): CallToolResult {
  const structuredContent = fit(reply, REPLY_BYTES);
  const text = JSON.stringify(structuredContent);
  return { content: [{ type: "text", text }], structuredContent, isError: "error" in reply };
}
