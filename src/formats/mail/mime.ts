// The parts of a message (RFC 2045, 2046). Only attachments are decoded, and the text between
// boundaries is passed over by search: a general parser takes ten times as long on a mailbox.
import { Buffer } from "node:buffer";
import { type Attachment, attachmentOf } from "./attachment.ts";
import { field, parameter, textParameter } from "./fields.ts";

const MAX_DEPTH = 32;
const MAX_ATTACHMENTS = 10_000;
/** Exchange, the most generous, refuses a header over 256 KiB. */
const MAX_HEADER = 512 * 1024;

/** The header of a message or a part, and what follows its empty line. */
export function split(text: string): { header: string; body: string } {
  const start = text.slice(0, MAX_HEADER);
  const gap = /(?:^|\n)\r?\n/.exec(start);
  const header = start.slice(0, gap?.index);
  return { header, body: text.slice(header.length + (gap?.[0].length ?? 0)) };
}

/** The attachments at any depth, those of forwarded messages too. `damaged` is told each fault. */
export function attachmentsOf(
  message: { header: string; body: string },
  damaged: (cause: string) => void,
): Attachment[] {
  const found: Attachment[] = [];
  function walk({ header, body }: typeof message, depth: number): void {
    if (depth > MAX_DEPTH || found.length >= MAX_ATTACHMENTS) {
      return damaged("a message has more parts, or deeper ones, than are read");
    }
    if (header.length === MAX_HEADER) return damaged("a message's header has no end");
    const type = field(header, "content-type") ?? "text/plain";
    if (/^multipart\//i.test(type)) {
      const boundary = parameter(type, "boundary")?.text;
      if (!boundary) return damaged("a message names no boundary between its parts");
      for (const part of partsOf(body, boundary, damaged)) walk(split(part), depth + 1);
      return;
    }
    const disposition = field(header, "content-disposition") ?? "";
    const name = textParameter(disposition, "filename") ?? textParameter(type, "name") ?? null;
    const attached = /^attachment/i.test(disposition);
    const forwarded = /^message\/(rfc822|global)\s*(;|$)/i.test(type);
    const isText = /^(text|message)\//i.test(type) || !type.includes("/");
    if (isText && !name && !attached && !forwarded) return;
    const bytes = decode(body, field(header, "content-transfer-encoding")?.toLowerCase());
    const inline = !attached && /^image\//i.test(type) && !!field(header, "content-id");
    if (name || attached || !forwarded) found.push(attachmentOf(name, bytes, inline));
    if (forwarded) walk(split(bytes.toString("latin1")), depth + 1);
  }
  walk(message, 0);
  return found;
}

function* partsOf(
  body: string,
  boundary: string,
  damaged: (cause: string) => void,
): Generator<string> {
  const delimiter = `--${boundary}`;
  const ending = /(--)?[ \t\r]*(?:\n|$)/y;
  let start: number | undefined;
  for (let at = body.indexOf(delimiter); at >= 0; at = body.indexOf(delimiter, at + 1)) {
    ending.lastIndex = at + delimiter.length;
    const line = (at === 0 || body[at - 1] === "\n") && ending.exec(body);
    if (!line) continue;
    if (start !== undefined) yield body.slice(start, at - (body[at - 2] === "\r" ? 2 : 1));
    if (line[1]) return;
    start = ending.lastIndex;
  }
  // Some mailers leave out the last boundary. That loses nothing of a text, but a file may be cut.
  const rest = start === undefined ? body : body.slice(start);
  if (/name\*?\d*\*?=|base64/i.test(start === undefined ? rest : split(rest).header)) {
    damaged("a message ends before its last boundary, so an attachment may be cut short");
  }
  if (start !== undefined) yield rest;
}

function decode(body: string, encoding?: string): Buffer {
  if (encoding === "base64") return Buffer.from(body, "base64");
  if (encoding !== "quoted-printable") return Buffer.from(body, "latin1");
  const byte = (_: string, hex?: string): string =>
    hex ? String.fromCharCode(parseInt(hex, 16)) : "";
  return Buffer.from(body.replace(/=(?:([\da-f]{2})|[ \t]*\r?\n)/gi, byte), "latin1");
}
