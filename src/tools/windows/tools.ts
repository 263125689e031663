import { z } from "zod";
import { FILTER, HostArgument, SourceArgument } from "../filter.ts";
import { autorun, execution, presence } from "../host_observations.ts";
import { defineListTool, gather, type ListTool, searched } from "../list.ts";
import type { Observation, ObservationType } from "../observation.ts";
import type { Source } from "../source.ts";
import { ArgumentError, defineTool, type Tool } from "../tool.ts";
import type { Artifacts } from "./artifacts.ts";
import { hive } from "./kinds.ts";
import { hostFact, prefetchFile, seededLaunch, shortcut, usbDevice } from "./observations.ts";

const { kinds: _kinds, ...NARROWING } = FILTER;

/** A list of the shared observations that one artifact gives. */
function artifactTool<F>(
  types: ObservationType<F>[],
  kind: string,
  keep: (row: Observation & F) => boolean,
  spec: Pick<Tool, "name" | "description" | "proves">,
): ListTool {
  return defineTool({
    ...spec,
    roles: ["disk"],
    input: { host: HostArgument, ...NARROWING },
    async run({ host, ...filter }, context) {
      const scope = context.inventory.host(host);
      const rows: (Observation & F)[][] = [];
      for (const type of types) {
        rows.push(await gather(context, scope, type, { ...filter, kinds: [kind] }));
      }
      const sources = types.flatMap((type) => scope.providing(type, [kind]));
      return { observations: rows.flat().filter(keep), summary: searched(sources) };
    },
  });
}

export const listPrefetch: ListTool = defineListTool(prefetchFile, {
  name: "list_prefetch",
  description: "Lists prefetch files: the program, its run count and its last eight runs.",
  proves: "The program started. Servers write none by default, and Windows drops the oldest.",
  roles: ["disk"],
});

const listShimcache: ListTool = artifactTool(
  [presence],
  "registry",
  (row) => row.artifact === "shimcache",
  {
    name: "list_shimcache",
    description: "Lists Shimcache entries, most recent first, with each file's modification time.",
    proves: "Windows saw the file, not that it ran. The cache is saved only at shutdown.",
  },
);

const listAmcache: ListTool = artifactTool(
  [presence],
  "registry",
  (row) => row.artifact === "amcache",
  {
    name: "list_amcache",
    description: "Lists the programs and drivers in Amcache, with their SHA-1.",
    proves:
      "The file was there with that hash, not that it ran. `time` is when it was last listed.",
  },
);

const listBam: ListTool = artifactTool(
  [execution],
  "registry",
  (row) => ["bam", "dam"].includes(row.artifact),
  {
    name: "list_bam",
    description: "Lists each account's last run of each program, from BAM and DAM.",
    proves: "The program ran. The time is its start or its exit, and entries last about a week.",
  },
);

const listUserAssist: ListTool = artifactTool(
  [execution, seededLaunch],
  "registry",
  (row) => row.artifact === "userassist",
  {
    name: "list_userassist",
    description: "Lists the programs and shortcuts that each user started from the desktop.",
    proves: "The shell launched it, unless it is a `seeded-launch`, which Windows made up.",
  },
);

const listRunKeys: ListTool = artifactTool(
  [autorun],
  "registry",
  (row) => row.mechanism === "run-key",
  {
    name: "list_run_keys",
    description: "Lists the commands that Run keys and Winlogon start at logon.",
    proves: "The command was set to start. The time is the key's last write, to any value.",
  },
);

const listServices: ListTool = artifactTool(
  [autorun],
  "registry",
  (row) => row.mechanism === "service",
  {
    name: "list_services",
    description: "Lists services and drivers, and the DLLs that hosted services load.",
    proves: "The service was installed, not that it started. The time is the key's last write.",
  },
);

const listTasks: ListTool = artifactTool([autorun], "task", () => true, {
  name: "list_tasks",
  description: "Lists the actions of scheduled tasks, with their triggers and accounts.",
  proves: "The task was defined, not that it ran. Its author and date are whatever it claims.",
});

const listShortcuts: ListTool = defineListTool(shortcut, {
  name: "list_shortcuts",
  description: "Lists shortcuts (kind lnk) and jump list entries (kind jumplist) in full.",
  proves: "The target had those times and that volume when the link was last written.",
  roles: ["disk"],
});

export const listUsbDevices: ListTool = defineListTool(usbDevice, {
  name: "list_usb_devices",
  description: "Lists USB devices, with serial numbers and when they were last connected.",
  proves: "The device was attached. It does not show what was copied.",
  roles: ["disk"],
});

export const listHostFacts: ListTool = defineListTool(hostFact, {
  name: "list_host_facts",
  description: "Gives a host's name, product, time zone, prefetcher setting and user profiles.",
  proves: "The setting when the hive was last written, not at any earlier time.",
  roles: ["triage", "disk"],
});

const readRegistryKey: Tool<{ source: string; key?: string }> = defineTool({
  name: "read_registry_key",
  description: "Gives a key of a hive, then its values and its subkeys.",
  proves: "The key's content with the hive's logs replayed. Deleted keys are not recovered.",
  roles: ["disk"],
  input: {
    source: SourceArgument,
    key: z.string().default("").describe(
      "From the hive's root, such as CurrentControlSet\\Services\\Tcpip. `*` is any one name.",
    ),
  },
  async run({ source, key }, context) {
    const { id } = context.inventory.file(source);
    const found = context.inventory.sources.get(id);
    if (found?.kind !== hive) throw new ArgumentError(`"${id}" is not a registry hive.`);
    const { readKey } = await import("./registry_key.ts");
    return await readKey(found as Source<Artifacts>, key, context);
  },
});

export const tools: Tool[] = [
  listPrefetch,
  listShimcache,
  listAmcache,
  listBam,
  listUserAssist,
  listRunKeys,
  listServices,
  listTasks,
  listShortcuts,
  listUsbDevices,
  listHostFacts,
  readRegistryKey,
];
