import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { PROJECT } from "../../src/clerk/paths.ts";

/** The official client, on the real command's stdio. `errors` collects what was not protocol. */
export async function connect(args, command = Deno.execPath()) {
  const own = args[0] === "mcp" ? ["run", "-A", join(PROJECT, "src", "cli", "main.ts")] : [];
  const env = { ...Deno.env.toObject(), INIT_CWD: "" };
  const transport = new StdioClientTransport({
    command,
    args: [...own, ...args],
    env,
    stderr: "ignore",
  });
  const client = new Client({ name: "test", version: "1" });
  const errors = [];
  client.onerror = (error) => errors.push(error);
  const closed = new Promise((resolve) => client.onclose = resolve);
  await client.connect(transport);
  // Once it has the list, the client checks every reply against the tool's output schema.
  const { tools } = await client.listTools();
  return {
    client,
    tools,
    errors,
    closed,
    pid: transport.pid,
    call: async (name, args = {}, options) =>
      (await client.callTool({ name, arguments: args }, undefined, options)).structuredContent,
    [Symbol.asyncDispose]: () => client.close(),
  };
}
