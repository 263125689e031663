// Loopback servers that speak each model API, with a script in place of the model.

const WIRE = {
  openai: {
    suffix: "/v1",
    keyName: "OPENAI_API_KEY",
    read: (body) => ({
      system: body.messages[0].content,
      tools: body.tools.map((tool) => tool.function.name),
      opening: body.messages[1].content,
      results: body.messages.filter((m) => m.role === "tool").map((m) => JSON.parse(m.content)),
      turn: body.messages.filter((m) => m.role === "assistant").length,
      asked: body.messages.flatMap((m) => m.tool_calls ?? []).map((call) => call.id),
      answered: body.messages.flatMap((m) => m.tool_call_id ?? []),
    }),
    write: ({ text = null, calls, stop }) => ({
      id: "chatcmpl-1",
      object: "chat.completion",
      choices: [{
        index: 0,
        finish_reason: { cut: "length", refused: "content_filter" }[stop] ??
          (calls.length > 0 ? "tool_calls" : "stop"),
        message: {
          role: "assistant",
          content: text,
          tool_calls: calls.length === 0 ? undefined : calls.map(({ id, name, args }) => ({
            id,
            type: "function",
            function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
          })),
        },
      }],
      usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
    }),
  },
  claude: {
    suffix: "",
    keyName: "ANTHROPIC_API_KEY",
    read(body) {
      const blocks = (type) =>
        body.messages.flatMap((m) => m.content).filter((b) => b.type === type);
      return {
        system: body.system,
        tools: body.tools.map((tool) => tool.name),
        opening: body.messages[0].content[0].text,
        results: blocks("tool_result").map((block) => JSON.parse(block.content)),
        turn: body.messages.filter((m) => m.role === "assistant").length,
        asked: blocks("tool_use").map((block) => block.id),
        answered: blocks("tool_result").map((block) => block.tool_use_id),
      };
    },
    write: ({ text, calls, stop }) => ({
      id: "msg_1",
      type: "message",
      role: "assistant",
      content: [
        { type: "thinking", thinking: "Let me think.", signature: "signed" },
        ...text ? [{ type: "text", text }] : [],
        ...calls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args })),
      ],
      stop_reason: { cut: "max_tokens", refused: "refusal" }[stop] ??
        (calls.length > 0 ? "tool_use" : "end_turn"),
      usage: { input_tokens: 100, output_tokens: 10 },
    }),
  },
};

export const DRIVERS = Object.keys(WIRE);
export const API_KEY = "sk-test-0123456789-secret";

/**
 * `script` is given `{role, turn, tools, results, state}` and returns `{text, calls, stop}`, where a
 * call is `[name, args]`, or a `Response` to send as it is.
 */
export function scriptedModel(driver, script) {
  const wire = WIRE[driver];
  const requests = [];
  let ids = 0;
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const raw = await request.text();
    const seen = wire.read(JSON.parse(raw));
    const [, role] = /You (?:do|are the) (triage|disk|memory|network|verifier)/.exec(seen.system);
    const asked = { ...seen, raw, role, state: JSON.parse(seen.opening.split("\n")[1]) };
    requests.push(asked);
    // Both APIs refuse a history in which a call has no result.
    if (String(seen.asked) !== String(seen.answered)) return new Response("{}", { status: 400 });
    const reply = script(asked);
    if (reply instanceof Response) return reply;
    const calls = (reply.calls ?? []).map(([name, args = {}]) => ({ id: `c${ids++}`, name, args }));
    return Response.json(wire.write({ ...reply, calls }));
  });
  return {
    requests,
    keyName: wire.keyName,
    url: `http://127.0.0.1:${server.addr.port}${wire.suffix}`,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}
