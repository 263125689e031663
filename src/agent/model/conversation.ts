import type { Role } from "../../tools/tool.ts";
import type { ToolDefinition, Turn, TurnRequest } from "../messages.ts";
import { promptFor } from "../playbook.ts";
import { fit } from "../reply.ts";
import type { Toolbox } from "../toolbox.ts";

/** Gets a model's next turn from the clerk. It throws once the model is not to be had. */
export type AskModel = (request: TurnRequest) => Promise<Turn>;

/** Every result is sent again with each later turn, so they are kept small. */
const REPLY_BYTES = 8000;
const MAX_CALLS_A_TURN = 16;
/** Turns running that bring no new call, before the role is taken to be going in circles. */
const MAX_IDLE_TURNS = 3;

/** One role's own context with the model. */
export class Conversation {
  /** Why it ended. Unset while it goes on. */
  ended?: string;
  /** The last thing that the model said. */
  summary = "";
  readonly #tools: ToolDefinition[];
  #input: Pick<TurnRequest, "results" | "text">;
  readonly #made = new Set<string>();
  #idle = 0;

  constructor(readonly role: Role, opening: string, readonly toolbox: Toolbox) {
    this.#tools = toolbox.definitionsFor(role);
    this.#input = { results: [], text: opening };
  }

  next(ask: AskModel): Promise<Turn> {
    const { role } = this;
    return ask({ role, system: promptFor(role), tools: this.#tools, ...this.#input });
  }

  /** Carries out a turn's calls, in the order given, and keeps their replies for the next. */
  async act({ text, calls, stop }: Turn): Promise<void> {
    this.summary = text || this.summary;
    if (stop === "refused") return void (this.ended = "the model refused");
    if (stop === "done" && calls.length === 0) return void (this.ended = "the model had finished");

    const known = this.#made.size;
    const results: TurnRequest["results"] = [];
    for (const [index, call] of calls.entries()) {
      const reply = stop === "cut"
        ? { error: "Not run: your reply was cut off." }
        : index >= MAX_CALLS_A_TURN
        ? { error: `Not run: make at most ${MAX_CALLS_A_TURN} calls in a turn.` }
        : await this.#call(call.tool, call.args);
      const text = JSON.stringify(fit(reply, REPLY_BYTES + 1000));
      results.push({ id: call.id, text, error: reply.error !== undefined });
    }
    this.#input = { results, text: stop === "cut" ? "You were cut off. Be briefer." : undefined };
    this.#idle = this.#made.size > known ? 0 : this.#idle + 1;
    if (this.#idle >= MAX_IDLE_TURNS) {
      this.ended = `the model made no new call in ${MAX_IDLE_TURNS} turns`;
      this.#block({ reason: this.ended });
    }
  }

  async #call(tool: string, json: string): Promise<{ error?: string }> {
    const args = parseObject(json);
    if (!args) {
      const error = "The arguments are not a JSON object.";
      this.#block({ tool, reason: error });
      return { error };
    }
    const { investigation } = this.toolbox;
    const before = investigation.advances;
    const { seq, result } = await this.toolbox.call({ tool, args, bytes: REPLY_BYTES }, this.role);
    // The same call is a new one when it moves a task on.
    this.#made.add(JSON.stringify([tool, args, investigation.advances > before && seq]));
    const proves = this.#tools.find(({ name }) => name === tool)?.proves;
    return Object.assign({ seq, proves }, result);
  }

  #block(fields: Record<string, string>): void {
    this.toolbox.investigation.dispatcher.log({ event: "blocked", role: this.role, ...fields });
  }
}

function parseObject(json: string): Record<string, unknown> | undefined {
  try {
    // Some servers send nothing at all for a tool that takes no arguments.
    const value = JSON.parse(json.trim() || "{}");
    return value?.constructor === Object ? value : undefined;
  } catch {
    return undefined;
  }
}
