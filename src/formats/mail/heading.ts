import { addressParser, decodeWords } from "postal-mime";
import { field, timeOf, unicode } from "./fields.ts";

/** Thunderbird's mark on a message that stays in its mailbox until the folder is compacted. */
const EXPUNGED = 0x0008;
/** The folder of sent mail, in the languages that most mail programs are set to. */
const SENT_FOLDER =
  /(^|[/,])\s*(sent( ?(items|mail|messages))?|gesendet\w*( \w+)?|(\S{1,20} )?(envoyés|enviados|inviata)|verzonden( \w+)?)(-\d+)?(\.mbox|\.sbd)?([/,]|$)/i;

/** What a message says of itself. Addresses are in lower case, and any can be forged. */
export interface Heading {
  /** When the last server took it or, failing that, its `date`. */
  time: string | null;
  /** By the sender's clock. */
  date: string | null;
  subject: string | null;
  from: string | null;
  from_name: string | null;
  reply_to: string[];
  /** With those in Cc and Bcc. */
  to: string[];
  message_id: string | null;
  /** `sent` by its folder, `received` by a server's stamp. A draft is `unknown`. */
  direction: "sent" | "received" | "unknown";
  /** It is marked as from a list or a bulk sender. */
  bulk: boolean;
  /** The last server's DMARC result: whether the domain in `from` vouches for it. */
  authentic: boolean | null;
  deleted: boolean;
  /** In a PST. */
  folder?: string;
}

export function headingOf(header: string, folder: string): Heading {
  const text = (name: string): string => unicode(field(header, name) ?? "");
  const mailboxes = (name: string): { name: string; address?: string }[] =>
    addressParser(text(name), { flatten: true }).filter(({ address }) => address);
  const addresses = (...names: string[]): string[] =>
    names.flatMap(mailboxes).map(({ address }) => address!.toLowerCase());
  const [from] = mailboxes("from");
  const dmarc = /\bdmarc=(pass|fail)/i.exec(text("authentication-results"))?.[1].toLowerCase();
  const sent = SENT_FOLDER.test(folder) || SENT_FOLDER.test(text("x-gmail-labels"));
  return {
    time: arrivalOf(header),
    date: timeOf(text("date")),
    subject: decodeWords(text("subject")) || null,
    from: from?.address?.toLowerCase() ?? null,
    from_name: from?.name || null,
    reply_to: addresses("reply-to"),
    to: addresses("to", "cc", "bcc"),
    message_id: text("message-id") || null,
    direction: sent ? "sent" : text("received") ? "received" : "unknown",
    bulk: /(^|\n)(list-(id|post|unsubscribe):|mailing-list:|precedence:\s*(bulk|list))/i.test(
      header,
    ),
    authentic: dmarc ? dmarc === "pass" : null,
    deleted: (parseInt(text("x-mozilla-status"), 16) & EXPUNGED) !== 0,
  };
}

export function arrivalOf(header: string): string | null {
  return timeOf(field(header, "received")?.split(";").at(-1)) ?? timeOf(field(header, "date"));
}
