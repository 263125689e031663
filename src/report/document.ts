// A report before it has a format. Nothing here is markup: each renderer escapes every string.
import type { Verdict } from "../guard/finding.ts";
import type { Chart } from "./chart.ts";

/** Prose; a value to be read letter by letter; a verdict; or the id of a finding. */
export type Span = string | { code: string } | { verdict: Verdict } | { finding: string };
export type Text = Span | Span[];

/** `share` is the column's width, relative to the others'. */
type Column = [name: string, share: number];

export type Block =
  /** One that is `apart` starts a printed page. */
  | { type: "section"; title: string; apart?: boolean }
  | { type: "heading"; text: Text; anchor?: string }
  | { type: "paragraph"; text: Text }
  | { type: "notice"; label: string; text: Text }
  /** A model's words, which must never pass for ours. */
  | { type: "quotation"; label: string; lines: string[] }
  | { type: "list"; items: Text[] }
  | { type: "fields"; rows: Field[] }
  | { type: "table"; columns: Column[]; rows: Text[][] }
  | { type: "commands"; lines: string[] }
  | { type: "chart"; chart: Chart }
  /** Labelled lines to fill in by hand. */
  | { type: "blanks"; labels: string[] };

export type Field = [label: string, ...values: Text[]];

export interface Document {
  title: string;
  /** Repeated on each printed page. */
  footer: string;
  blocks: Block[];
}

export const code = (value: string): Span => ({ code: value });
export const paragraph = (...text: Span[]): Block => ({ type: "paragraph", text });
export const spansOf = (text: Text): Span[] => Array.isArray(text) ? text : [text];

/** A section, or nothing if it would be empty. */
export function section(title: string, blocks: Block[], apart?: boolean): Block[] {
  return blocks.length > 0 ? [{ type: "section", title, apart }, ...blocks] : [];
}

/** A heading over some blocks, or nothing if there are none. */
export function headed(text: Text, blocks: Block[]): Block[] {
  return blocks.length > 0 ? [{ type: "heading", text }, ...blocks] : [];
}

export function list(items: Text[]): Block[] {
  return items.length > 0 ? [{ type: "list", items }] : [];
}

export function table(columns: Column[], rows: Text[][]): Block[] {
  return rows.length > 0 ? [{ type: "table", columns, rows }] : [];
}

/** Labelled values. A label with none is left out. */
export function fields(rows: Field[]): Block {
  return { type: "fields", rows: rows.filter((row) => row.length > 1) };
}

/** The words of a span, without its style. */
export function wordsOf(span: Span): string {
  if (typeof span === "string") return span;
  return "code" in span ? span.code : "finding" in span ? span.finding : span.verdict.toUpperCase();
}

/** The findings that have a heading of their own, and so can be linked to. */
export function anchorsOf({ blocks }: Document): Set<string> {
  return new Set(blocks.flatMap((block) => block.type === "heading" && block.anchor || []));
}
