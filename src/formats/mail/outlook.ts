// What Outlook's properties ([MS-OXPROPS]) say of an item, whether it is in a PST or a .msg file.
import { Buffer } from "node:buffer";
import { bufferOf } from "../bytes.ts";
import { type Attachment, attachmentOf } from "./attachment.ts";
import { type Heading, headingOf } from "./heading.ts";
import { attachmentsOf, split } from "./mime.ts";

/** Of a message, a recipient or an attachment, by their ids. A text that is not set is empty. */
export interface Properties {
  text(id: number): string;
  time(id: number): string | null;
}

export const BY_VALUE = 1;
export const EMBEDDED = 5;
export const MAX_DEPTH = 8;

const PidTag = {
  Subject: 0x0037,
  ClientSubmitTime: 0x0039,
  SentRepresentingEmailAddress: 0x0065,
  ReceivedByEmailAddress: 0x0076,
  TransportMessageHeaders: 0x007d,
  SenderName: 0x0c1a,
  SenderEmailAddress: 0x0c1f,
  MessageDeliveryTime: 0x0e06,
  InternetMessageId: 0x1035,
  EmailAddress: 0x3003,
  AttachFilename: 0x3704,
  AttachLongFilename: 0x3707,
  AttachMimeTag: 0x370e,
  AttachContentId: 0x3712,
  SmtpAddress: 0x39fe,
  SenderSmtpAddress: 0x5d01,
  SentRepresentingSmtpAddress: 0x5d02,
  ReceivedBySmtpAddress: 0x5d07,
};

/** The name of a mailbox in Exchange's directory, such as `/o=…/cn=…`, and its internet address. */
export type Alias = [string, string];

/** Mail that never crossed the internet has no header, only Outlook's own properties. */
export function headingOfItem(item: Properties, recipients: Properties[], folder: string): Heading {
  const header = Buffer.from(item.text(PidTag.TransportMessageHeaders)).toString("latin1");
  const heading = headingOf(header, folder);
  const to = recipients.map((one) => one.text(PidTag.SmtpAddress) || one.text(PidTag.EmailAddress));
  const sender = item.text(PidTag.SenderSmtpAddress) || item.text(PidTag.SenderEmailAddress);
  const date = heading.date ?? timeOf(item, PidTag.ClientSubmitTime);
  const delivered = heading.direction === "unknown" && item.text(PidTag.ReceivedByEmailAddress);
  // A subject can start with a mark, and the length of its prefix.
  const subject = item.text(PidTag.Subject);
  return {
    ...heading,
    time: timeOf(item, PidTag.MessageDeliveryTime) ?? heading.time ?? date,
    date,
    subject: (subject.startsWith("\x01") ? subject.slice(2) : subject) || heading.subject,
    from: heading.from ?? (sender.toLowerCase() || null),
    from_name: heading.from_name ?? (item.text(PidTag.SenderName) || null),
    to: heading.to.length > 0 ? heading.to : to.filter(Boolean).map((one) => one.toLowerCase()),
    message_id: heading.message_id ?? (item.text(PidTag.InternetMessageId) || null),
    direction: delivered ? "received" : heading.direction,
  };
}

/** Sent mail often has only directory names, and other items say what those stand for. */
export function aliasesIn(item: Properties, recipients: Properties[]): Alias[] {
  const pair = (
    of: Properties,
    name: number,
    address: number,
  ): Alias => [of.text(name).toLowerCase(), of.text(address).toLowerCase()];
  return [
    pair(item, PidTag.SenderEmailAddress, PidTag.SenderSmtpAddress),
    pair(item, PidTag.SentRepresentingEmailAddress, PidTag.SentRepresentingSmtpAddress),
    pair(item, PidTag.ReceivedByEmailAddress, PidTag.ReceivedBySmtpAddress),
    ...recipients.map((one) => pair(one, PidTag.EmailAddress, PidTag.SmtpAddress)),
  ].filter(([name, address]) => name.startsWith("/o=") && address.includes("@"));
}

export function withAliases(heading: Heading, aliases: Map<string, string>): Heading {
  const known = (name: string): string => aliases.get(name) ?? name;
  return { ...heading, from: heading.from && known(heading.from), to: heading.to.map(known) };
}

/** Outlook keeps a signed message whole, as one attachment with the real ones inside it. */
export function filesIn(
  attached: Properties,
  bytes: Uint8Array,
  damaged: (cause: string) => void,
): Attachment[] {
  const type = attached.text(PidTag.AttachMimeTag).toLowerCase();
  const name = attached.text(PidTag.AttachLongFilename) || attached.text(PidTag.AttachFilename);
  const inline = attached.text(PidTag.AttachContentId) !== "" && type.startsWith("image/");
  const signed = type === "multipart/signed"
    ? attachmentsOf(split(bufferOf(bytes).toString("latin1")), false, damaged)
    : [];
  return [attachmentOf(name || null, [bytes], inline), ...signed];
}

/** Outlook writes the year 4501 for "never". */
function timeOf(item: Properties, id: number): string | null {
  const time = item.time(id);
  return time && time > "1970-01-02" && time < "4500" ? time : null;
}
