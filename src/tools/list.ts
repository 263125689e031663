import type { z } from "zod";
import type { Context } from "./context.ts";
import { FILTER, type Filter, HostArgument, matching } from "./filter.ts";
import type { Observation, ObservationType } from "./observation.ts";
import type { Scope } from "./scope.ts";
import type { Source } from "./source.ts";
import { defineTool, type Found, type Tool, type ToolSpec } from "./tool.ts";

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
    async run({ host, ...filter }, context) {
      const scope = context.inventory.host(host);
      const observations = await gather(context, scope, type, filter);
      return { observations, summary: searched(scope.providing(type, filter.kinds)) };
    },
  });
}

/** Tells an empty list apart from having had nowhere to look. */
export function searched({ length }: Source[]): Found["summary"] {
  if (length > 0) return undefined;
  return { note: "This host has no source that could hold these, so nothing is known of them." };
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
