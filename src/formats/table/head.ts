import { hasMagic } from "../bytes.ts";
import { fits, hasRequired, type Layout, nearMiss, plainName } from "./layout.ts";

const DELIMITERS = [",", "\t", ";", "|"];
const JSON_START = /^\s*(\[\s*)?\{/;
/** A header is among the first 30 lines, after any titles. */
const HEADER_LINES = /^(?:[^\r\n]*(?:\r\n?|\n|$)){1,30}/;

/** How a table is written. `header` counts the lines before the one that names the columns. */
export type Shape =
  | { format: "csv"; delimiter: string; header: number }
  | { format: "json" | "jsonl" };

/** A head as text, and without what {@link plainName} drops, to rule most layouts out cheaply. */
interface Opening {
  text: string;
  plain: string;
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

export function shapeOf(layout: Layout, head: Uint8Array): Shape | undefined {
  const { text, plain } = opened(head);
  if (!text || !hasRequired(layout, (name) => plain.includes(name))) return undefined;
  if (JSON_START.test(text)) {
    const keys = Array.from(text.matchAll(/"([^"\\]{1,80})"\s*:/g), ([, key]) => key);
    const format = /^\s*\{ *"[^\r\n]*([^,{[\s][ \t]*[\r\n]+\s*\{|$)/.test(text) ? "jsonl" : "json";
    return fits(layout, keys) ? { format } : undefined;
  }
  for (const [header, line] of text.split(/\r\n?|\n/).entries()) {
    const delimiter = DELIMITERS.find((between) => fits(layout, line.split(between)));
    if (delimiter) return { format: "csv", delimiter, header };
  }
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
  if (encoding === "utf-8" && head.subarray(0, 256).some((byte) => byte < 9)) {
    return { text: "", plain: "" };
  }
  const whole = new TextDecoder(encoding).decode(head);
  const text = JSON_START.test(whole) ? whole : HEADER_LINES.exec(whole)![0];
  return { text, plain: plainName(text) };
}
