// Content transfer encodings (RFC 2045).
import { Buffer } from "node:buffer";
import { piecesOf, type Stretch, WINDOW } from "./stretch.ts";

const decoded = new Uint8Array(WINDOW);
const WHOLE_GROUPS = { lastChunkHandling: "stop-before-partial" } as const;

/**
 * A body's bytes, each piece good only until the next. `escaped` says that a mailbox has put `>`
 * before the lines that begin with "From ".
 */
export function* decode(body: Stretch, encoding: string, escaped: boolean): Generator<Uint8Array> {
  if (encoding === "base64") return yield* base64(body);
  for (const piece of piecesOf(body)) {
    const text = escaped ? piece.replace(/(^|\n)>(?=>*From )/g, "$1") : piece;
    yield Buffer.from(encoding === "quoted-printable" ? unquoted(text) : text, "latin1");
  }
}

function* base64(body: Stretch): Generator<Uint8Array> {
  let rest = "";
  for (const piece of piecesOf(body)) {
    let text = rest + piece;
    let done: { read: number; written: number };
    try {
      done = decoded.setFromBase64(text, WHOLE_GROUPS);
    } catch {
      // Mail programs pass over what is not of the alphabet, and so must we to get their file.
      text = text.replace(/[^a-z\d+/]/gi, "");
      done = decoded.setFromBase64(text, WHOLE_GROUPS);
    }
    rest = text.slice(done.read).replace(/\s/g, "");
    yield decoded.subarray(0, done.written);
  }
  if (rest) yield Buffer.from(rest, "base64");
}

function unquoted(text: string): string {
  return text.replace(
    /=(?:([\da-f]{2})|[ \t]*\r?\n)/gi,
    (_: string, hex?: string) => hex ? String.fromCharCode(parseInt(hex, 16)) : "",
  );
}
