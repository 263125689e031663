import { isUtf8 } from "node:buffer";
import { type ByteSource, EvidenceError, read } from "../../evidence/byte_source.ts";
import { bufferOf, hasMagic } from "../bytes.ts";
import type { Damage } from "../damage.ts";
import { encodingOf } from "./head.ts";

const WINDOW = 1024 * 1024;
/** The most that one line or JSON object may hold. */
const MAX_PIECE = 64 * WINDOW;

/** Some text of a file, and the bytes that spell it. */
export interface Piece {
  text: string;
  offset: number;
  length: number;
}

/**
 * Finds the piece at or after `from`: where it starts and ends, and where to look for the next.
 * It gives nothing when the piece may go on past `units`, which `last` rules out.
 */
type Finder = (units: string, from: number, last: boolean) => [number, number, number] | undefined;

/** Every line, empty ones too, without its line ending. */
export function lines(source: ByteSource, damage: Damage): Generator<Piece> {
  const ending = /\r\n?|\n/g;
  return pieces(source, damage, (units, from, last) => {
    ending.lastIndex = from;
    const found = ending.exec(units);
    if (found && (last || ending.lastIndex < units.length)) {
      return [from, found.index, ending.lastIndex];
    }
    return last ? [from, units.length, units.length] : undefined;
  });
}

/** Every outermost `{…}`, however it is indented and whatever array holds it. */
export function objects(source: ByteSource, damage: Damage): Generator<Piece> {
  const token = /\\.|["{}\n]/g;
  return pieces(source, damage, (units, from, last) => {
    const start = token.lastIndex = units.indexOf("{", from);
    if (start < 0) return undefined;
    for (let depth = 0, quoted = false, found; (found = token.exec(units)?.[0]);) {
      // No string spans lines, so a lost quote spoils one object and not the rest of the file.
      if (found === '"' || found === "\n") quoted = found === '"' && !quoted;
      else if (!quoted && found === "{") depth++;
      else if (!quoted && found === "}" && --depth === 0) {
        return [start, token.lastIndex, token.lastIndex];
      }
    }
    return last ? [start, units.length, units.length] : undefined;
  });
}

/** Pieces are found among code units, whose positions give byte offsets, and then decoded. */
function* pieces(source: ByteSource, damage: Damage, find: Finder): Generator<Piece> {
  const mark = read(source, 0, 3);
  const encoding = encodingOf(mark);
  const width = encoding === "utf-8" ? 1 : 2;
  let base = width === 2 ? 2 : hasMagic(mark, "\xef\xbb\xbf") ? 3 : 0;
  for (let size = WINDOW, last = false; !last;) {
    const bytes = bufferOf(read(source, base, size));
    last = base + size >= source.size;
    if (encoding === "utf-16be") bytes.subarray(0, bytes.length & ~1).swap16();
    const units = bytes.toString(width === 1 ? "latin1" : "utf16le");
    let from = 0;
    for (let found; from < units.length && (found = find(units, from, last)); from = found[2]) {
      const [start, end] = found;
      const offset = base + start * width;
      // Decoded afresh, so that a cell that is kept does not keep the whole window alive.
      const text = bytes.toString(width === 1 ? "utf8" : "utf16le", start * width, end * width);
      if (width === 1 && text.includes("\ufffd") && !isUtf8(bytes.subarray(start, end))) {
        damage.add("some letters are not UTF-8: save the file as UTF-8", `byte ${offset}`);
      }
      yield { text, offset, length: (end - start) * width };
    }
    base += from * width;
    size = from === 0 ? size * 4 : WINDOW;
    if (size > MAX_PIECE && !last) {
      throw new EvidenceError(`the row at byte ${base} is longer than ${MAX_PIECE / WINDOW} MiB`);
    }
  }
}
