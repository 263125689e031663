import { type ByteSource, read } from "../../evidence/byte_source.ts";
import { bufferOf } from "../bytes.ts";

/** The most of a stretch that is held at once, so that a message of any size takes little memory. */
export const WINDOW = 96 * 1024;

/** Bytes as text, a character a byte, fetched a part at a time. A string is one. */
export interface Stretch {
  readonly length: number;
  slice(from: number, to: number): string;
}

export function stretchOf(source: ByteSource): Stretch {
  return {
    length: source.size,
    slice: (from, to) => bufferOf(read(source, from, to - from)).toString("latin1"),
  };
}

export function within(whole: Stretch, start: number, end: number): Stretch {
  const length = Math.max(0, end - start);
  if (typeof whole === "string" || length <= WINDOW) return whole.slice(start, start + length);
  return { length, slice: (from, to) => whole.slice(start + from, start + Math.min(to, length)) };
}

/** All of it in pieces, which end where lines do. */
export function* piecesOf(whole: Stretch): Generator<string> {
  for (let at = 0; at < whole.length;) {
    const text = whole.slice(at, at + WINDOW);
    const end = at + WINDOW < whole.length ? text.lastIndexOf("\n") + 1 || WINDOW : WINDOW;
    yield text.slice(0, end);
    at += end;
  }
}
