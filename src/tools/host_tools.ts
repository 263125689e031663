import type { FileTable } from "../formats/ntfs/file_table.ts";
import type { Context } from "./context.ts";
import { FILTER, HostArgument } from "./filter.ts";
import * as observed from "./host_observations.ts";
import { defineListTool, gather, type ListTool, searched } from "./list.ts";
import type { Observation, Rows } from "./observation.ts";
import type { Source } from "./source.ts";
import { defineTool, type Tool } from "./tool.ts";

export const findFiles: Tool<{ host?: string; names?: string[] }> = defineTool({
  name: "find_files",
  description: "Finds files on every volume of a host, deleted ones too. `names` is the quickest.",
  proves: "The file system held the file. Its $SI times can be set by any program.",
  roles: ["disk"],
  input: { host: HostArgument, names: FILTER.names, contains: FILTER.contains },
  async run({ host, ...filter }, context) {
    const scope = context.inventory.host(host);
    const sources = scope.providing(observed.file) as Source<FileTable>[];
    const observations = filter.names || filter.contains
      ? await gather(context, scope, observed.file, filter)
      : await everyFile(context, sources);
    return { observations, summary: searched(sources) };
  },
});

/** A volume has millions, so only those of the page are made. */
async function everyFile(
  context: Context,
  sources: Source<FileTable>[],
): Promise<Rows<Observation>> {
  const { observeFile } = await import("./ntfs/files.ts");
  const volumes: { table: FileTable; source: Source; first: number }[] = [];
  let length = 0;
  for (const source of sources) {
    const table = await context.load(source);
    if (!table) continue;
    volumes.push({ table, source, first: length });
    length += table.links.count;
  }
  return {
    length,
    at(index: number): Observation {
      const files = volumes.findLast(({ first }) => first <= index)!;
      const link = index - files.first;
      return observeFile(files, files.table.links.row[link], link);
    },
  };
}

export const listExecutions: ListTool = defineListTool(observed.execution, {
  name: "list_executions",
  description: "Lists programs that ran, from prefetch, BAM, UserAssist and process events.",
  proves: "A program at that path started. It does not show what the file then held.",
  roles: ["disk", "memory"],
});

export const listPresence: ListTool = defineListTool(observed.presence, {
  name: "list_presence",
  description: "Lists files noted by Shimcache, Amcache and shortcuts, with the times they saw.",
  proves: "The file existed with those times. It does not show that the file ran.",
  roles: ["disk"],
});

export const listAutoruns: ListTool = defineListTool(observed.autorun, {
  name: "list_autoruns",
  description: "Lists Run keys, services and scheduled tasks.",
  proves: "A command was set to start. A key's time is that of its last write, to any value.",
  roles: ["disk", "memory"],
});

export const listLogons: ListTool = defineListTool(observed.logon, {
  name: "list_logons",
  description: "Lists logons and failed attempts.",
  proves: "An account was used. It does not show who used it.",
  roles: ["disk", "network"],
});

export const listFileAccess: ListTool = defineListTool(observed.fileAccess, {
  name: "list_file_access",
  description: "Lists files that a user opened, from shortcuts and jump lists, with their medium.",
  proves: "The file was opened through the shell. It does not show that it was copied.",
  roles: ["disk"],
});

export const listTimeChanges: ListTool = defineListTool(observed.timeChange, {
  name: "list_time_changes",
  description: "Lists file times that Sysmon saw being set.",
  proves: "A program set the time. Browsers, archivers and installers do so all day.",
  roles: ["disk"],
});

export const listConnections: ListTool = defineListTool(observed.connection, {
  name: "list_connections",
  description: "Lists network connections, from captures, memory and events.",
  proves: "The connection existed. It does not show what it carried.",
  roles: ["network", "memory"],
});
