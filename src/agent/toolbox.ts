import { z } from "zod";
import { BlockedError, defineTool, type Tool } from "../tools/tool.ts";
import { evidenceTools } from "../tools/tools.ts";
import type { Execution, Request } from "./dispatcher.ts";
import type { Investigation } from "./investigation.ts";
import type { OutsideCall, ToolDefinition } from "./messages.ts";

/** The tools as a model or an outside client sees them: by name, and with JSON Schema. */
export class Toolbox {
  readonly #tools: Map<string, Tool>;

  constructor(readonly investigation: Investigation) {
    this.#tools = new Map(evidenceTools.map((tool) => [tool.name, tool]));
  }

  get definitions(): ToolDefinition[] {
    return [...this.#tools.values()].map(definitionOf);
  }

  async call(
    { tool: name, args, bytes }: OutsideCall,
    role: Request["role"],
    signal?: AbortSignal,
  ): Promise<Execution> {
    await this.investigation.open();
    const request = { tool: this.#tools.get(name) ?? unknownTool(name), args, role };
    const limits = bytes ? { bytes, signal } : { signal };
    return (await this.investigation.dispatcher.dispatch([request], limits))[0];
  }
}

export function definitionOf({ name, description, proves, roles, schema }: Tool): ToolDefinition {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(schema(), { io: "input" });
  return { name, description, proves, roles, inputSchema: { ...inputSchema, type: "object" } };
}

/** Stands in for a name that is not on the list, so that the attempt is recorded like any call. */
function unknownTool(name: string): Tool {
  const refuse = (): never => {
    throw new BlockedError(`There is no tool "${name}".`);
  };
  const tool = defineTool({ name, description: "", proves: "", roles: [], input: {}, run: refuse });
  return { ...tool, schema: refuse };
}
