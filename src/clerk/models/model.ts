import { parseEnv } from "node:util";
import { Bounds, type Entry, type Turn, type TurnRequest } from "../../agent/messages.ts";
import { sha256 } from "../../crypto/digest.ts";
import { attempt } from "../../custody/files.ts";
import type { Chat, Endpoint } from "./provider.ts";

const PROVIDERS = {
  openai: { prefix: "OPENAI", model: "gpt-5.5", load: () => import("./openai.ts") },
  claude: { prefix: "ANTHROPIC", model: "claude-sonnet-5-6", load: () => import("./claude.ts") },
};

/** With its retries. One SDK waits for as long as `Retry-After` says, even for days. */
const TURN_SECONDS = 20 * 60;

export interface ModelChoice {
  driver: keyof typeof PROVIDERS;
  model?: string;
  baseUrl?: string;
  /** A real path, which the caller has checked is not in the evidence. */
  envFile?: string;
  bounds?: Partial<Bounds>;
}

/** What a model said. It is its own opinion, and is shown apart from the findings. */
export interface Commentary {
  role: string;
  text: string;
}

/** The clerk's side of a model: it holds the API key, and records every turn. */
export class Model {
  /** Why the policy took over, if it did. */
  notice?: string;
  readonly endpoint: Omit<Endpoint, "apiKey">;
  readonly #apiKey?: string;
  readonly #chats = new Map<string, Chat>();
  readonly #said = new Map<string, string>();
  readonly #stop = new AbortController();
  #tokens = 0;

  constructor(readonly choice: ModelChoice) {
    const { prefix, model } = PROVIDERS[choice.driver];
    const file = choice.envFile ? readEnvFile(choice.envFile) : {};
    const setting = (name: string): string | undefined =>
      (file[`${prefix}_${name}`] || Deno.env.get(`${prefix}_${name}`))?.trim() || undefined;
    this.endpoint = {
      model: choice.model ?? model,
      baseURL: choice.baseUrl ?? setting("BASE_URL"),
    };
    this.#apiKey = setting("API_KEY");
    // A server of one's own often needs no key.
    const keyless = choice.driver === "openai" && this.endpoint.baseURL !== undefined;
    if (!this.#apiKey && !keyless) this.#giveUp(`${prefix}_API_KEY is not set`);
  }

  /** Each role's last words. */
  get commentary(): Commentary[] {
    return [...this.#said].map(([role, text]) => ({ role, text }));
  }

  /** Ends any request under way. */
  stop(): void {
    this.#stop.abort();
  }

  async turn(request: TurnRequest, record: (entry: Entry) => void): Promise<Turn> {
    const { tokens: maxTokens, callSeconds } = Bounds.parse(this.choice.bounds ?? {});
    if (this.#tokens >= maxTokens) {
      this.#giveUp(`the bound of ${maxTokens} tokens was hit`);
    }
    if (this.notice) throw new Error(this.notice);
    const { role } = request;
    // An agent that waits past the bound on a call is taken for hung, and its findings are lost.
    const seconds = Math.min(TURN_SECONDS, callSeconds);
    const late = AbortSignal.timeout(seconds * 1000);
    try {
      const { startChat } = await PROVIDERS[this.choice.driver].load();
      const endpoint = { ...this.endpoint, apiKey: this.#apiKey ?? "none" };
      const chat = this.#chats.getOrInsertComputed(role, () => startChat(endpoint));
      const { sent, ...reply } = await chat(request, AbortSignal.any([this.#stop.signal, late]));
      const { tokens, thinking, ...turn } = JSON.parse(
        this.#redact(JSON.stringify(reply)),
      ) as typeof reply;
      // A server that reports no usage must still meet the bound.
      this.#tokens += tokens.input + tokens.output || Math.ceil(sent.length / 4);
      if (turn.text) this.#said.set(role, turn.text);
      record({
        event: "reasoning",
        role,
        driver: this.choice.driver,
        model: this.endpoint.model,
        text: turn.text,
        thinking: thinking || undefined,
        calls: turn.calls.map(({ tool }) => tool),
        stop: turn.stop,
        tokens,
        sent_sha256: sha256(sent),
      });
      return turn;
    } catch (error) {
      if (late.aborted) this.#giveUp(`the endpoint gave no reply in ${seconds} s`);
      this.#giveUp(`the endpoint failed (${this.#redact((error as Error).message).slice(0, 300)})`);
      this.stop();
      throw new Error(this.notice);
    }
  }

  #giveUp(cause: string): void {
    this.notice ??= `The policy took over from ${this.choice.driver}: ${cause}.`;
  }

  /** Servers quote a key that they refuse. */
  #redact(text: string): string {
    // Local servers are given placeholders such as "x", which are no secret and match anywhere.
    const secret = this.#apiKey && this.#apiKey.length >= 8;
    return secret ? text.replaceAll(this.#apiKey!, "[API key]") : text;
  }
}

function readEnvFile(path: string): Partial<Record<string, string>> {
  return parseEnv(new TextDecoder().decode(attempt(`read ${path}`, () => Deno.readFileSync(path))));
}
