import { z } from "zod";
import type { Context } from "./context.ts";
import type { Observation, Rows } from "./observation.ts";

export const Analyst = z.enum(["disk", "memory", "network"]);
export type Analyst = z.infer<typeof Analyst>;

export const Role = z.enum(["triage", ...Analyst.options, "verifier"]);
export type Role = z.infer<typeof Role>;

/** What a tool found. `invoke` pages the observations. */
export interface Found {
  observations: Rows<Observation>;
  /** Small facts about the whole, such as a journal's span. Plain JSON. */
  summary?: Record<string, unknown>;
}

export interface ToolSpec<S extends z.ZodRawShape> {
  name: string;
  description: string;
  /** What its artifact proves, and what it does not. */
  proves: string;
  /** The roles that are shown it. The verifier is shown every tool. */
  roles: Role[];
  /** `offset` and `limit` are taken: they page every tool. */
  input: S;
  /** The allowlisted binaries that it may start. */
  binaries?: string[];
  run(args: z.output<z.ZodObject<S>>, context: Context): Found | Promise<Found>;
}

export interface Tool<A = never> extends Omit<ToolSpec<z.ZodRawShape>, "input" | "run"> {
  /** Its own arguments and the paging ones. */
  schema(): z.ZodObject;
  run(args: Record<string, unknown>, context: Context): Found | Promise<Found>;
  /** A call for a rule to ask for. */
  call(args: A): Call;
}

export interface Call {
  tool: Tool;
  args: Record<string, unknown>;
}

/** The arguments of a call are wrong. The message tells the caller what would be right. */
export class ArgumentError extends Error {
  override name = "ArgumentError";
}

/** A call reached outside the evidence or the allowlist. It is logged as `blocked`. */
export class BlockedError extends Error {
  override name = "BlockedError";
}

const PAGING = {
  offset: z.number().int().nonnegative().optional().describe("Rows to skip: the last `next`."),
  limit: z.number().int().positive().optional().describe("The most rows to return."),
};

/** The MCP tool, the model's tool definition and the shell command all derive from this. */
export function defineTool<S extends z.ZodRawShape>(
  spec: ToolSpec<S>,
): Tool<z.input<z.ZodObject<S>>> {
  const { input, run, ...described } = spec;
  let schema: z.ZodObject | undefined;
  const tool: Tool<z.input<z.ZodObject<S>>> = {
    ...described,
    schema: () => schema ??= z.strictObject({ ...input, ...PAGING }),
    run: (args, context) => run(args as z.output<z.ZodObject<S>>, context),
    call: (args) => ({ tool, args: args as Record<string, unknown> }),
  };
  return tool;
}
