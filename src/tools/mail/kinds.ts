import { bufferOf, hasMagic } from "../../formats/bytes.ts";
import { isMbox, isMessage, leadOf } from "../../formats/mail/signature.ts";
import type { EvidenceFile, SourceKind } from "../source.ts";
import { type Mailbox, observe } from "./mailbox.ts";
import { attachment, message, replyAddress } from "./observations.ts";

type Kind = SourceKind<Mailbox>;

const family: Omit<Kind, "recognise" | "read"> = {
  kind: "mail",
  class: "mail",
  provides: [message, attachment, replyAddress],
  observe: (box, _source, type) => observe(box, type),
};

const outlook: Kind = {
  ...family,
  names: [".pst", ".ost"],
  recognise: (file, head) => hasMagic(head, "!BDN") || isNamed(file, /\.(pst|ost)$/i),
  read: async (source, context) => (await import("./pst.ts")).readPst(source, context),
};

/** An mbox, or one message. */
const text: Kind = {
  ...family,
  names: [".mbox", ".eml"],
  folders: ["\\roaming\\thunderbird\\profiles"],
  recognise(file, head): boolean {
    const whole = bufferOf(head).toString("latin1");
    const start = whole.slice(leadOf(whole));
    return isMbox(start) || isMessage(start) || isNamed(file, /\.(mbox|eml)$/i);
  },
  read: async (source, context) => (await import("./mbox.ts")).readMailbox(source, context),
};

const outlookMessage: Kind = {
  ...family,
  names: [".msg"],
  // Other programs name their message catalogues so. One that starts with zeros may be damaged mail.
  recognise: (file, head) =>
    isNamed(file, /\.msg$/i) &&
    (hasMagic(head, "\xd0\xcf\x11\xe0") || hasMagic(head, "\0".repeat(512))),
  read: async (source) => (await import("./msg.ts")).readMsg(source),
};

/** Whether its name says that a file is mail, so that a damaged one fails aloud. */
function isNamed({ id, size }: EvidenceFile, ending: RegExp): boolean {
  // The Recycle Bin's note of a deleted file keeps that file's ending.
  return size > 0 && ending.test(id) && !/\/\$I[^/]*$/.test(id);
}

export const kinds: SourceKind[] = [outlook, text, outlookMessage];
