import { z } from "zod";
import { BlockedError, defineTool, type Role, type Tool } from "../tools/tool.ts";
import { evidenceTools } from "../tools/tools.ts";
import { caseTools, POLLING } from "./case_tools.ts";
import type { Execution, Request } from "./dispatcher.ts";
import type { Investigation } from "./investigation.ts";
import type { OutsideCall, ToolDefinition } from "./messages.ts";
import { notebookTools } from "./notebook_tools.ts";
import { isShown } from "./roles.ts";

/** The tools as a model or an outside client sees them: by name, and with JSON Schema. */
export class Toolbox {
  readonly #tools: Map<string, Tool>;

  constructor(readonly investigation: Investigation) {
    const all = [...caseTools(investigation), ...notebookTools(investigation), ...evidenceTools];
    this.#tools = new Map(all.map((tool) => [tool.name, tool]));
  }

  get definitions(): ToolDefinition[] {
    return [...this.#tools.values()].map(definitionOf);
  }

  definitionsFor(role: Role): ToolDefinition[] {
    return [...this.#tools.values()].filter((tool) => isShown(tool, role)).map(definitionOf);
  }

  async call(
    { tool: name, args, bytes }: OutsideCall,
    role: Request["role"],
    signal?: AbortSignal,
  ): Promise<Execution> {
    if (!POLLING.includes(name)) await this.investigation.open();
    const tool = this.#tools.get(name);
    const request = { tool: tool && isShown(tool, role) ? tool : unknownTool(name), args, role };
    const terms = { bytes, signal, outside: true, steering: !evidenceTools.includes(request.tool) };
    return (await this.investigation.dispatcher.dispatch([request], terms))[0];
  }
}

function definitionOf({ name, description, proves, roles, schema }: Tool): ToolDefinition {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(schema(), { io: "input", override });
  return { name, description, proves, roles, inputSchema: { ...inputSchema, type: "object" } };
}

/** Schemas are sent with every turn, so they lose what tells a model nothing. */
function override({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.format) delete jsonSchema.pattern;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
}

/** Stands in for a name that is not on the list, so that the attempt is recorded like any call. */
function unknownTool(name: string): Tool {
  const refuse = (): never => {
    throw new BlockedError(`There is no tool "${name}".`);
  };
  const tool = defineTool({ name, description: "", proves: "", roles: [], input: {}, run: refuse });
  return { ...tool, schema: refuse };
}
