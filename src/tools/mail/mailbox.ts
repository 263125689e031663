import type { Attachment } from "../../formats/mail/attachment.ts";
import type { Heading } from "../../formats/mail/heading.ts";
import type { Citation, Observation, ObservationType, Observed } from "../observation.ts";
import { attachment, message, replyAddress } from "./observations.ts";

/** A message, as little of it as tells whether the rest is worth reading. */
export interface Letter {
  hasReplyTo: boolean;
  attachments?: Attachment[];
}

export interface Mailbox<L extends Letter = Letter> {
  letters: L[];
  heading(letter: L): Heading;
  cite(letter: L): Citation;
}

export function observeMessage(box: Mailbox, letter: Letter): Observed<typeof message> {
  const fields = { ...box.heading(letter), attachments: letter.attachments ?? [] };
  return message.make("mail", [box.cite(letter)], fields);
}

export function* observeAttachments(
  box: Mailbox,
  keep: (attached: Attachment) => boolean = () => true,
): Generator<Observed<typeof attachment>> {
  for (const letter of box.letters) {
    let heading: Heading | undefined;
    for (const { name, ...file } of letter.attachments?.filter(keep) ?? []) {
      heading ??= box.heading(letter);
      yield attachment.make("mail", [box.cite(letter)], { path: name, ...file, ...heading });
    }
  }
}

export function* observe(box: Mailbox, type: ObservationType<unknown>): Iterable<Observation> {
  if (type === attachment) yield* observeAttachments(box);
  else if (type === replyAddress) yield* replyAddresses(box);
  else for (const letter of box.letters) yield observeMessage(box, letter);
}

function replyAddresses(box: Mailbox): Iterable<Observed<typeof replyAddress>> {
  const firsts = new Map<string, Observed<typeof replyAddress>>();
  for (const letter of box.letters.filter(({ hasReplyTo }) => hasReplyTo)) {
    const heading = box.heading(letter);
    const { from, reply_to, bulk, authentic, direction } = heading;
    if (reply_to.every((address) => address === from)) continue;
    // A forgery must not hide behind an earlier, honest message of the same sender.
    firsts.getOrInsertComputed(
      JSON.stringify([from, reply_to, bulk, authentic, direction]),
      () => replyAddress.make("mail", [box.cite(letter)], { ...heading, messages: 0 }),
    ).messages++;
  }
  return firsts.values();
}
