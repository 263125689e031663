// The parts of a message (RFC 2045, 2046). Only attachments are decoded, a piece at a time, and the
// rest is passed over by search. A general parser would hold and decode the whole of every message.
import { bufferOf } from "../bytes.ts";
import { detached } from "../detached.ts";
import { type Attachment, attachmentOf } from "./attachment.ts";
import { field, parameter, textParameter } from "./fields.ts";
import { piecesOf, type Stretch, within } from "./stretch.ts";
import { decode } from "./transfer.ts";

const MAX_DEPTH = 32;
const MAX_ATTACHMENTS = 10_000;
/** RFC 2046 allows 70. */
const MAX_BOUNDARY = 256;
const GAP = /(?:^|\n)\r?\n/;
const USUAL_HEADER = 16 * 1024;
/** Exchange, the most generous, refuses a header over 256 KiB. */
const MAX_HEADER = 512 * 1024;
/** Of a forwarded message that is itself encoded, which has to be held whole. */
const MAX_ENCODED = 64 * 1024 * 1024;

/** A message or a part of one. */
interface Entity {
  header: string;
  body: Stretch;
}

export function split(whole: Stretch): Entity {
  const gap = GAP.exec(whole.slice(0, USUAL_HEADER)) ?? GAP.exec(whole.slice(0, MAX_HEADER));
  const header = gap?.input.slice(0, gap.index) ?? whole.slice(0, MAX_HEADER);
  return { header, body: within(whole, header.length + (gap?.[0].length ?? 0), whole.length) };
}

/** The attachments at any depth, those of forwarded messages too. `damaged` is told each fault. */
export function attachmentsOf(
  message: Entity,
  inMailbox: boolean,
  damaged: (cause: string) => void,
): Attachment[] {
  const found: Attachment[] = [];
  function walk({ header, body }: Entity, depth: number, escaped: boolean): void {
    if (depth > MAX_DEPTH || found.length >= MAX_ATTACHMENTS) {
      return damaged("a message has more parts, or deeper ones, than are read");
    }
    if (header.length === MAX_HEADER) return damaged("a message's header has no end");
    const type = field(header, "content-type") ?? "text/plain";
    if (/^multipart\//i.test(type)) {
      const boundary = parameter(type, "boundary")?.text;
      if (!boundary || boundary.length > MAX_BOUNDARY) {
        return damaged("a message names no usable boundary between its parts");
      }
      for (const part of partsOf(body, boundary, damaged)) walk(split(part), depth + 1, escaped);
      return;
    }
    const disposition = field(header, "content-disposition") ?? "";
    const name = textParameter(disposition, "filename") ?? textParameter(type, "name");
    const attached = /^attachment/i.test(disposition);
    const encoding = field(header, "content-transfer-encoding")?.toLowerCase() ?? "";
    if (name || attached || /^(application|image|audio|video)\//i.test(type)) {
      const inline = !attached && /^image\//i.test(type) && !!field(header, "content-id");
      found.push(
        attachmentOf(name ? detached(name) : null, decode(body, encoding, escaped), inline),
      );
    }
    if (!/^message\/(rfc822|global)\s*(;|$)/i.test(type) && !/\.eml$/i.test(name ?? "")) return;
    if (!/^(base64|quoted-printable)$/.test(encoding)) return walk(split(body), depth + 1, escaped);
    if (body.length > MAX_ENCODED) return damaged("a forwarded message is too large to open");
    const pieces = decode(body, encoding, escaped).map((bytes) =>
      bufferOf(bytes).toString("latin1")
    );
    walk(split(pieces.toArray().join("")), depth + 1, false);
  }
  walk(message, 0, inMailbox);
  return found;
}

function* partsOf(
  body: Stretch,
  boundary: string,
  damaged: (cause: string) => void,
): Generator<Stretch> {
  const delimiter = `--${boundary}`;
  const ending = /(--)?[ \t\r]*(?:\n|$)/y;
  let start: number | undefined;
  let base = 0;
  let before = "";
  for (const text of piecesOf(body)) {
    for (let at = text.indexOf(delimiter); at >= 0; at = text.indexOf(delimiter, at + 1)) {
      ending.lastIndex = at + delimiter.length;
      const line = (at === 0 || text[at - 1] === "\n") && ending.exec(text);
      if (!line) continue;
      const end = base + at - ((at > 1 ? text[at - 2] : before.at(at - 2)) === "\r" ? 2 : 1);
      if (start !== undefined) yield within(body, start, end);
      if (line[1]) return;
      start = base + ending.lastIndex;
    }
    base += text.length;
    before = text;
  }
  // Some mailers leave out the last boundary. That loses nothing of a text, but a file may be cut.
  const rest = within(body, start ?? 0, body.length);
  const header = start === undefined ? rest.slice(0, MAX_HEADER) : split(rest).header;
  if (/name\*?\d*\*?=|base64/i.test(header)) {
    damaged("a message ends before its last boundary, so an attachment may be cut short");
  }
  if (start !== undefined) yield rest;
}
