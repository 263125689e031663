// Which font draws each character. Latin text takes the PDF's own fonts, and other scripts are
// sought in the system's, which are then embedded.
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { walk } from "../custody/files.ts";

const FACES = {
  regular: "Helvetica",
  bold: "Helvetica-Bold",
  italic: "Helvetica-Oblique",
  mono: "Courier",
};
export type Face = keyof typeof FACES;

/** Windows-1252, which is all that those fonts have. */
const LATIN = /[ -~\xa1-\xff€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]/;
/** Scripts that are read rightly when set letter by letter from the left. Others are escaped. */
const SIMPLE =
  /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Armenian}\p{sc=Georgian}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Common}]/u;
const BLANK = /[\p{White_Space}\p{Default_Ignorable_Code_Point}]/u;

const FOLDERS = [
  "/usr/share/fonts",
  "/usr/local/share/fonts",
  join(homedir(), ".local/share/fonts"),
  "/System/Library/Fonts",
  "/Library/Fonts",
  join(Deno.env.get("WINDIR") ?? "C:\\Windows", "Fonts"),
];

/** In order of preference, each with the name of its face if the file is a collection. */
const SYSTEM_FONTS: [file: string, face?: string][] = [
  ["LiberationSans-Regular.ttf"],
  ["Arial.ttf"],
  ["DejaVuSans.ttf"],
  ["NotoSans-Regular.ttf"],
  ["NotoSansCJK-Regular.ttc", "NotoSansCJKsc-Regular"],
  ["wqy-microhei.ttc", "WenQuanYiMicroHei"],
  ["wqy-zenhei.ttc", "WenQuanYiZenHei"],
  ["DroidSansFallbackFull.ttf"],
  ["Arial Unicode.ttf"],
  ["msyh.ttc", "MicrosoftYaHei"],
  ["msgothic.ttc", "MS-Gothic"],
  ["malgun.ttf"],
];

/** A character as it is drawn. `width` is for a size of one point. */
export interface Glyph {
  text: string;
  font: string;
  width: number;
}

/** pdfkit does not say which characters a font has, but keeps the fontkit object that does. */
type WithFontkit = { _font: { font: { hasGlyphForCodePoint(code: number): boolean } } };

export function glyphFinder(
  pdf: PDFKit.PDFDocument,
  folders: string[] = FOLDERS,
): (character: string, face: Face) => Glyph[] {
  let installed: string[] | undefined;
  const known = new Map<string, Glyph[]>();
  const measured = (text: string, font: string): Glyph => ({
    text,
    font,
    width: pdf.font(font, 1).widthOfString(text),
  });
  const has = (font: string, character: string): boolean =>
    (pdf.font(font) as unknown as WithFontkit)._font.font.hasGlyphForCodePoint(
      character.codePointAt(0)!,
    );

  function find(character: string, face: Face): Glyph[] {
    if (LATIN.test(character)) return [measured(character, FACES[face])];
    const font = SIMPLE.test(character) && !BLANK.test(character) &&
      (installed ??= register(pdf, folders)).find((font) => has(font, character));
    if (font) return [measured(character, font)];
    const escape = `<U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}>`;
    return [...escape].flatMap((part) => find(part, face));
  }
  return (character, face) =>
    known.getOrInsertComputed(face + character, () => find(character, face));
}

function register(pdf: PDFKit.PDFDocument, folders: string[]): string[] {
  const paths = new Map(
    folders.flatMap((folder) =>
      walk(folder).map(({ name }) => [basename(name).toLowerCase(), join(folder, name)] as const)
    ),
  );
  return SYSTEM_FONTS.flatMap(([file, face]) => {
    const path = paths.get(file.toLowerCase());
    if (path) pdf.registerFont(file, path, face);
    return path ? file : [];
  });
}
