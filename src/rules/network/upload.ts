import { conversation } from "../../tools/network/observations.ts";
import { pcapConversations } from "../../tools/network/tools.ts";
import { type CheckSpec, defineRule, holds, refuted, type Rule, untestable } from "../rule.ts";
import {
  type ConversationLead,
  endpointOf,
  leadsOf,
  subjectOf,
  vendorService,
  withCrowd,
} from "./conversation.ts";
import { approvedSoftware, isEstablished, owningProcess, unlikelyProgram } from "./owners.ts";

const MEGABYTE = 1_000_000;
/** Sent for each byte received. Browsing is the other way round, and a call is about even. */
const LOPSIDED = 10;

const bothDirections: CheckSpec<ConversationLead> = {
  id: "both-directions",
  role: "premise",
  question: "Does the capture hold both directions, so that they can be compared?",
  settle: ({ talk }) =>
    talk.answered > 0
      ? holds(`The server answered, with ${talk.bytes_received} bytes.`, talk)
      : untestable("Nothing from the server was captured.", talk),
};

const mediaStream: CheckSpec<ConversationLead> = {
  id: "media-stream",
  role: "explain",
  question: "Is it sound or video, as in a call or a shared screen?",
  settle: ({ talk }) =>
    talk.protocol === "udp" && ["stun", "rtp", "rtcp", "srtp"].includes(talk.service ?? "")
      ? holds(`The flow was set up as ${talk.service}, which calls use.`, talk)
      : refuted("The packets are of no protocol for calls.", talk),
};

/** A client sent far more to the outside than it took back. */
export const lopsidedUpload: Rule = defineRule<ConversationLead>({
  id: "network.upload",
  kind: "upload",
  techniques: ["T1048"],
  analyst: "network",
  scope: "host",
  survey: (scope) =>
    scope.has("pcap")
      ? [pcapConversations.call({ host: scope.host, min_bytes_sent: MEGABYTE })]
      : [],
  raise: (facts) =>
    leadsOf(
      facts.of(conversation).filter(({ reach }) => reach === "public" || reach === "proxy")
        .filter((talk) => talk.bytes_sent >= LOPSIDED * talk.bytes_received),
    ),
  checks: [
    bothDirections,
    vendorService,
    mediaStream,
    approvedSoftware,
    unlikelyProgram,
    owningProcess,
  ],
  describe: ({ talk, crowd }, settled) => ({
    ...withCrowd(
      `${talk.client} sent ${(talk.bytes_sent / MEGABYTE).toFixed(1)} MB to ${endpointOf(talk)}` +
        ` and received ${talk.bytes_received} bytes`,
      crowd,
    ),
    severity: isEstablished(settled) ? "high" : talk.bytes_sent >= 50 * MEGABYTE ? "medium" : "low",
    time: talk.time,
    subject: subjectOf(talk, settled),
    details: { bytes_sent: talk.bytes_sent, bytes_received: talk.bytes_received },
  }),
});
