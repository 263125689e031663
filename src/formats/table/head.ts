import { hasMagic } from "../bytes.ts";
import { fits, hasRequired, type Layout, layoutWith, nearMiss, plainName } from "./layout.ts";

const DELIMITERS = [",", "\t", ";", "|"];
const JSON_START = /^\s*(\[\s*)?\{/;
const JSON_ROW = /\n\{ *"[^\r\n]*\}\r?$/m;
/** A header is among the first 30 lines, after any titles. */
const HEADER_LINES = /^(?:[^\r\n]*(?:\r\n?|\n|$)){1,30}/;
const SHORTEST_ROW = 32;

/** How a table is written. `header` counts the lines before the one that names the columns. */
export type Shape =
  | { format: "csv"; delimiter: string; header: number }
  | { format: "json" | "jsonl" };

/** A head as text, and without what {@link plainName} drops, to rule most layouts out cheaply. */
interface Opening {
  text: string;
  plain: string;
  /** Its start is not text, and `text` is the lines that follow the damage. */
  damaged: boolean;
  /** It has JSON rows, but does not start with one. */
  torn: boolean;
}

/** Discovery shows one head to every layout in turn, so the last is kept. */
let last: { head: Uint8Array; opening: Opening } | undefined;

/** Whether a file that starts with `head` is a table in this layout. */
export function hasLayout(layout: Layout, head: Uint8Array): boolean {
  return shapeOf(layout, head) !== undefined;
}

/** The first lines of a file that starts with `head`. There are none when it is not text. */
export function firstLines(head: Uint8Array): string {
  return opened(head).text;
}

export function damagedStart(head: Uint8Array): boolean {
  return opened(head).damaged;
}

export function shapeOf(layout: Layout, head: Uint8Array): Shape | undefined {
  const { text, plain, damaged, torn } = opened(head);
  if (!text || !hasRequired(layout, (name) => plain.includes(name))) return undefined;
  // Each row of JSON names its columns, so the ones that are left can be read.
  if (torn && fits(layout, keysIn(text))) return { format: "jsonl" };
  if (damaged) return undefined;
  if (JSON_START.test(text)) {
    const format = /^\s*\{ *"[^\r\n]*([^,{[\s][ \t]*[\r\n]+\s*\{|$)/.test(text) ? "jsonl" : "json";
    return fits(layout, keysIn(text)) ? { format } : undefined;
  }
  for (const [header, line] of text.split(/\r\n?|\n/).entries()) {
    const delimiter = DELIMITERS.find((between) => fits(layout, line.split(between)));
    if (delimiter) return { format: "csv", delimiter, header };
  }
}

/** The layout of the JSON rows in some bytes from anywhere in a file. */
export function rowsLayout(bytes: Uint8Array): Layout | undefined {
  return layoutWith(keysIn(new TextDecoder().decode(bytes)));
}

function keysIn(text: string): string[] {
  return Array.from(text.matchAll(/"([^"\\]{1,80})"\s*:/g), ([, key]) => key);
}

/** What a table that fits no layout would be, had it not lost columns. */
export function mutilated(head: Uint8Array): string | undefined {
  return nearMiss(/^.*/.exec(firstLines(head))![0].split(/[,\t;|]/));
}

export function encodingOf(head: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  return hasMagic(head, "\xff\xfe")
    ? "utf-16le"
    : hasMagic(head, "\xfe\xff")
    ? "utf-16be"
    : "utf-8";
}

function opened(head: Uint8Array): Opening {
  if (last?.head !== head) last = { head, opening: openingOf(head) };
  return last.opening;
}

function openingOf(head: Uint8Array): Opening {
  const encoding = encodingOf(head);
  const isControl = (byte: number): boolean => byte < 9;
  const damaged = encoding === "utf-8" && head.subarray(0, 256).some(isControl);
  const start = damaged ? head.indexOf(0x0a, head.findLastIndex(isControl)) : 0;
  if (damaged && (start < 0 || head.length - start < SHORTEST_ROW)) {
    return { text: "", plain: "", damaged, torn: false };
  }
  // The mark keeps what follows the damage from passing for the file's start.
  const whole = (damaged ? "\ufffd" : "") + new TextDecoder(encoding).decode(head.subarray(start));
  const isJson = JSON_START.test(whole);
  const text = isJson ? whole : HEADER_LINES.exec(whole)![0];
  return { text, plain: plainName(text), damaged, torn: !isJson && JSON_ROW.test(text) };
}
