import { isPersonal } from "../../tools/browser/services.ts";
import { replyAddress } from "../../tools/mail/observations.ts";
import { listReplyAddresses } from "../../tools/mail/tools.ts";
import type { Observed } from "../../tools/observation.ts";
import { type Crowd, crowded } from "../network/crowd.ts";
import { defineRule, holds, refuted, type Rule } from "../rule.ts";
import { strangeReplies } from "./addresses.ts";

interface ReplyLead extends Crowd<ReplyLead> {
  mail: Observed<typeof replyAddress>;
  reply: string;
}

const ROBOT = /^[^@]*(no.?reply|do.?not.?reply|notification|mailer|newsletter)[^@]*@/;

const isService = ({ bulk, from }: ReplyLead["mail"]): boolean => bulk || ROBOT.test(from!);

/** A message names one sender, and has replies go to someone else. It never passes `anomaly`. */
export const divertedReply: Rule = defineRule<ReplyLead>({
  id: "mail.reply-address",
  kind: "reply-address",
  techniques: ["T1656"],
  analyst: "network",
  scope: "host",
  survey: (scope) => scope.has("mail") ? [listReplyAddresses.call({ host: scope.host })] : [],
  raise(facts) {
    const leads = new Map<string, ReplyLead>();
    for (const mail of facts.of(replyAddress).filter(({ direction }) => direction !== "sent")) {
      const [reply] = strangeReplies(mail);
      const key = `${mail.from} ${reply} ${mail.bulk} ${mail.authentic}`;
      if (reply) leads.getOrInsert(key, { key, observations: [mail], mail, reply });
    }
    // Contact forms, shops and agencies do this daily.
    return crowded([...leads.values()], ({ mail, reply }) => {
      const isEveryday = mail.authentic !== false && !isPersonal(reply) && !isService(mail);
      return isEveryday ? "between businesses" : undefined;
    });
  },
  checks: [{
    id: "list-or-newsletter",
    role: "explain",
    question: "Is it from a list, a newsletter or a service that writes for others?",
    settle({ mail }) {
      if (mail.authentic === false) {
        return refuted("It failed DMARC, so its marks of a list prove nothing.", mail);
      }
      if (mail.bulk) return holds("Its header marks it as list or bulk mail.", mail);
      return ROBOT.test(mail.from!)
        ? holds(`${mail.from} is named as an address that takes no replies.`, mail)
        : refuted("It has no mark of a list, and its sender is named as a person.", mail);
    },
  }],
  describe: ({ mail, reply, crowd }) => ({
    title: crowd
      ? `${crowd.length} senders ask for replies at another organisation`
      : `Mail from ${mail.from} asks for replies at ${reply}`,
    ...crowd &&
      {
        members: crowd.map(({ mail: { from, subject, time }, reply }) => ({
          sender: from,
          reply_to: reply,
          subject,
          time,
        })),
      },
    severity: mail.authentic === false ? "medium" : "low",
    time: mail.time,
    subject: { sender: mail.from!, reply_to: reply },
    details: { subject: mail.subject, messages: mail.messages },
  }),
});
