import { headingAt, readMbox, type Stored } from "../../formats/mail/mbox.ts";
import type { Context } from "../context.ts";
import type { Reading, Source } from "../source.ts";
import type { Mailbox } from "./mailbox.ts";

export async function readMailbox(
  { id, bytes }: Source,
  context: Context,
): Promise<Reading<Mailbox<Stored>>> {
  const { messages, first, last, problems, sha256 } = await readMbox(bytes, context);
  const value: Mailbox<Stored> = {
    letters: messages,
    heading: (stored) => headingAt(bytes, stored, id),
    cite: ({ offset, length }) => ({ source: id, offset, length }),
  };
  return { value, records: messages.length, span: { first, last }, problems, sha256 };
}
