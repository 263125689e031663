import type { z } from "zod";
import type { Context } from "./context.ts";
import { FILTER, type Filter, HostArgument, matching } from "./filter.ts";
import type { Observation, ObservationType } from "./observation.ts";
import type { Scope } from "./scope.ts";
import { defineTool, type Tool, type ToolSpec } from "./tool.ts";

const LISTING = { host: HostArgument, ...FILTER };
export type ListTool = Tool<z.input<z.ZodObject<typeof LISTING>>>;

/** A tool that lists one type of observation from every source of a host that has it. */
export function defineListTool(
  type: ObservationType<unknown>,
  spec: Omit<ToolSpec<typeof LISTING>, "input" | "run">,
): ListTool {
  return defineTool({
    ...spec,
    input: LISTING,
    run: async ({ host, ...filter }, context) => ({
      observations: await gather(context, context.inventory.host(host), type, filter),
    }),
  });
}

/** The observations of one type in a scope, from native files and exports alike. */
export async function gather<F>(
  context: Context,
  scope: Scope,
  type: ObservationType<F>,
  filter: Filter = {},
): Promise<(Observation & F)[]> {
  const keep = matching(filter);
  const found: (Observation & F)[] = [];
  for (const source of scope.providing(type, filter.kinds)) {
    const value = await context.load(source);
    if (value === undefined) continue;
    for (const row of await source.kind.observe?.(value, source, type, filter) ?? []) {
      if (type.is(row) && keep(row)) found.push(row);
    }
  }
  return found;
}
