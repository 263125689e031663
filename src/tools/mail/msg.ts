import { EvidenceError, read } from "../../evidence/byte_source.ts";
import { Damage } from "../../formats/damage.ts";
import { parseMsg } from "../../formats/mail/msg.ts";
import type { Reading, Source } from "../source.ts";
import type { Mailbox } from "./mailbox.ts";

/** Exchange carries no message over 150 MB. */
const MAX_SIZE = 256 * 1024 * 1024;

export function readMsg({ id, bytes }: Source): Reading<Mailbox> {
  if (bytes.size > MAX_SIZE) throw new EvidenceError("it is over 256 MiB, too large for a message");
  const damage = new Damage();
  const { heading, attachments } = parseMsg(read(bytes), id, damage);
  return {
    value: {
      letters: [{ attachments, hasReplyTo: heading.reply_to.length > 0 }],
      heading: () => heading,
      cite: () => ({ source: id, offset: 0, length: bytes.size }),
    },
    records: 1,
    span: { first: heading.time, last: heading.time },
    problems: damage.problems,
  };
}
