import type { Turn, TurnRequest } from "../../agent/messages.ts";

export interface Endpoint {
  model: string;
  apiKey: string;
  baseURL?: string;
}

/** A turn, with what the audit log keeps of it. */
interface Reply extends Turn {
  /** The model's reasoning, where the API gives it apart from the text. */
  thinking: string;
  tokens: { input: number; output: number };
  /** The body of the request. */
  sent: string;
}

/** One role's conversation, which keeps its own history in the API's own form. */
export type Chat = (request: TurnRequest, signal: AbortSignal) => Promise<Reply>;

/** Both SDKs retry a lost connection, 408, 409, 429 and 5xx, and honour `Retry-After`. */
export const CLIENT_OPTIONS = { maxRetries: 3, timeout: 10 * 60 * 1000, logLevel: "off" } as const;

export const MAX_OUTPUT_TOKENS = 8192;
