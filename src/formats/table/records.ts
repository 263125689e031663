import { type ByteSource, read } from "../../evidence/byte_source.ts";
import type { Damage } from "../damage.ts";
import type { Shape } from "./head.ts";
import { type Layout, namesOf, plainName } from "./layout.ts";
import { lines, objects, type Piece } from "./pieces.ts";

/** The most lines that one quoted cell may span. */
const MAX_CELL_LINES = 2000;

/** A row before its cells have types. */
interface RawRecord {
  /** In the order of the layout's columns; `undefined` where the row has no such column. */
  values: unknown[];
  offset: number;
  length: number;
  /** `line 7`, or `object 7`. */
  where: string;
}

export type Records = (damage: Damage) => Generator<RawRecord>;

/** A way to go through a table's records, as often as needed. */
export async function recordsOf(
  source: ByteSource,
  layout: Layout,
  shape: Shape,
): Promise<Records> {
  if (shape.format !== "csv") return (damage) => jsonRecords(source, layout, shape.format, damage);
  const { parse } = await import("csv-parse/sync");
  const { delimiter, header } = shape;
  const split = (text: string): string[] | undefined => {
    if (!text.includes('"')) return text.split(delimiter);
    try {
      return parse(text, { delimiter, relax_quotes: true, record_delimiter: "\0\0" })[0];
    } catch {
      return undefined; // A quoted cell is still open.
    }
  };
  return (damage) => csvRecords(source, layout, { delimiter, header, split }, damage);
}

interface Dialect {
  delimiter: string;
  header: number;
  split(text: string): string[] | undefined;
}

function* csvRecords(
  source: ByteSource,
  layout: Layout,
  dialect: Dialect,
  damage: Damage,
): Generator<RawRecord> {
  let names: string[] | undefined;
  let positions: number[] = [];
  let needed = 0;
  let padded = false;
  for (const { cells, line, text, offset, length } of csvRows(source, dialect, damage)) {
    if (!names) {
      const plain = (names = cells).map(plainName);
      positions = positionsOf(layout, plain);
      padded = names.slice(1).every((name) => name.startsWith(" "));
      needed = Math.max(...positions.slice(0, Object.keys(layout.required).length)) + 1;
      continue;
    }
    if (cells.every(isBlank) || layout.skip?.test(text)) continue;
    // Exports that were joined end to end repeat their header.
    if (names.every((name, i) => name === cells[i]?.replace("\ufeff", ""))) continue;
    const where = `line ${line}`;
    // Spreadsheets drop empty cells from the end of a row, but do end the line.
    const cut = cells.length < (offset + length === source.size ? names.length : needed);
    if (cut) damage.add("a row has too few cells", where);
    else if (!cells.slice(names.length).every(isBlank)) {
      damage.add("a row has too many cells", where);
    } else {
      const row = padded ? cells.map((cell) => cell.trimStart()) : cells;
      const values = positions.map((at) => at < 0 ? undefined : row[at] ?? "");
      yield { values, offset, length, where };
    }
  }
}

/** Rows from the header on. A quote that never closes spoils its own line and no other. */
function* csvRows(
  source: ByteSource,
  { delimiter, header, split }: Dialect,
  damage: Damage,
): Generator<Piece & { cells: string[]; line: number }> {
  const rest = lines(source, damage);
  const above = Array.from({ length: header }, () => rest.next().value?.text ?? "");
  const ahead: Piece[] = [];
  const peek = (index: number): Piece | undefined => {
    const next = index < ahead.length ? undefined : rest.next().value;
    if (next) ahead.push(next);
    return ahead[index];
  };
  // A title fills a cell or two. More are a row of an export that was joined without its header.
  const filled = (text: string): number => text.split(delimiter).filter((c) => !isBlank(c)).length;
  const most = Math.max(2, filled(peek(0)?.text ?? "") / 2);
  for (const [index, text] of above.entries()) {
    if (filled(text) > most) damage.add("a row comes before the header", `line ${index + 1}`);
  }
  // A line with an even number of quotes is taken for a row of its own, and closes nothing.
  const closes = ({ text }: Piece): boolean =>
    text.split('"').length % 2 === 0 && split(`"${text}`) !== undefined;
  // No line is asked twice, however many open quotes come before it.
  let closing = 0;
  for (let line = header + 1, first; (first = peek(0));) {
    let count = 1;
    let cells = split(first.text);
    if (!cells) {
      closing = Math.max(closing, line + 1);
      let next;
      while ((next = closing - line < MAX_CELL_LINES && peek(closing - line)) && !closes(next)) {
        closing++;
      }
      if (next) {
        count += closing - line;
        cells = split(ahead.slice(0, count).map(({ text }) => text).join("\n"));
      }
    }
    const last = ahead.splice(0, count).at(-1)!;
    const length = last.offset + last.length - first.offset;
    if (cells || (delimiter === "\t" && count === 1)) {
      // Tools that print tabs do not quote, so there an open quote is part of the text.
      yield { ...first, length, line, cells: cells ?? first.text.split(delimiter) };
    } else damage.add("a quoted cell is never closed", `line ${line}`);
    line += count;
  }
}

function* jsonRecords(
  source: ByteSource,
  layout: Layout,
  format: "json" | "jsonl",
  damage: Damage,
): Generator<RawRecord> {
  let known = { keys: [] as string[], positions: positionsOf(layout, []) };
  let count = 0;
  let end = 0;
  for (const { text, offset, length } of (format === "json" ? objects : lines)(source, damage)) {
    const where = `${format === "json" ? "object" : "line"} ${++count}`;
    end = offset + length;
    if (isBlank(text)) continue;
    const object = parseObject(text);
    const keys = Object.keys(object ?? {});
    if (keys.length !== known.keys.length || keys.some((key, i) => key !== known.keys[i])) {
      known = { keys, positions: positionsOf(layout, keys.map(plainName)) };
    }
    const values = known.positions.map((at) => at < 0 ? undefined : object?.[keys[at]]);
    if (object) yield { values, offset, length, where };
    else damage.add("a row is not a JSON object", where);
  }
  const opened = format === "json" && /^[^{]*\[/.test(String.fromCharCode(...read(source, 0, 256)));
  if (opened && !read(source, end, 4096).includes("]".charCodeAt(0))) {
    damage.add("the JSON array is cut short", `object ${count}`);
  }
}

function parseObject(text: string): Record<string, unknown> | undefined {
  // An integer past 2^53 keeps its digits, as text.
  const exact = (_key: string, value: unknown, context?: { source?: string }): unknown =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? context?.source : value;
  try {
    const value = JSON.parse(text, /:\s*-?\d{16}/.test(text) ? exact : undefined);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Where each of the layout's columns is among these plain names, or -1. */
function positionsOf(layout: Layout, names: string[]): number[] {
  return namesOf(layout).map((aliases) =>
    names.indexOf(aliases.find((a) => names.includes(a)) ?? "\0")
  );
}

function isBlank(text: string): boolean {
  return text.trim() === "";
}
