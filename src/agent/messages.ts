// What the clerk and the agent say to each other, inside MCP.
import { z } from "zod";
import { Coverage } from "../guard/coverage.ts";
import { Draft, KeyClass } from "../guard/finding.ts";
import { Theories } from "../guard/theory.ts";
import { Job } from "../tools/job.ts";
import { Role } from "../tools/tool.ts";
import { DEFAULT_BOUNDS } from "./bounds.ts";

const Positive = z.number().int().positive();

export const Bounds = z.strictObject({
  iterations: Positive.default(DEFAULT_BOUNDS.iterations),
  toolCalls: Positive.default(DEFAULT_BOUNDS.toolCalls),
  callSeconds: Positive.default(DEFAULT_BOUNDS.callSeconds),
  resultBytes: Positive.default(DEFAULT_BOUNDS.resultBytes),
  tokens: Positive.default(DEFAULT_BOUNDS.tokens),
});
export type Bounds = z.infer<typeof Bounds>;

/** The clerk's first message. */
export const Assignment = z.strictObject({
  job: Job,
  key: KeyClass,
  bounds: Bounds.prefault({}),
  /** `client` is an outside MCP client, or the shell. */
  driver: z.enum(["policy", "model", "client"]).default("policy"),
});
export type Assignment = z.infer<typeof Assignment>;

/**
 * An audit entry before the clerk gives it `seq`, `ts` and `prev`. A `tool` entry carries its
 * `result` as JSON text, which the clerk stores and replaces with `result_sha256`.
 */
export const Entry = z.looseObject({ event: z.string(), result: z.string().optional() });
export type Entry = z.infer<typeof Entry>;

/** The agent's last message. */
export const Conclusion = z.strictObject({
  drafts: z.array(Draft),
  coverage: z.array(Coverage),
  /** Files of no kind that we know. */
  unrecognised: z.number().int().nonnegative(),
  /** Why the work was left unfinished, apart from what coverage says: a bound, a failed tool. */
  unfinished: z.array(z.string()),
  theories: Theories.optional(),
  /** SHA-256 of the code and data that derived the findings. */
  rule_set: z.string(),
  fingerprints: z.string(),
});
export type Conclusion = z.infer<typeof Conclusion>;

/** A tool as a client, a model or the shell is shown it. */
export const ToolDefinition = z.strictObject({
  name: z.string(),
  description: z.string(),
  proves: z.string(),
  roles: z.array(z.string()),
  /** JSON Schema. */
  inputSchema: z.looseObject({ type: z.literal("object") }),
});
export type ToolDefinition = z.infer<typeof ToolDefinition>;

/** One tool call from outside the agent. */
export const OutsideCall = z.strictObject({
  tool: z.string(),
  args: z.record(z.string(), z.unknown()),
  /** The most that the caller can take in one result. */
  bytes: Positive.optional(),
});
export type OutsideCall = z.infer<typeof OutsideCall>;

export const Progress = z.tuple([z.string(), z.number(), z.number()]);

/** The agent asks the clerk for a model's next turn in one role's conversation. */
export const TurnRequest = z.strictObject({
  role: Role,
  system: z.string(),
  tools: z.array(ToolDefinition),
  /** Answers to each call of the last turn. */
  results: z.array(z.strictObject({ id: z.string(), text: z.string(), error: z.boolean() })),
  text: z.string().optional(),
});
export type TurnRequest = z.infer<typeof TurnRequest>;

export interface Turn {
  text: string;
  /** `args` is the JSON that the model wrote, which may not parse. */
  calls: { id: string; tool: string; args: string }[];
  /** The calls of a reply that was cut off or refused are not to be run. */
  stop: "done" | "cut" | "refused";
}
