import { hasMagic } from "../bytes.ts";
import { fits, type Layout, plainName } from "./layout.ts";

const DELIMITERS = [",", "\t", ";", "|"];
const MAX_TITLE_LINES = 30;

/** How a table is written. `header` counts the lines before the one that names the columns. */
export type Shape =
  | { format: "csv"; delimiter: string; header: number }
  | { format: "json" | "jsonl" };

interface Candidate {
  shape: Shape;
  names: Set<string>;
}

/** Discovery shows one head to every layout, so it is taken apart once. */
const candidates = new WeakMap<Uint8Array, Candidate[]>();

/** Whether a file that starts with `head` is a table in this layout. */
export function hasLayout(layout: Layout, head: Uint8Array): boolean {
  return shapeOf(layout, head) !== undefined;
}

export function shapeOf(layout: Layout, head: Uint8Array): Shape | undefined {
  const columns = Object.keys(layout.required).length;
  return candidates.getOrInsertComputed(head, candidatesIn)
    .find(({ names }) => names.size >= columns && fits(layout, names))?.shape;
}

export function encodingOf(head: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  return hasMagic(head, "\xff\xfe")
    ? "utf-16le"
    : hasMagic(head, "\xfe\xff")
    ? "utf-16be"
    : "utf-8";
}

function candidatesIn(head: Uint8Array): Candidate[] {
  const encoding = encodingOf(head);
  if (encoding === "utf-8" && head.subarray(0, 256).includes(0)) return [];
  const text = new TextDecoder(encoding).decode(head);
  if (/^\s*(\[\s*)?\{/.test(text)) {
    const keys = Array.from(text.matchAll(/"([^"\\]{1,80})"\s*:/g), ([, key]) => plainName(key));
    const format = /^\s*\{ *"[^\r\n]*([^,{[\s][ \t]*[\r\n]+\s*\{|$)/.test(text) ? "jsonl" : "json";
    return [{ shape: { format }, names: new Set(keys) }];
  }
  return text.split(/\r\n?|\n/, MAX_TITLE_LINES).flatMap((line, header) =>
    DELIMITERS.filter((delimiter) => line.includes(delimiter)).map((delimiter): Candidate => ({
      shape: { format: "csv", delimiter, header },
      names: new Set(line.split(delimiter).map(plainName)),
    }))
  );
}
