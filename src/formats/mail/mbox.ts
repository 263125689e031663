// An mbox (RFC 4155), or one message alone, which is read as a mailbox with no separator.
import { type ByteSource, EvidenceError, read } from "../../evidence/byte_source.ts";
import { scan, type Watch } from "../../evidence/scan.ts";
import { bufferOf } from "../bytes.ts";
import { Damage } from "../damage.ts";
import type { Attachment } from "./attachment.ts";
import { field } from "./fields.ts";
import { arrivalOf, type Heading, headingOf } from "./heading.ts";
import { attachmentsOf, split } from "./mime.ts";
import { isMbox, leadOf, SEPARATOR } from "./signature.ts";

/** Exchange Online, the most generous, carries 150 MB. */
const MAX_MESSAGE = 160 * 1024 * 1024;
/** Longer than any separator. */
const OVERLAP = 1024;

/** What is kept of each message. Its heading is read again when it is asked for. */
export interface Stored {
  offset: number;
  length: number;
  headerLength: number;
  hasReplyTo: boolean;
  attachments?: Attachment[];
}

export interface Mbox {
  messages: Stored[];
  first: string | null;
  last: string | null;
  problems: string[];
  sha256: string;
}

/** Reads a mailbox once from start to end, holding no more of it than one message. */
export async function readMbox(source: ByteSource, watch?: Watch): Promise<Mbox> {
  const damage = new Damage();
  const box: Pick<Mbox, "messages" | "first" | "last"> = { messages: [], first: null, last: null };

  function add(offset: number, length: number, text: string): void {
    const damaged = (cause: string): void => damage.add(cause, `offset ${offset}`);
    const message = split(text);
    const { header } = message;
    if (!/^[!-9;-~]+[ \t]*:/m.test(header)) return damaged("a message has no header");
    if (length > MAX_MESSAGE) damaged(`only the header is read of a message over 160 MiB`);
    const attachments = length > MAX_MESSAGE ? [] : attachmentsOf(message, damaged);
    box.messages.push({
      offset,
      length,
      headerLength: header.length,
      hasReplyTo: field(header, "reply-to") !== undefined,
      attachments: attachments.length > 0 ? attachments : undefined,
    });
    const time = arrivalOf(header);
    if (time && time < (box.first ?? "~")) box.first = time;
    if (time && time > (box.last ?? "")) box.last = time;
  }

  const head = textAt(source, 0, 2 * OVERLAP);
  let start = leadOf(head);
  const separated = isMbox(head.slice(start));
  if (separated) start += SEPARATOR.lastIndex;

  /** Ends the open message at `end`. `text` is the stretch of the source from `base`. */
  function close(end: number, text: string, base: number): void {
    const length = end - start;
    const whole = start >= base
      ? text.slice(start - base, end - base)
      : textAt(source, start, length > MAX_MESSAGE ? 1024 * OVERLAP : length);
    add(start, length, separated ? unescaped(whole) : whole);
  }

  const sha256 = await scan(source, (chunk, base) => {
    if (!separated) return;
    // A separator across two chunks is met in the seam before either's own text is searched.
    const seam = Math.max(0, base - OVERLAP);
    const stretches = [[textAt(source, seam, 2 * (base - seam)), seam]] as [string, number][];
    stretches.push([bufferOf(chunk).toString("latin1"), base]);
    for (const [text, from] of stretches) {
      let at = Math.max(0, start - from - 1);
      while ((at = text.indexOf("From ", at + 1)) >= 0) {
        SEPARATOR.lastIndex = at;
        if (text[at - 1] !== "\n" || !SEPARATOR.test(text)) continue;
        const next = SEPARATOR.lastIndex;
        close(from + at, text, from);
        start = from + next;
        at = next;
      }
    }
  }, watch);
  close(source.size, "", source.size);
  if (box.messages.length === 0) throw new EvidenceError("it does not start with a mail header");
  return { ...box, problems: damage.problems, sha256 };
}

export function headingAt(source: ByteSource, stored: Stored, folder: string): Heading {
  return headingOf(textAt(source, stored.offset, stored.headerLength), folder);
}

/** A message without the empty line that ends it in a mailbox, or the `>` put before a "From ". */
function unescaped(text: string): string {
  const gap = text.endsWith("\r\n\r\n") ? 2 : text.endsWith("\n\n") ? 1 : 0;
  const message = text.slice(0, text.length - gap);
  return message.includes(">From ") ? message.replace(/\n>(>*From )/g, "\n$1") : message;
}

function textAt(source: ByteSource, offset: number, length: number): string {
  return bufferOf(read(source, offset, length)).toString("latin1");
}
