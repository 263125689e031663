import { type ByteSource, EvidenceError, readExactly } from "../../evidence/byte_source.ts";
import { hasMagic, Struct } from "../../formats/bytes.ts";
import { contained } from "../../formats/contained.ts";
import { Damage } from "../../formats/damage.ts";
import type { Heading } from "../../formats/mail/heading.ts";
import { withAliases } from "../../formats/mail/outlook.ts";
import type { Item } from "../../formats/mail/pst_worker.ts";
import type { Context } from "../context.ts";
import { onDisk } from "../external/places.ts";
import type { Reading, Source } from "../source.ts";
import type { Letter, Mailbox } from "./mailbox.ts";

type Kept = Letter & { node: number; heading: Heading };

const WORKER = new URL("../../formats/mail/pst_worker.ts", import.meta.url);
const FIRST_UNICODE_VERSION = 23;

export async function readPst(source: Source, context: Context): Promise<Reading<Mailbox<Kept>>> {
  const damage = new Damage();
  const size = declaredSize(source.bytes);
  if (size > source.bytes.size) damage.add(`it is cut short: its header gives it ${size} bytes`);
  const letters: Kept[] = [];
  const aliases = new Map<string, string>();
  const { path } = await onDisk(context, source.file);
  const stopped = await contained<Item>(WORKER, path, (item) => {
    const { node, heading, attachments, faults } = item;
    for (const [name, address] of item.aliases ?? []) aliases.getOrInsert(name, address);
    for (const fault of faults) damage.add(fault, `node ${node}`);
    if (!heading) return;
    letters.push({ node, heading, attachments, hasReplyTo: heading.reply_to.length > 0 });
  }, context.signal);
  if (stopped) damage.add(stopped);
  const { problems } = damage;
  if (letters.length === 0 && problems.length > 0) throw new EvidenceError(problems.join("; "));
  const times = letters.flatMap(({ heading }) => heading.time ?? []).sort();
  return {
    value: {
      letters,
      heading: ({ heading }) => withAliases(heading, aliases),
      cite: ({ node }) => ({ source: source.id, row: node }),
    },
    records: letters.length,
    span: { first: times[0] ?? null, last: times.at(-1) ?? null },
    problems,
  };
}

/** `ibFileEof`. */
function declaredSize(bytes: ByteSource): number {
  const header = new Struct(readExactly(bytes, 0, 512, "its header"), "PST header");
  if (!hasMagic(header.bytes, "!BDN")) throw new EvidenceError("it does not start as a PST does");
  return header.u16(10) < FIRST_UNICODE_VERSION ? header.u32(168) : header.size64(184);
}
