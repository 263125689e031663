import OpenAI from "openai";
import type { Turn } from "../../agent/messages.ts";
import { type Chat, CLIENT_OPTIONS, type Endpoint, MAX_OUTPUT_TOKENS } from "./provider.ts";

const STOPS: Record<string, Turn["stop"]> = { length: "cut", content_filter: "refused" };

/** The two names that compatible servers give a model's reasoning. */
interface Thinking {
  reasoning_content?: string;
  reasoning?: string;
}

/** A conversation through Chat Completions, the API that compatible servers share. */
export function startChat({ model, apiKey, baseURL }: Endpoint): Chat {
  const client = new OpenAI({ apiKey, baseURL, ...CLIENT_OPTIONS });
  const messages: OpenAI.ChatCompletionMessageParam[] = [];
  let effort: "none" | undefined;

  /** From gpt-5.6 on, this API takes tools only with reasoning off, which older models refuse. */
  async function ask(
    request: OpenAI.ChatCompletionCreateParamsNonStreaming,
    signal: AbortSignal,
  ): Promise<OpenAI.ChatCompletion & { sent: string }> {
    const body = { ...request, reasoning_effort: effort };
    const sent = JSON.stringify(body);
    try {
      return { ...await client.chat.completions.create(body, { signal }), sent };
    } catch (error) {
      const isAboutEffort = error instanceof OpenAI.BadRequestError &&
        error.message.includes("reasoning_effort");
      if (effort || !isAboutEffort) throw error;
      effort = "none";
      return ask(request, signal);
    }
  }

  return async ({ system, tools, results, text }, signal) => {
    if (messages.length === 0) messages.push({ role: "system", content: system });
    for (const { id, text } of results) {
      messages.push({ role: "tool", tool_call_id: id, content: text });
    }
    if (text) messages.push({ role: "user", content: text });
    const body: OpenAI.ChatCompletionCreateParamsNonStreaming = {
      model,
      messages,
      max_completion_tokens: MAX_OUTPUT_TOKENS,
      tools: tools.map(({ name, description, inputSchema }) => ({
        type: "function",
        function: { name, description, parameters: inputSchema },
      })),
    };
    const { choices, usage, sent } = await ask(body, signal);
    if (!choices?.[0]?.message) throw new Error("the server's reply holds no message");
    const [{ message, finish_reason }] = choices;

    const made = (message.tool_calls ?? []).filter((call) => call.type !== "custom");
    const calls = made.map((call, index) => {
      // Some servers give the arguments already parsed, or no id.
      const args: unknown = call.function?.arguments ?? "";
      return {
        id: call.id || `call_${messages.length}_${index}`,
        tool: String(call.function?.name),
        args: typeof args === "string" ? args : JSON.stringify(args),
      };
    });
    const said = message.content ?? message.refusal ?? "";
    const { reasoning_content, reasoning } = message as Thinking;
    // Servers that add reasoning to a message, or a signature to a call, need it back.
    messages.push({
      role: "assistant",
      content: said,
      ...reasoning_content && { reasoning_content },
      tool_calls: calls.length === 0 ? undefined : calls.map(({ id, tool, args }, index) => ({
        ...made[index],
        id,
        type: "function",
        function: { name: tool, arguments: parseable(args) },
      })),
    });
    return {
      text: said,
      thinking: reasoning_content ?? reasoning ?? "",
      calls,
      stop: message.refusal ? "refused" : STOPS[finish_reason] ?? "done",
      tokens: { input: usage?.prompt_tokens ?? 0, output: usage?.completion_tokens ?? 0 },
      sent,
    };
  };
}

/** Servers that render a chat template refuse a history with arguments that do not parse. */
function parseable(json: string): string {
  try {
    JSON.parse(json);
    return json;
  } catch {
    return "{}";
  }
}
