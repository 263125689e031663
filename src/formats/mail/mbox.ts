// An mbox (RFC 4155), or one message alone, which is read as a mailbox with no separator.
import { type ByteSource, EvidenceError } from "../../evidence/byte_source.ts";
import { scanAhead, type Watch } from "../../evidence/scan.ts";
import { bufferOf } from "../bytes.ts";
import { Damage } from "../damage.ts";
import type { Attachment } from "./attachment.ts";
import { field } from "./fields.ts";
import { arrivalOf, type Heading, headingOf } from "./heading.ts";
import { attachmentsOf, split } from "./mime.ts";
import { isMbox, leadOf, SEPARATOR } from "./signature.ts";
import { type Stretch, stretchOf, WINDOW, within } from "./stretch.ts";

/** Longer than any separator. */
const OVERLAP = 1024;
const LOST_SECTOR = new Uint8Array(512);

/** What is kept of each message. Its heading is read again when it is asked for. */
export interface Stored {
  offset: number;
  length: number;
  headerLength: number;
  hasReplyTo: boolean;
  attachments?: Attachment[];
}

interface Mbox {
  messages: Stored[];
  first: string | null;
  last: string | null;
  problems: string[];
  sha256: Promise<string>;
}

/** Reads a mailbox once from start to end, in memory that no message's size changes. */
export async function readMbox(source: ByteSource, watch?: Watch): Promise<Mbox> {
  const damage = new Damage();
  const box: Pick<Mbox, "messages" | "first" | "last"> = { messages: [], first: null, last: null };

  const whole = stretchOf(source);
  const head = whole.slice(0, 2 * OVERLAP);
  let start = leadOf(head);
  const separated = isMbox(head.slice(start));
  if (separated) start += SEPARATOR.lastIndex;

  function add(text: Stretch): void {
    const damaged = (cause: string): void => damage.add(cause, `offset ${start}`);
    const message = split(separated ? withoutGap(text) : text);
    const { header } = message;
    if (!/^[!-9;-~]+[ \t]*:/m.test(header)) return damaged("a message has no header");
    const attachments = attachmentsOf(message, separated, damaged);
    box.messages.push({
      offset: start,
      length: text.length,
      headerLength: header.length,
      hasReplyTo: field(header, "reply-to") !== undefined,
      attachments: attachments.length > 0 ? attachments : undefined,
    });
    const time = arrivalOf(header);
    if (time && time < (box.first ?? "~")) box.first = time;
    if (time && time > (box.last ?? "")) box.last = time;
  }

  /** Ends a message at each separator in `text`, which is the part of the mailbox from `base`. */
  function search(text: string, base: number): void {
    let at = Math.max(0, start - base - 1);
    while ((at = text.indexOf("From ", at + 1)) >= 0) {
      SEPARATOR.lastIndex = at;
      if (text[at - 1] !== "\n" || !SEPARATOR.test(text)) continue;
      const next = SEPARATOR.lastIndex;
      add(start >= base ? text.slice(start - base, at) : within(whole, start, base + at));
      start = base + next;
    }
  }

  const { sha256 } = await scanAhead(source, (chunk, base) => {
    const bytes = bufferOf(chunk);
    const hole = bytes.includes(0) ? bytes.indexOf(LOST_SECTOR) : -1;
    if (hole >= 0) damage.add("zeros stand where mail may have been", `offset ${base + hole}`);
    if (!separated) return;
    for (let at = 0; at < bytes.length; at += WINDOW) {
      search(bytes.toString("latin1", at, at + WINDOW + OVERLAP), base + at);
    }
    const seam = Math.max(0, base + bytes.length - OVERLAP);
    search(whole.slice(seam, seam + 2 * OVERLAP), seam);
  }, watch);
  add(within(whole, start, whole.length));
  if (box.messages.length === 0) throw new EvidenceError("it does not start with a mail header");
  return { ...box, problems: damage.problems, sha256 };
}

export function headingAt(source: ByteSource, stored: Stored, folder: string): Heading {
  return headingOf(
    stretchOf(source).slice(stored.offset, stored.offset + stored.headerLength),
    folder,
  );
}

/** A message without the empty line that ends it in a mailbox. */
function withoutGap(text: Stretch): Stretch {
  const end = text.slice(Math.max(0, text.length - 3), text.length);
  return within(text, 0, text.length - (end === "\n\r\n" ? 2 : end.endsWith("\n\n") ? 1 : 0));
}
