import process from "node:process";
// @ts-types="@modelcontextprotocol/sdk/server/index"
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
// @ts-types="@modelcontextprotocol/sdk/server/stdio"
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import {
  CallToolRequestSchema,
  ErrorCode,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  ListToolsRequestSchema,
  McpError,
} from "@modelcontextprotocol/sdk/types.js";
import project from "../../../deno.json" with { type: "json" };
import { PLAYBOOK, promptFor, ROLES } from "../../agent/playbook.ts";
import { causeOf } from "../../custody/files.ts";
import { Role } from "../../tools/tool.ts";
import { engage } from "../investigate.ts";
import type { SealedRun } from "../sealing.ts";
import { type McpOptions, offeredTools } from "./relay.ts";

const PROMPTS = [
  { name: "investigate", description: "How to run a whole investigation.", text: PLAYBOOK },
  ...Role.options.map((name) => ({ name, ...ROLES[name], text: promptFor(name) })),
];

/** A client that ends us with a signal follows it with SIGKILL in as little as half a second. */
const AFTER_SIGNAL_MS = 200;
/** Some binaries say nothing for hours, and clients give up on a call that is silent. */
const HEARTBEAT_MS = 10_000;
const AFRESH = "If the agent has stopped, start the server again for a new run.";

/**
 * Serves one client on stdio. When it leaves, or `options.signal` fires, the policy finishes what
 * is open and the run is sealed.
 */
export async function serveMcp(options: McpOptions): Promise<SealedRun> {
  const listeners = new Set<(message: string) => void>();
  const progress = (text: string, done: number, total: number): void =>
    listeners.forEach((tell) => tell(total ? `${text}: ${Math.floor(done / total * 100)}%` : text));
  const left = Promise.withResolvers<void>();
  const overdue = new AbortController();
  options.signal?.addEventListener("abort", () => {
    left.resolve();
    Deno.unrefTimer(
      Number(setTimeout(() => overdue.abort(options.signal?.reason), AFTER_SIGNAL_MS)),
    );
  });
  const engagement = await engage({ ...options, progress, signal: overdue.signal }, "client");
  const { agent, run } = engagement;
  const tools = await offeredTools(engagement, options);

  /** The call that was first to get no answer from the agent. */
  let broken: string | undefined;

  const server = new Server(
    { name: "probative", version: project.version },
    { capabilities: { tools: {}, prompts: {} }, instructions: PLAYBOOK },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map((tool) => tool.definition),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
    const { name, arguments: args = {}, _meta } = params;
    const tool = tools.find(({ definition }) => definition.name === name);
    if (!tool) {
      const reason = `There is no tool "${name}".`;
      run.record({ event: "blocked", role: "client", tool: name, args, reason });
      throw new McpError(ErrorCode.InvalidParams, reason);
    }
    const progressToken = _meta?.progressToken;
    // One call can read many sources, and the protocol wants a number that only rises.
    let progress = 0;
    const tell = (message: string): void => {
      if (progressToken === undefined) return;
      const params = { progressToken, progress: ++progress, message };
      extra.sendNotification({ method: "notifications/progress", params }).catch(() => {});
    };
    listeners.add(tell);
    const heartbeat = setInterval(tell, HEARTBEAT_MS, `${name} is still at work`);
    try {
      return await tool.call(args, extra.signal);
    } catch (error) {
      if (!extra.signal.aborted) broken ??= name;
      // A protocol error is for a bad request, and a client need not show it to its model.
      const text = `${name} failed: ${causeOf(error)}. Nothing can be concluded from it. ${AFRESH}`;
      return { content: [{ type: "text", text }], isError: true };
    } finally {
      clearInterval(heartbeat);
      listeners.delete(tell);
    }
  });
  server.setRequestHandler(ListPromptsRequestSchema, () => ({
    prompts: PROMPTS.map(({ name, description }) => ({ name, description })),
  }));
  server.setRequestHandler(GetPromptRequestSchema, ({ params }) => {
    const prompt = PROMPTS.find(({ name }) => name === params.name);
    if (!prompt) {
      throw new McpError(ErrorCode.InvalidParams, `There is no prompt "${params.name}".`);
    }
    const { description, text } = prompt;
    return { description, messages: [{ role: "user", content: { type: "text", text } }] };
  });

  server.onclose = left.resolve;
  process.stdin.on("end", left.resolve);
  process.stdout.on("error", () => left.resolve());
  await server.connect(new StdioServerTransport());
  await left.promise;
  await server.close();
  return engagement.finish(() =>
    agent.investigate().catch((cause) => {
      const when = broken ? ` (the first call to fail was ${broken})` : "";
      const loss = "The findings made until then are lost, so this run shows none";
      throw new Error(`${causeOf(cause)}${when}. ${loss}`, { cause });
    })
  );
}
