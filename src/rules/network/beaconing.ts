import { conversation } from "../../tools/network/observations.ts";
import { pcapConversations } from "../../tools/network/tools.ts";
import { type CheckSpec, defineRule, holds, refuted, type Rule } from "../rule.ts";
import {
  type Conversation,
  type ConversationLead,
  endpointOf,
  leadsOf,
  subjectOf,
  vendorService,
  withCrowd,
} from "./conversation.ts";
import { approvedSoftware, isEstablished, owningProcess, unlikelyProgram } from "./owners.ts";

/** The looser the rhythm, the more contacts it takes before chance is an unlikely cause. */
const RHYTHMS = [{ contacts: 6, jitter: 0.05 }, { contacts: 9, jitter: 0.2 }, {
  contacts: 15,
  jitter: 0.45,
}];
const WEB = ["http", "tls", "quic"];
/** What tshark calls the protocols that keep a machine's time, names and address. */
const HOUSEKEEPING = ["ntp", "dns", "dhcp", "dhcpv6", "nbns", "snmp", "stun"];

const housekeeping: CheckSpec<ConversationLead> = {
  id: "housekeeping",
  role: "explain",
  question: "Is it a protocol that runs on a timer by design, such as NTP?",
  settle: ({ talk }) =>
    HOUSEKEEPING.includes(talk.service ?? "")
      ? holds(`The packets are ${talk.service}, which runs on a timer.`, talk)
      : refuted(`The packets are ${talk.service ?? "of no protocol that tshark knows"}.`, talk),
};

/** A client calls one destination on a timer, as an implant does, and as updaters and widgets do. */
export const beaconing: Rule = defineRule<ConversationLead>({
  id: "network.beaconing",
  kind: "beaconing",
  techniques: ["T1071"],
  analyst: "network",
  scope: "host",
  survey: (scope) =>
    scope.has("pcap")
      ? [pcapConversations.call({ host: scope.host, min_contacts: RHYTHMS[0].contacts })]
      : [],
  raise: (facts) => leadsOf(facts.of(conversation).filter(keepsTime).filter(couldCarryOrders)),
  checks: [housekeeping, vendorService, approvedSoftware, unlikelyProgram, owningProcess],
  describe: ({ talk, crowd }, settled) => ({
    ...withCrowd(
      `${talk.client} contacted ${endpointOf(talk)} ${talk.contacts} times, ` +
        `about every ${Math.round(talk.interval_seconds!)} s`,
      crowd,
    ),
    severity: isEstablished(settled) ? "high" : talk.reach === "private" ? "low" : "medium",
    time: talk.time,
    subject: subjectOf(talk, settled),
    details: {
      contacts: talk.contacts,
      interval_seconds: talk.interval_seconds,
      jitter: talk.jitter,
    },
  }),
});

function keepsTime({ contacts, jitter }: Conversation): boolean {
  return RHYTHMS.some((rhythm) => contacts >= rhythm.contacts && (jitter ?? 1) <= rhythm.jitter);
}

/** Inside a network, file, print and directory services are polled all day. */
function couldCarryOrders({ reach, protocol, service }: Conversation): boolean {
  if (reach !== "private") return reach !== "special";
  return protocol === "tcp" && (service === null || WEB.includes(service));
}
