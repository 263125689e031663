// Volatility's two text renderers. Neither quotes a cell, and a cell can span lines.
import { type ByteSource, EvidenceError, UnsupportedError } from "../../evidence/byte_source.ts";
import type { Damage } from "../damage.ts";
import { fits } from "../table/layout.ts";
import { lines, type Piece } from "../table/pieces.ts";
import type { Place } from "../table/table.ts";
import { INFO, type Plugin, PLUGINS } from "./plugins.ts";

/** A row by column name, before its cells have types. */
export interface Loose {
  cells: Record<string, unknown>;
  place: Place;
}

export const OTHER_PLUGIN =
  "its columns are those of no Volatility 3 plugin that is read: give the image, or the unedited output of pslist, psscan, malfind and the like";

/** What Volatility prints beside its table, where both of its streams went to one file. */
const CHATTER = /^(Volatility 3 Framework|Progress:|Formatting\.\.\.|(WARNING|INFO|DEBUG) +vol)/;
const STOPPED = /^(Volatility (was|could|exp|enc)|Traceback \(|Unsatisfied requirement)/;
/** Last columns whose text may hold tabs and line breaks. */
const FREE_TEXT = /^(Args|Command|Disasm)$/i;
/** Each line is cut at every column. No plugin has thirty. */
const MAX_COLUMNS = 256;
const ROW_START = /^(\*+ )?\d+\t/;
const DISASSEMBLY = /^0x[\da-f]+:\t/;
/** Older versions dump eight bytes to a line, with a tab before their letters. */
const NARROW_DUMP = /^([\da-f]{2} ){7}[\da-f]{2}\t/;

/** The plugin that printed a text file, and its rows. */
export function readText(source: ByteSource, damage: Damage): { plugin: Plugin; rows: Loose[] } {
  const printed: Piece[] = [];
  for (const line of lines(source, damage)) {
    if (STOPPED.test(line.text)) {
      const stop = `the plugin stopped: ${line.text.trim().slice(0, 200)}`;
      if (printed.length === 0) throw new EvidenceError(stop);
      damage.add(stop);
      break;
    }
    if (line.text.trim() !== "" && !CHATTER.test(line.text)) printed.push(line);
  }
  for (const [at, { text }] of printed.slice(0, 30).entries()) {
    const names = text.split(/[\t|]/).map((name) => name.trim());
    const plugin = [...PLUGINS, INFO].find((known) => fits(known, names));
    if (!plugin || names.length > MAX_COLUMNS) continue;
    const body = printed.slice(at + 1).filter((line) => line.text !== text);
    const rows = text.includes("\t") ? tabbed(names, body) : aligned(text, body);
    return { plugin, rows: named(names, rows, damage) };
  }
  if (printed.length === 0) throw new EvidenceError("the plugin printed no table: run it again");
  throw new UnsupportedError(OTHER_PLUGIN);
}

interface Split extends Place {
  values: string[];
}

/** The default renderer. */
function tabbed(names: string[], body: Piece[]): Split[] {
  const endsFree = FREE_TEXT.test(names.at(-1)!);
  const rows: Split[] = [];
  for (const { text, offset, length } of body) {
    const open = rows.at(-1);
    const values = text.replace(/^\*+ /, "").split("\t");
    const isRow = !DISASSEMBLY.test(text) &&
      (ROW_START.test(text) || values.length >= names.length);
    if (!open || isRow || (open.values.length >= names.length && !endsFree)) {
      rows.push({ values, offset, length });
    } else {
      // An instruction is an address, a mnemonic and operands, with tabs between them.
      const parts = DISASSEMBLY.test(text) ? 3 : NARROW_DUMP.test(text) ? 2 : 1;
      const rest = values.splice(0, parts).join(" ");
      open.values.push(`${open.values.pop()}\n${rest}`, ...values);
      open.length = offset + length - open.offset;
    }
  }
  for (const { values } of endsFree ? rows : []) {
    if (values.length > names.length) values.push(values.splice(names.length - 1).join("\t"));
  }
  return rows;
}

/** The `pretty` renderer, whose first column has stars on the line that starts a row. */
function aligned(header: string, body: Piece[]): Split[] {
  const bars = Array.from(header.matchAll(/\|/g), ({ index }) => index);
  const rows: Split[] = [];
  for (const { text, offset, length } of body) {
    const letters = [...text];
    const values = [-1, ...bars].filter((bar) => bar < 0 || letters[bar] === "|")
      .map((bar, i) => letters.slice(bar + 1, bars[i]).join("").trim());
    const open = rows.at(-1);
    if (!open || values[0] !== "") rows.push({ values, offset, length });
    else {
      open.values = open.values.map((value, i) => values[i] ? `${value}\n${values[i]}` : value);
      open.length = offset + length - open.offset;
    }
  }
  return rows;
}

function named(names: string[], rows: Split[], damage: Damage): Loose[] {
  return rows.flatMap(({ values, ...place }) => {
    if (values.length === names.length) {
      return { cells: Object.fromEntries(names.map((name, i) => [name, values[i]])), place };
    }
    damage.add("a row does not have the header's cells", `byte ${place.offset}`);
    return [];
  });
}
