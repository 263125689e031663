import { z } from "zod";
import { baseName } from "../../formats/text.ts";
import { PLUGINS } from "../../formats/volatility/plugins.ts";
import { comparablePath } from "../../formats/windows_path.ts";
import { FILTER, HostArgument, matching, SourceArgument } from "../filter.ts";
import { file } from "../host_observations.ts";
import { defineListTool, gather, type ListTool } from "../list.ts";
import { ArgumentError, defineTool, type Tool } from "../tool.ts";
import { memoryImage, savedOutput } from "./kinds.ts";
import { loadedModule, pluginRow, process, region, shellCommand } from "./observations.ts";

const memoryAnalyze: Tool = defineTool({
  name: "memory_analyze",
  description: "Runs Volatility 3 offline on a memory image, once, and gives its plugins' rows. " +
    "It reads saved output too.",
  proves: "Volatility read this from memory. A plugin that is missing from the summary, or is in " +
    "`gaps`, shows nothing.",
  roles: ["memory"],
  binaries: ["vol", "kill"],
  input: {
    source: SourceArgument,
    plugins: z.array(z.enum(PLUGINS.map(({ name }) => name))).optional()
      .describe("Only the rows of these plugins."),
    contains: FILTER.contains,
  },
  async run({ source: id, plugins, contains }, context) {
    const { inventory } = context;
    const source = inventory.sources.get(inventory.file(id).id);
    const host = source && inventory.host(source.host);
    const memory = host && [...host.of(memoryImage), ...host.of(savedOutput)]
      .find((other) => other === source);
    if (!memory) throw new ArgumentError(`${id} is not a memory image or Volatility's output.`);
    const outputs = (await context.load(memory))?.outputs ?? [];
    const rows = outputs.filter(({ plugin }) => plugins?.includes(plugin.name) ?? true)
      .flatMap(({ source, plugin, rows }) =>
        rows.map(({ place, ...cells }) =>
          pluginRow.make("memory", [{ source, ...place }], { plugin: plugin.name, cells })
        )
      );
    const counts = outputs.map(({ plugin, rows }) => [plugin.name, rows.length]);
    return {
      observations: rows.filter(matching({ contains })),
      summary: { rows: Object.fromEntries(counts) },
    };
  },
});

export const memoryProcesses: ListTool = defineListTool(process, {
  name: "memory_processes",
  description: "Lists the processes in memory, exited ones too, with parents and command lines.",
  proves: "The kernel held the process. A process can rewrite its command line, and a parent can " +
    "be named falsely.",
  roles: ["memory"],
});

export const memoryRegions: ListTool = defineListTool(region, {
  name: "memory_regions",
  description: "Lists the executable regions that malfind reports, with their first bytes.",
  proves: "The process had executable memory that no file backs. Every JIT compiler makes such.",
  roles: ["memory"],
});

export const memoryModules: ListTool = defineListTool(loadedModule, {
  name: "memory_modules",
  description: "Lists the libraries that each process's loader knows of.",
  proves: "The loader listed the module. Code that was loaded by hand is not here.",
  roles: ["memory"],
});

export const memoryShellHistory: ListTool = defineListTool(shellCommand, {
  name: "memory_shell_history",
  description: "Lists the commands in the history of each running bash.",
  proves: "The line was entered, perhaps in an earlier session. It does not show that it worked.",
  roles: ["memory"],
});

const memoryProcessFiles: Tool = defineTool({
  name: "memory_process_files",
  description: "Gives the file on disk at each process's path, with the pids that run from it.",
  proves: "A volume has a file at that path. One that is newer than its process is not what ran.",
  roles: ["memory"],
  input: { host: HostArgument },
  async run({ host }, context) {
    const scope = context.inventory.host(host);
    const located = (await gather(context, scope, process))
      .filter(({ path }) => path.includes("\\"));
    const byPath = Map.groupBy(located, ({ path }) => comparablePath(path));
    const files = await gather(context, scope, file, { names: [...byPath.keys()].map(baseName) });
    const observations = files.flatMap((found) => {
      const pids = byPath.get(comparablePath(found.path))?.map(({ pid }) => pid);
      return pids ? { ...found, pids } : [];
    });
    const onDisk = new Set(observations.map(({ path }) => comparablePath(path)));
    const without_file = [...byPath.keys()].filter((path) => !onDisk.has(path));
    const hasDisk = scope.providing(file).length > 0;
    return { observations, summary: hasDisk ? { without_file } : { disk: "not in the evidence" } };
  },
});

export const tools: Tool[] = [
  memoryAnalyze,
  memoryProcesses,
  memoryRegions,
  memoryModules,
  memoryShellHistory,
  memoryProcessFiles,
];
