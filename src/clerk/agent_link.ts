import { Readable, Writable } from "node:stream";
import type { ReadableStream } from "node:stream/web";
// @ts-types="@modelcontextprotocol/sdk/server/stdio"
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import { openChannel, Peer } from "../agent/channel.ts";
import {
  type Assignment,
  Conclusion,
  Entry,
  type OutsideCall,
  Progress,
  ToolDefinition,
  type Turn,
  TurnRequest,
} from "../agent/messages.ts";
import { Coverage } from "../guard/coverage.ts";
import type { Citation } from "../tools/observation.ts";
import { ToolResult } from "../tools/result.ts";
import type { TimelineRequest } from "../tools/timeline/layouts.ts";

/** What the clerk does for the agent. */
export interface Services {
  /** Appends to the audit log, and gives the entry's `seq`. */
  record(entry: Entry): number;
  progress?(text: string, done: number, total: number): void;
  turn?(request: TurnRequest): Promise<Turn>;
}

/** The clerk's end of the connection. It trusts the shape of nothing that the agent sends. */
export interface AgentLink {
  discover(): Promise<void>;
  /** Runs the loop to its end. */
  investigate(): Promise<Conclusion>;
  /** Makes `investigate` return early, with the findings as they stand. */
  stop(): Promise<void>;
  conclude(): Promise<Conclusion>;
  tools(): Promise<ToolDefinition[]>;
  call(
    tool: string,
    args: OutsideCall["args"],
    limits?: { bytes?: number; signal?: AbortSignal },
  ): Promise<{ seq: number; result: ToolResult }>;
  /** The cited bytes in hex, as leaves hold them; `null` where they cannot be read. */
  quote(citations: Citation[]): Promise<(string | null)[]>;
  /** Writes the timeline into scratch, and says what it covers. */
  timeline(request: TimelineRequest): Promise<Coverage[]>;
  close(): Promise<void>;
}

const Called = z.object({ seq: z.number(), result: ToolResult });
/** How long past the bound on a call the agent has to report it, before it counts as hung. */
const GRACE_SECONDS = 60;

/** Connects to an agent whose stdin and stdout are piped, and hands it its assignment. */
export async function connectAgent(
  child: Pick<Deno.ChildProcess, "stdin" | "stdout">,
  assignment: Assignment,
  services: Services,
): Promise<AgentLink> {
  const peer = new Peer();
  const input = Readable.fromWeb(child.stdout as unknown as ReadableStream);
  const output = Writable.fromWeb(child.stdin);
  let ending = "the agent stopped unexpectedly";
  let open = true;
  let waiting = 0;
  let watchdog: ReturnType<typeof setTimeout> | undefined;
  const hangUp = (): Promise<void> => peer.close();
  peer.onclose = () => open = false;
  input.on("close", hangUp);
  output.on("error", hangUp);

  // A parser stuck in a loop cannot notice its own deadline.
  function watch(): void {
    clearTimeout(watchdog);
    if (waiting === 0) return;
    const seconds = assignment.bounds.callSeconds + GRACE_SECONDS;
    watchdog = setTimeout(() => {
      ending = `the agent was silent for ${seconds} s`;
      hangUp();
    }, seconds * 1000);
  }

  const channel = openChannel(peer, {
    record(entries: unknown): number {
      watch();
      return z.array(Entry).parse(entries).map((entry) => services.record(entry))[0] ?? 0;
    },
    turn: (value: unknown): unknown => services.turn?.(TurnRequest.parse(value)),
    progress: (value: unknown): void => services.progress?.(...Progress.parse(value)),
  });

  async function awaiting<T>(reply: Promise<T>): Promise<T> {
    waiting++;
    watch();
    try {
      return await reply;
    } catch (error) {
      if (!open) throw new Error(ending, { cause: error });
      throw error;
    } finally {
      waiting--;
      watch();
    }
  }
  const ask = (method: string, value?: unknown, signal?: AbortSignal): Promise<unknown> =>
    awaiting(channel.ask(method, value, signal));

  // The SDK's client transport would start the process itself, with more permissions than we give.
  await peer.connect(new StdioServerTransport(input, output));
  await ask("assign", assignment);
  return {
    discover: async () => void await ask("discover"),
    investigate: async () => Conclusion.parse(await ask("investigate")),
    stop: async () => void await ask("stop"),
    conclude: async () => Conclusion.parse(await ask("conclude")),
    tools: async () => z.array(ToolDefinition).parse(await ask("tools")),
    async call(tool, args, { bytes, signal } = {}) {
      const { seq, result } = Called.parse(await ask("call", { tool, args, bytes }, signal));
      return { seq, result: result as unknown as ToolResult };
    },
    quote: async (citations) => z.array(z.string().nullable()).parse(await ask("quote", citations)),
    timeline: async (request) => z.array(Coverage).parse(await ask("timeline", request)),
    async close(): Promise<void> {
      await hangUp();
      output.end();
      input.resume();
    },
  };
}
