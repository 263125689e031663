import { replyAddress } from "../../tools/mail/observations.ts";
import { listReplyAddresses } from "../../tools/mail/tools.ts";
import type { Observed } from "../../tools/observation.ts";
import { defineRule, holds, type Lead, refuted, type Rule } from "../rule.ts";
import { strangeReplies } from "./addresses.ts";

interface ReplyLead extends Lead {
  mail: Observed<typeof replyAddress>;
  reply: string;
}

const ROBOT = /^[^@]*(no.?reply|do.?not.?reply|notification|mailer|newsletter)[^@]*@/;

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
    return [...leads.values()];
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
  describe: ({ mail, reply }) => ({
    title: `Mail from ${mail.from} asks for replies at ${reply}`,
    severity: mail.authentic === false ? "medium" : "low",
    time: mail.time,
    subject: { sender: mail.from!, reply_to: reply },
    details: { subject: mail.subject, messages: mail.messages },
  }),
});
