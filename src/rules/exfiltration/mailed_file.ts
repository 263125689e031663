import { secondsBetween } from "../../formats/time.ts";
import { isPersonal } from "../../tools/browser/services.ts";
import { attachment, hashedFile, SKEW_SECONDS } from "../../tools/mail/observations.ts";
import { matchAttachments } from "../../tools/mail/tools.ts";
import type { Observed } from "../../tools/observation.ts";
import type { Facts } from "../facts.ts";
import { defineRule, holds, type Lead, refuted, type Rule, untestable } from "../rule.ts";
import { areColleagues } from "./addresses.ts";

interface Match {
  mail: Observed<typeof attachment>;
  /** The oldest file with its content. */
  file: Observed<typeof hashedFile>;
}

interface MatchLead extends Lead {
  /** All went the same way, so the first stands for them. */
  matches: Match[];
}

const MAX_EXHIBITS = 10;
const SIGNATURE_SIZE = 50_000;

export const byHash = ({ sha256 }: { sha256: string }): string => sha256;

/** A logo or a card, which a mail program adds from a file to whatever its user writes. */
function isSignature({ path, size }: Match["mail"]): boolean {
  return size < SIGNATURE_SIZE && /\.(png|jpe?g|gif|bmp|vcf)$/i.test(path ?? "");
}

function outsiders({ from, to }: Match["mail"]): string[] {
  return to.filter((address) => !from || !areColleagues(from, address));
}

/** A recipient at a public service whose address spells the sender's first and last name. */
function ownMailbox(mail: Match["mail"]): string | undefined {
  if (!mail.from || isPersonal(mail.from)) return;
  const spellings = [mail.from_name ?? "", mail.from.split("@")[0]]
    .map((name) => name.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").match(/[a-z]{3,}/g))
    .filter((words) => words && words.length > 1);
  return outsiders(mail).filter(isPersonal).find((address) =>
    spellings.some((words) => spells(address.split("@")[0], words!))
  );
}

/** Whether a mailbox has these words and at most an initial more: `dan` is not `jordan`. */
function spells(mailbox: string, words: string[]): boolean {
  const rest = words.reduce((left, word) => left.replace(word, " "), mailbox.split("+")[0]);
  return words.every((word) => mailbox.includes(word)) && !/[a-z]{2}|^[a-z] | [a-z]\d*$/.test(rest);
}

function cameByMail({ mail, file }: Match): boolean {
  if (mail.direction === "sent" || ownMailbox(mail)) return false;
  return file.created && mail.time
    ? secondsBetween(mail.time, file.created) >= -SKEW_SECONDS
    : mail.direction === "received";
}

function raise(facts: Facts): MatchLead[] {
  const matches = facts.of(attachment).filter((mail) => !isSignature(mail)).map((mail): Match => ({
    mail,
    file: facts.where(hashedFile, byHash, mail.hashes.sha256)
      .reduce((a, b) => (b.created ?? "~") < (a.created ?? "~") ? b : a),
  }));
  // Sending files is most of office work, so all that one sender sent to businesses is one lead.
  const wayOf = ({ mail, file }: Match): string => {
    if (cameByMail({ mail, file })) return "in";
    const outside = outsiders(mail);
    const where = ownMailbox(mail) ?? outside.find(isPersonal) ?? outside.length > 0;
    // So is all that came in and was here already, such as logos and returned drafts.
    const isInbound = mail.direction === "received" && typeof where === "boolean";
    return `${isInbound ? "" : mail.from} ${mail.direction} ${where}`;
  };
  return [...Map.groupBy(matches, wayOf)].map(([key, matches]) => ({
    key,
    matches,
    observations: matches.slice(0, MAX_EXHIBITS).flatMap(({ mail, file }) => [mail, file]),
  }));
}

/** An attachment has the very bytes of a file on the host. */
export const mailedFile: Rule = defineRule<MatchLead>({
  id: "mail.attachment-match",
  kind: "attachment-match",
  techniques: ["T1567"],
  analyst: "network",
  scope: "host",
  survey: (scope) => scope.has("mail") ? [matchAttachments.call({ host: scope.host })] : [],
  raise,
  checks: [{
    id: "saved-from-mail",
    role: "explain",
    question: "Did the file come here with the message?",
    settle: ({ matches: [match], matches: [{ mail, file }] }) =>
      cameByMail(match)
        ? holds(`${file.path} is not older than the message, which came in.`, mail, file)
        : refuted("The message went out, or the file was here before it.", mail, file),
  }, {
    id: "colleagues",
    role: "explain",
    question: "Did it stay within the sender's organisation?",
    settle({ matches: [{ mail }] }) {
      const [outsider] = outsiders(mail);
      if (outsider) return refuted(`It is addressed to ${outsider}.`, mail);
      return mail.to.length > 0
        ? holds("Every recipient is at the sender's own domain.", mail)
        : untestable("The message names no recipient.", mail);
    },
  }, {
    id: "sent-home",
    role: "establish",
    question: "Was it sent from a work address to a personal mailbox in the sender's own name?",
    settle({ matches: [{ mail, file }] }) {
      const own = ownMailbox(mail);
      if (!own) return refuted("No recipient at a public service bears the sender's name.", mail);
      return mail.direction === "unknown"
        ? untestable(
          "It is in no folder of sent mail and has no server's stamp: it may be a draft.",
        )
        : holds(`${mail.from} sent ${own} a file with the SHA-256 of ${file.path}.`, mail, file);
    },
  }, {
    id: "here-first",
    role: "gate",
    question: "Was the file on the volume before the message was sent?",
    settle({ matches: [{ mail, file }] }) {
      if (!file.created || !mail.time) return untestable("One of the two has no time.");
      return file.created <= mail.time
        ? holds(`It was created at ${file.created}, and sent at ${mail.time}.`, file, mail)
        : refuted(`It was created at ${file.created}, after the message.`, file, mail);
    },
  }],
  describe({ matches, matches: [{ mail, file }] }) {
    const recipient = ownMailbox(mail) ?? outsiders(mail).find(isPersonal) ?? outsiders(mail)[0] ??
      mail.to[0] ?? "nobody";
    const others = matches.length > 1 ? `, and ${matches.length - 1} more attachments match` : "";
    return {
      title: `${file.path} is attached to mail from ${mail.from} to ${recipient}${others}`,
      severity: ownMailbox(mail) ? "high" : "low",
      time: mail.time,
      subject: { path: file.path, sha256: file.sha256, recipient },
      members: matches.map(({ file: { path, sha256 }, mail: { time, subject, to } }) => (
        { path, sha256, time, subject, to: to.join(", ") }
      )),
    };
  },
});
