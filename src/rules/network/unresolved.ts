import { reachOf } from "../../formats/indicators/addresses.ts";
import { conversation } from "../../tools/network/observations.ts";
import { pcapConversations } from "../../tools/network/tools.ts";
import { type CheckSpec, defineRule, holds, refuted, type Rule, untestable } from "../rule.ts";
import { type Conversation, endpointOf, leadOf } from "./conversation.ts";
import { CROWD } from "./crowd.ts";
import { approvedSoftware, owningProcess, processesOf, type TrafficLead } from "./owners.ts";

/** Few answers that a browser uses may be kept for longer. */
const CACHE_SECONDS = 300;
const MAX_CITED = 20;
/** A scan reaches millions of ports. `pcap_conversations` lists them all. */
const MAX_MEMBERS = 1000;

interface UnresolvedLead extends TrafficLead {
  talks: Conversation[];
  /** The client named each server, at a time when its lookup could have gone unseen. */
  unseen: boolean;
  /** The clients are outsiders who call a server that the capture was taken at. */
  served: boolean;
}

const lookupUnseen: CheckSpec<UnresolvedLead> = {
  id: "lookup-unseen",
  role: "explain",
  question: "Did the client look the name up where the capture could not see it?",
  settle({ talks, unseen, served, observations }) {
    if (served) {
      const reason = "Many clients on the Internet call the server, and their DNS is not captured.";
      return holds(reason, ...observations);
    }
    if (unseen) {
      const reason = "The client asked each server for a host by name, and its DNS answers had " +
        `been captured for under ${CACHE_SECONDS} s, or not at all.`;
      return holds(reason, ...observations);
    }
    return talks.some((talk) => isNamed(talk) || isEarly(talk))
      ? untestable("An answer may have been cached before the capture began, or been encrypted.")
      : refuted("The client's DNS had long been captured, and it named no host.", ...observations);
  },
};

/**
 * A client opened connections to public addresses that no DNS answer gave, as a program does whose
 * server is built into it. They make one lead a client, since file sharing opens thousands.
 */
export const unresolvedAddress: Rule = defineRule<UnresolvedLead>({
  id: "network.unresolved-address",
  kind: "unresolved-address",
  techniques: ["T1071", "T1095"],
  analyst: "network",
  scope: "host",
  survey: (scope) =>
    scope.has("pcap") ? [pcapConversations.call({ host: scope.host, unresolved: true })] : [],
  raise(facts) {
    const opened = facts.of(conversation)
      .filter((talk) => talk.protocol === "tcp" && talk.opened > 0 && !isResolver(talk));
    const served = servedIn(opened);
    const groups = Map.groupBy(
      opened,
      (talk) => served.has(talk) ? "served" : `${talk.client}${isUnseen(talk) ? " named" : ""}`,
    );
    return [...groups].map(([key, talks]) => {
      const parts = Map.groupBy(talks.map(leadOf), ({ talk }) => talk.destination);
      return {
        key,
        observations: talks.slice(0, MAX_CITED),
        talks,
        unseen: isUnseen(talks[0]),
        served: served.has(talks[0]),
        servers: [...new Set(talks.flatMap(({ addresses }) => addresses))],
        covers: (flow) =>
          parts.get(flow.domain ?? flow.destination_address!)?.some(({ covers }) => covers(flow)) ??
            false,
      };
    });
  },
  checks: [lookupUnseen, approvedSoftware, owningProcess],
  describe({ talks, servers }, settled) {
    const [first] = talks;
    const where = servers.length > 1
      ? `${servers.length} addresses that`
      : `${endpointOf({ ...first, destination: servers[0] })}, which`;
    return {
      title: `${first.client} connected to ${where} no captured DNS answer gave`,
      severity: "low",
      time: first.time,
      subject: { client: first.client, processes: processesOf(settled) },
      details: { conversations: talks.length },
      members: talks.slice(0, MAX_MEMBERS).map((
        { destination, addresses, port, time, connections, answered },
      ) => (
        { destination, addresses, port, time, connections, answered }
      )),
    };
  },
});

/** The calls to a server from a crowd of public addresses whose own lookups are elsewhere. */
function servedIn(talks: Conversation[]): Set<Conversation> {
  const outside = talks.filter(({ client, dns_watched_seconds }) =>
    dns_watched_seconds === null && reachOf(client) === "public"
  );
  const crowds = Map.groupBy(outside, ({ addresses }) => addresses[0]).values()
    .filter((calls) => new Set(calls.map(({ client }) => client)).size >= CROWD);
  return new Set(crowds.flatMap((calls) => calls));
}

/** A resolver has to be reached by its address. */
function isResolver({ service, port, bytes_sent }: Conversation): boolean {
  if (port === 53) return service === "dns" || bytes_sent === 0;
  return port === 853 && (service === "tls" || bytes_sent === 0);
}

function isUnseen(talk: Conversation): boolean {
  return isNamed(talk) && isEarly(talk);
}

function isNamed({ destination, addresses }: Conversation): boolean {
  return !addresses.includes(destination);
}

function isEarly({ dns_watched_seconds }: Conversation): boolean {
  return (dns_watched_seconds ?? 0) < CACHE_SECONDS;
}
