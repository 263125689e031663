// Breaks styled text into lines. pdfkit's own wrapping cannot change font within a word.
import { type Span, spansOf, type Text, wordsOf } from "./document.ts";
import { PALETTE, VERDICT_COLOURS } from "./palette.ts";
import type { Face, Glyph } from "./pdf_fonts.ts";
import { harmless } from "./terminal_text.ts";

export interface Style {
  face: Face;
  size: number;
  colour: string;
  /** The finding that it names. */
  finding?: string;
}

/** Letters in one font and style, `x` points into their line. */
interface Piece extends Glyph {
  style: Style;
  x: number;
}

export type Line = Piece[];

/** A line may end after one of these. */
const BREAKS = " \\/";

export function linesOf(
  text: Text,
  base: Style,
  room: number,
  glyphsOf: (character: string, face: Face) => Glyph[],
): Line[] {
  const letters: { glyph: Glyph; style: Style }[] = [];
  for (const span of spansOf(text)) {
    const style = styleOf(span, base);
    for (const character of harmless(wordsOf(span))) {
      for (const glyph of glyphsOf(character, style.face)) letters.push({ glyph, style });
    }
  }
  const lines: Line[] = [];
  for (let start = 0, end = 0; start < letters.length; start = end) {
    let lastBreak = start;
    for (let x = 0; end < letters.length; end++) {
      const { glyph, style } = letters[end];
      x += glyph.width * style.size;
      if (x > room && end > start && glyph.text !== " ") break;
      if (BREAKS.includes(glyph.text) && !style.finding) lastBreak = end + 1;
    }
    if (end < letters.length && lastBreak > start) end = lastBreak;
    lines.push(joined(letters.slice(start, end)));
  }
  return lines;
}

function joined(letters: { glyph: Glyph; style: Style }[]): Line {
  const line: Line = [];
  let x = 0;
  for (const { glyph: { text, font, width }, style } of letters) {
    let piece = line.at(-1);
    if (piece?.font !== font || piece.style !== style) {
      line.push(piece = { text: "", font, width: 0, style, x });
    }
    piece.text += text;
    piece.width += width * style.size;
    x += width * style.size;
  }
  return line;
}

function styleOf(span: Span, base: Style): Style {
  if (typeof span === "string") return base;
  if ("code" in span) return { ...base, face: "mono", size: base.size * 0.85 };
  if ("finding" in span) return { ...base, colour: PALETTE.accent, finding: span.finding };
  return { face: "bold", size: base.size * 0.9, colour: VERDICT_COLOURS[span.verdict] };
}
