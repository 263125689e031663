import { z } from "zod";
import { HostArgument } from "../filter.ts";
import { defineTool, type Tool } from "../tool.ts";

export const traceFiles: Tool<{ host?: string }> = defineTool({
  name: "trace_files",
  description: "Lists, for the files outside Windows and Program Files that ran or were noted, " +
    "their first and last runs, what noted them and their records. Disguised programs are added, " +
    "and those that are younger than their first run.",
  proves: "What each artifact says of a path. Several files may have held that path in turn.",
  roles: ["disk"],
  input: { host: HostArgument },
  run: async ({ host }, context) => ({
    observations: await (await import("./trace.ts")).traceOf(context, context.inventory.host(host)),
  }),
});

export const findRemains: Tool<{ host?: string; names: string[] }> = defineTool({
  name: "find_remains",
  description:
    "Gives the $MFT records and journaled deletions of programs and their prefetch files.",
  proves: "That a file is there, or was deleted and when. Not what deleted it.",
  roles: ["disk"],
  input: { host: HostArgument, names: z.array(z.string()).describe("Program names, in any case.") },
  run: async ({ host, names }, context) => ({
    observations: await (await import("./removals.ts"))
      .remainsOf(context, context.inventory.host(host), names),
  }),
});

export const tools: Tool[] = [traceFiles, findRemains];
