const FORMULA = /^\s*[=+@\-＝＋＠－]/;

/**
 * A cell that a spreadsheet shows as text, on one line. It is always quoted, as some split at
 * semicolons, and an apostrophe goes before what would be a formula.
 */
export function csvCell(text: string): string {
  return `"${csvText(text)}"`;
}

/** What stands between a cell's quotes. */
export function csvText(text: string): string {
  const visible = text.replace(
    /[\p{Control}\p{Bidi_Control}]/gu,
    (unit) => `<U+${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`,
  );
  return (FORMULA.test(visible) ? "'" : "") + visible.replaceAll('"', '""');
}
