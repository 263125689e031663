// Text from evidence or a model is hostile. All that reaches a terminal passes through here.

/** Controls, escape codes, direction overrides, and whatever else has no shape of its own. */
const INVISIBLE = /[\p{Control}\p{Format}\p{Surrogate}\p{Line_Separator}\p{Paragraph_Separator}]/gu;

/** One line in which nothing can move the cursor, reorder letters or hide: `a<U+202E>txt.exe`. */
export function harmless(text: string): string {
  return text.replace(INVISIBLE, (character) => `<U+${hex(character.codePointAt(0)!)}>`);
}

/** As {@link harmless}, for a message of our own that has several lines. */
export function harmlessLines(text: string): string {
  return text.split("\n").map(harmless).join("\n");
}

/** Indented JSON that is safe to show, and parses to the same value. */
export function harmlessJson(value: unknown): string {
  const escape = (character: string): string =>
    character === "\n"
      ? "\n"
      : character.replace(/[^]/g, (unit) => `\\u${hex(unit.charCodeAt(0))}`);
  return JSON.stringify(value, null, 2).replace(INVISIBLE, escape);
}

/** Rows as aligned columns, with every cell made harmless. */
export function table(rows: string[][], indent = ""): string {
  const cells = rows.map((row) => row.map(harmless));
  const widths: number[] = [];
  for (const row of cells) {
    row.slice(0, -1).forEach((cell, at) => widths[at] = Math.max(widths[at] ?? 0, cell.length));
  }
  return cells.map((row) => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join("  "))
    .map((line) => (indent + line).trimEnd()).join("\n");
}

/** Rows for a {@link table} that show their label once. */
export function labelled(label: string, values: string[]): string[][] {
  return values.map((value, at) => [at === 0 ? label : "", value]);
}

/** The first few, and a line that counts the rest. */
export function atMost(limit: number, lines: string[]): string[] {
  if (lines.length <= limit + 1) return lines;
  return [...lines.slice(0, limit), `and ${figure(lines.length - limit)} more`];
}

/** `10,000` */
export function figure(n: number): string {
  // `toLocaleString` would load ICU, which takes longer than a small run's parsing.
  return String(n).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** `1 leaf`, `2,048 leaves`. */
export function count(n: number, one: string, many = `${one}s`): string {
  return `${figure(n)} ${n === 1 ? one : many}`;
}

/** A value from a finding or an observation, on one line. */
export function plain(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

const STYLES = { bold: 1, red: 31, green: 32, yellow: 33, cyan: 36 };
export type Style = keyof typeof STYLES;

/** Styles text that is already harmless, on a terminal that wants colour. */
export function styled(style: Style, text: string): string {
  return Deno.noColor || !Deno.stdout.isTerminal() ? text : `\x1b[${STYLES[style]}m${text}\x1b[0m`;
}

function hex(code: number): string {
  return code.toString(16).toUpperCase().padStart(4, "0");
}
