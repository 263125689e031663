import Anthropic from "@anthropic-ai/sdk";
import type { Turn } from "../../agent/messages.ts";
import { type Chat, CLIENT_OPTIONS, type Endpoint, MAX_OUTPUT_TOKENS } from "./provider.ts";

const STOPS: Partial<Record<Anthropic.StopReason, Turn["stop"]>> = {
  max_tokens: "cut",
  model_context_window_exceeded: "cut",
  schema_enforcement_failed: "cut",
  pause_turn: "cut",
  refusal: "refused",
};

/** A conversation through the Messages API. */
export function startChat({ model, apiKey, baseURL }: Endpoint): Chat {
  const client = new Anthropic({ apiKey, authToken: null, baseURL, ...CLIENT_OPTIONS });
  const messages: Anthropic.MessageParam[] = [];

  return async ({ system, tools, results, text }, signal) => {
    // The API wants every result of a turn in one message, and before any text.
    const input: Anthropic.ContentBlockParam[] = results.map(({ id, text, error }) => ({
      type: "tool_result",
      tool_use_id: id,
      content: text,
      is_error: error,
    }));
    if (text) input.push({ type: "text", text });
    messages.push({ role: "user", content: input });
    const body: Anthropic.MessageCreateParamsNonStreaming = {
      model,
      system,
      messages,
      max_tokens: MAX_OUTPUT_TOKENS,
      cache_control: { type: "ephemeral" },
      tools: tools.map(({ name, description, inputSchema }) => ({
        name,
        description,
        input_schema: inputSchema,
      })),
    };
    const sent = JSON.stringify(body);
    const { content, stop_reason, usage } = await client.messages.create(body, { signal });
    if (!Array.isArray(content)) throw new Error("the server's reply holds no message");
    // Thinking blocks must go back exactly as they came. Blank text and empty messages may not.
    const kept = content.filter((block) => block.type !== "text" || block.text.trim());
    // Nor may a message end in thinking, as one that was cut off can.
    while (kept.at(-1)?.type.endsWith("thinking")) kept.pop();
    if (kept.length > 0) messages.push({ role: "assistant", content: kept });

    const cached = (usage.cache_creation_input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0);
    return {
      text: content.flatMap((block) => block.type === "text" ? block.text : []).join("\n"),
      thinking: content.flatMap((block) => block.type === "thinking" ? block.thinking : []).join(
        "\n",
      ),
      calls: content.filter((block) => block.type === "tool_use")
        .map(({ id, name, input }) => ({ id, tool: name, args: JSON.stringify(input ?? {}) })),
      stop: (stop_reason && STOPS[stop_reason]) ?? "done",
      tokens: { input: usage.input_tokens + cached, output: usage.output_tokens },
      sent,
    };
  };
}
