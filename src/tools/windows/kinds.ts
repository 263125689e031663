import { bufferOf, hasMagic } from "../../formats/bytes.ts";
import { LINK_MAGIC } from "../../formats/lnk/magic.ts";
import { layoutOf } from "../../formats/shimcache/layout.ts";
import { firstLines, hasLayout } from "../../formats/table/head.ts";
import type { Layout } from "../../formats/table/layout.ts";
import { autorun, execution, fileAccess, presence } from "../host_observations.ts";
import type { EvidenceFile, SourceKind } from "../source.ts";
import { type Artifacts, observe } from "./artifacts.ts";
import * as layouts from "./layouts.ts";
import { hostFact, prefetchFile, seededLaunch, shortcut, usbDevice } from "./observations.ts";

type Kind = SourceKind<Artifacts>;
type Family = Omit<Kind, "recognise" | "read">;

const HIVES = [
  "system",
  "software",
  "sam",
  "security",
  "default",
  "ntuser.dat",
  "usrclass.dat",
  "amcache.hve",
];
const HIVE_NAME =
  /(^|\/)(ntuser\.dat|usrclass\.dat|amcache\.hve|system32\/config\/(system|software|sam|security))$/i;
const TASK_NAME = /(^|\/)windows\/system32\/tasks\/./i;
/** Files that only bear another's name: macOS and Recycle Bin metadata, and update deltas. */
const NAMESAKE = /(^|\/)(\._|\$I)[^/]*$|(^|\/)windows\/(winsxs|servicing)\//i;
const TASK_START = /^\s*(<\?xml[^>]*>\s*)?(<![^>]*>\s*)*<(\w+:)?Task\s[^>]*\/mit\/task/;

const families = {
  prefetch: {
    kind: "prefetch",
    class: "prefetch",
    provides: [execution, presence, prefetchFile],
    observe,
  },
  registry: {
    kind: "registry",
    class: "registry",
    provides: [execution, presence, autorun, seededLaunch, usbDevice, hostFact],
    observe,
  },
  lnk: { kind: "lnk", class: "lnk", provides: [presence, fileAccess, shortcut], observe },
  jumplist: {
    kind: "jumplist",
    class: "jumplist",
    provides: [presence, fileAccess, shortcut],
    observe,
  },
} satisfies Record<string, Family>;
const shimcaches: Family = { ...families.registry, class: "registry:system", provides: [presence] };
const amcaches: Family = { ...shimcaches, class: "registry:amcache" };

const prefetch: Kind = {
  ...families.prefetch,
  names: [".pf"],
  recognise: (file, head) =>
    hasMagic(head, "\0\0\0SCCA", 1) || isNamed(file, /-[\da-f]{8}\.pf$/i) ||
    // Superfetch keeps its databases in the same container.
    (hasMagic(head, "MAM\x04") && !/\.(7?db|ebd|mkd)$/i.test(file.name)),
  read: async (source) => (await import("./prefetch.ts")).readPrefetch(source),
};

export const hive: Kind = {
  ...families.registry,
  names: HIVES.flatMap((name) => ["", ".log", ".log1", ".log2"].map((ending) => name + ending)),
  // A transaction log starts like its hive, but for the file type at byte 28.
  recognise: (file, head) =>
    (hasMagic(head, "regf") && hasMagic(head, "\0\0\0\0", 28)) || isNamed(file, HIVE_NAME),
  read: async (source, context) => (await import("./hive.ts")).readHive(source, context),
};

const shimcache: Kind = {
  ...shimcaches,
  recognise: (_file, head) => layoutOf(head) !== undefined,
  read: async (source) => (await import("./hive.ts")).readShimcache(source),
};

const link: Kind = {
  ...families.lnk,
  names: [".lnk"],
  recognise: (file, head) => hasMagic(head, LINK_MAGIC) || isNamed(file, /\.lnk$/i),
  read: async (source) => (await import("./shortcuts.ts")).readLink(source),
};

const automaticJumpList: Kind = {
  ...families.jumplist,
  names: [".automaticdestinations-ms"],
  recognise: (file, head) =>
    isNamed(file, /\.automaticDestinations-ms$/i) ||
    (hasMagic(head, "\xd0\xcf\x11\xe0") && bufferOf(head).includes("DestList\0", 0, "utf16le")),
  read: async (source) => (await import("./shortcuts.ts")).readAutomatic(source),
};

const customJumpList: Kind = {
  ...families.jumplist,
  names: [".customdestinations-ms"],
  recognise: (file, head) =>
    isNamed(file, /\.customDestinations-ms$/i) ||
    (hasMagic(head, "\x02\0\0\0") && bufferOf(head).includes(LINK_MAGIC, 0, "latin1")),
  read: async (source) => (await import("./shortcuts.ts")).readCustom(source),
};

const task: Kind = {
  kind: "task",
  class: "task",
  folders: ["\\system32\\tasks", "\\syswow64\\tasks"],
  provides: [autorun],
  observe,
  recognise: (file, head) =>
    isNamed(file, TASK_NAME) ||
    TASK_START.test(firstLines(head).slice(0, 1024)),
  read: async (source) => (await import("./task.ts")).readTask(source),
};

/** A timeline holds the rows of many artifacts, so each becomes a member of its own kind. */
const plaso: SourceKind<null> = {
  kind: "plaso",
  class: "plaso",
  container: true,
  recognise: (_file, head) => hasLayout(layouts.PLASO, head),
  read: async (source, context) =>
    (await import("./plaso.ts")).readPlaso(source, context, families),
};

function exported(family: Family, layout: Layout, load: () => Promise<Kind["read"]>): Kind {
  return {
    ...family,
    recognise: (_file, head) => hasLayout(layout, head),
    read: async (source, context) => (await load())(source, context),
  };
}

/** Whether its name says what a file should be, so that a damaged one fails aloud. */
function isNamed({ id }: EvidenceFile, name: RegExp): boolean {
  return name.test(id) && !NAMESAKE.test(id);
}

const readers = (): Promise<typeof import("./exports.ts")> => import("./exports.ts");

export const kinds: SourceKind[] = [
  prefetch,
  hive,
  shimcache,
  link,
  automaticJumpList,
  customJumpList,
  task,
  exported(families.prefetch, layouts.PECMD, async () => (await readers()).readPecmd),
  exported(
    families.prefetch,
    layouts.PECMD_TIMELINE,
    async () => (await readers()).readPecmdTimeline,
  ),
  exported(families.registry, layouts.RECMD, async () => (await import("./recmd.ts")).readRecmd),
  exported(shimcaches, layouts.APP_COMPAT_CACHE, async () => (await readers()).readAppCompatCache),
  exported(amcaches, layouts.AMCACHE_FILES, async () => (await readers()).readAmcacheFiles),
  exported(amcaches, layouts.AMCACHE_DRIVERS, async () => (await readers()).readAmcacheDrivers),
  exported(families.lnk, layouts.LECMD, async () => (await readers()).readLecmd),
  exported(families.jumplist, layouts.JLECMD, async () => (await readers()).readJlecmd),
  plaso,
];
