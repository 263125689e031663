// How memory images, and what Volatility printed of them, are known by their first bytes.
import { bufferOf, hasMagic, viewOf } from "../bytes.ts";
import { encodingOf, firstLines, hasLayout } from "../table/head.ts";
import { baseName } from "../text.ts";
import { PLUGINS } from "./plugins.ts";

const BANNER = /^Volatility (3|Foundation Volatility) Framework \d/m;
/** What the CSV and JSON renderers add to every plugin's columns. */
const TREE = /^\s*"?TreeDepth"?[,;\t]|"__children": ?\[/;
const NOTHING = /^(\[\])?$|^Unsatisfied|^Traceback/;
const PLUGIN_FILE =
  /(ps(list|scan|tree)|netscan|malfind|dlllist|sockstat|printkey|(windows|linux|vol).*(cmdline|bash|netstat|psaux)|cmdline(?=\.json)).*\.(jsonl?|csv|txt|out|log)$/i;

/** LiME, AVML, a QEMU saved state, and Windows' hibernation file. */
const IMAGE_MAGIC = ["EMiL\x01\0\0\0", "AVML\x02\0\0\0", "QEVM\0\0\0\x03", "hibr", "HIBR"];
/** Where a crash dump's header has its type. */
const CRASH_DUMPS = { PAGEDUMP: 0xf88, PAGEDU64: 0xf98 };
const TRIAGE_DUMP = 4;
/** The notes that tell a machine's ELF core from a process's. */
const MACHINE_NOTES = ["QEMU\0", "VBCORE\0", "VMCOREINFO\0", ".note.Xen"];
const IMAGE_FILE =
  /\.(v?mem|lime|avml)$|(mem(ory|dump)?|(?<![a-z])ram)(?![a-z]).*\.(raw|img|bin|dd|dmp|dump|elf|core)$/i;
/** Raw memory has no header. A `.raw` this large that is no disk is tried, to fail aloud if not. */
const SMALLEST_UNNAMED = 256 * 1024 * 1024;

export function hasBanner(head: Uint8Array): boolean {
  return BANNER.test(textOf(head.subarray(0, 512)));
}

export function hasTreeColumn(head: Uint8Array): boolean {
  return TREE.test(textOf(head));
}

/** A plugin that failed, or a zeroed start, leaves no columns, so there the file's name speaks for it. */
export function isPluginOutput(name: string, head: Uint8Array): boolean {
  const isNamed = PLUGIN_FILE.test(baseName(name));
  // Discovery asks this of every file, and few are text.
  if (encodingOf(head) === "utf-8" && head.subarray(0, 256).includes(0)) return isNamed;
  if (PLUGINS.some((plugin) => hasLayout(plugin, head))) return true;
  if (BANNER.test(firstLines(head).slice(0, 512)) || TREE.test(firstLines(head))) return true;
  return isNamed && NOTHING.test(textOf(head).replace(/\s/g, ""));
}

export function isMemoryImage(name: string, size: number, head: Uint8Array): boolean {
  if (IMAGE_MAGIC.some((magic) => hasMagic(head, magic))) return head.includes(0);
  for (const [magic, at] of Object.entries(CRASH_DUMPS)) {
    if (hasMagic(head, magic)) {
      return head.length < at + 4 || viewOf(head).getUint32(at, true) !== TRIAGE_DUMP;
    }
  }
  if (hasMagic(head, "MDMP")) return false;
  if (hasMagic(head, "\x7fELF")) {
    const isCore = hasMagic(head, "\x04\0", 16);
    if (!isCore || MACHINE_NOTES.some((note) => bufferOf(head).includes(note))) return isCore;
  }
  return IMAGE_FILE.test(baseName(name)) ||
    (/\.(raw|dmp)$/i.test(name) && size >= SMALLEST_UNNAMED);
}

function textOf(head: Uint8Array): string {
  return new TextDecoder(encodingOf(head)).decode(head);
}
