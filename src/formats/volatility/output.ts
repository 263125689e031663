import {
  type ByteSource,
  EvidenceError,
  fromBytes,
  read,
  slice,
  UnsupportedError,
} from "../../evidence/byte_source.ts";
import { bufferOf } from "../bytes.ts";
import { Damage } from "../damage.ts";
import { shapeOf } from "../table/head.ts";
import { type Place, readTable, type TableOptions } from "../table/table.ts";
import { undoubled } from "../text.ts";
import { type Cells, INFO, type Plugin, pluginNamed, PLUGINS } from "./plugins.ts";
import { hasBanner, hasTreeColumn } from "./signature.ts";
import { type Loose, OTHER_PLUGIN, readText } from "./text.ts";

const HEAD = 64 * 1024;
/** The most of the banner and progress that is passed over, where they were saved with the data. */
const CHATTER = 1024 * 1024;
const BEFORE_DATA =
  /^Volatility 3 Framework.*(?:[\r\n]+(?:Progress:|WARNING ).*)*[\r\n]+(?=[[{]|TreeDepth,)/;
const EMPTY = "the plugin failed or came back empty, which shows nothing of the machine";

export interface Row extends Cells {
  place: Place;
}

/** What one plugin printed. */
export interface Output {
  plugin: Plugin;
  rows: Row[];
  problems: string[];
}

/**
 * Reads a plugin's output in any renderer's form, and throws if it has no rows. `label`, such as
 * the file's name, is asked only to tell Windows' `psscan` from `pslist`.
 */
export async function readOutput(
  source: ByteSource,
  label: string,
  options: TableOptions = {},
): Promise<Output> {
  const skipped = BEFORE_DATA.exec(bufferOf(read(source, 0, CHATTER)).toString("latin1"))?.[0]
    .length;
  if (skipped) {
    const output = await readOutput(slice(source, skipped, source.size), label, options);
    for (const row of output.rows) row.place = { ...row.place, offset: row.place.offset + skipped };
    return output;
  }
  const head = read(source, 0, HEAD);
  const known = [...PLUGINS, INFO].find((plugin) => shapeOf(plugin, head));
  if (!known && hasTreeColumn(head)) throw new UnsupportedError(OTHER_PLUGIN);
  if (!known && !hasBanner(head)) throw new EvidenceError(EMPTY);
  const output = known && !isText(known, head)
    ? await readStructured(source, known, options)
    : await readPrinted(source, options);
  if (output.rows.length === 0) throw new EvidenceError(output.problems.join("; ") || EMPTY);
  const isScan = output.plugin.name === "windows.pslist" && wasScanned(output.rows, label);
  return isScan ? { ...output, plugin: pluginNamed("windows.psscan") } : output;
}

/** Only the CSV renderer has a `TreeDepth`, and a spreadsheet may have given that file tabs. */
function isText(plugin: Plugin, head: Uint8Array): boolean {
  const shape = shapeOf(plugin, head)!;
  return shape.format === "csv" && "\t|".includes(shape.delimiter) &&
    !shapeOf({ name: "CSV", required: { depth: ["text", "TreeDepth"] } }, head);
}

async function readPrinted(source: ByteSource, options: TableOptions): Promise<Output> {
  const damage = new Damage();
  const { plugin, rows } = readText(source, damage);
  const output = await typed(rows, plugin, options);
  return { ...output, problems: [...damage.problems, ...output.problems] };
}

async function readStructured(
  source: ByteSource,
  plugin: Plugin,
  options: TableOptions,
): Promise<Output> {
  const rows: Row[] = [];
  const nested: Loose[] = [];
  const extra = { children: ["raw", "__children"], depth: ["raw", "TreeDepth"] } as const;
  const layout = { ...plugin, optional: { ...plugin.optional, ...extra } };
  const { problems } = await readTable(source, layout, ({ children, depth, ...cells }, place) => {
    rows.push(rowOf(cells, place, depth !== null));
    // A tree's descendants are inside its root's object, which is what they cite.
    const queue = [children].flat();
    for (const child of queue as (Loose["cells"] | null)[]) {
      if (typeof child !== "object" || child === null) continue;
      const { __children, ...own } = child;
      nested.push({ cells: own, place });
      for (const next of [__children].flat()) queue.push(next);
    }
  }, options);
  const inner = await typed(nested, plugin, options);
  return { plugin, rows: rows.concat(inner.rows), problems: [...problems, ...inner.problems] };
}

/** Rows that the table reader cannot find are given to it as JSON lines, for their types. */
async function typed(loose: Loose[], plugin: Plugin, options: TableOptions): Promise<Output> {
  const rows: Row[] = [];
  if (loose.length === 0) return { plugin, rows, problems: [] };
  const text = loose.map(({ cells }, index) => JSON.stringify({ index, ...cells })).join("\n");
  const layout = { ...plugin, optional: { ...plugin.optional, index: ["raw", "index"] } } as const;
  const { problems } = await readTable(
    fromBytes(new TextEncoder().encode(text)),
    layout,
    ({ index, ...cells }) => rows.push(rowOf(cells, loose[index as number].place, false)),
    options,
  );
  return { plugin, rows, problems: problems.map((text) => text.replace(/at line /, "at row ")) };
}

/** Under Python 3.10 and later, the CSV renderer doubles every backslash. */
function rowOf(cells: Record<string, unknown>, place: Place, isCsv: boolean): Row {
  const row: Record<string, unknown> = { place };
  for (const [key, cell] of Object.entries(cells)) {
    if (typeof cell === "bigint") row[key] = `0x${cell.toString(16)}`;
    else if (typeof cell !== "string") row[key] = cell ?? undefined;
    else if (!/^(-|N\/A|)$/.test(cell)) row[key] = isCsv ? undoubled(cell) : cell;
  }
  return row as unknown as Row;
}

/** The kernel's list runs from the oldest process to the newest. A scan goes by address. */
function wasScanned(rows: Row[], label: string): boolean {
  const named = /ps(scan|list|tree)/i.exec(label);
  if (named) return named[1].toLowerCase() === "scan";
  const backwards = rows.filter(({ time = "" }, i) => i > 0 && time < (rows[i - 1].time ?? ""));
  return rows.find(({ time }) => time)?.parent_pid !== 0 ||
    backwards.length > Math.max(1, rows.length / 10);
}
