import { domainLookups } from "../../tools/network/observations.ts";
import { pcapDomains } from "../../tools/network/tools.ts";
import type { Observed } from "../../tools/observation.ts";
import { type CheckSpec, defineRule, holds, refuted, type Rule } from "../rule.ts";
import { isUnder } from "./conversation.ts";
import {
  approvedSoftware,
  isEstablished,
  owningProcess,
  processesOf,
  type TrafficLead,
  unlikelyProgramOrScript,
} from "./owners.ts";

const MIN_LONG_NAMES = 15;
/** Security products and mail filters that ask about a file or a sender by putting it in a name. */
const REPUTATION_SERVICES = [
  "sophosxl.net",
  "mcafee.com",
  "trendmicro.com",
  "e5.sk",
  "spamhaus.org",
  "spamhaus.net",
  "surbl.org",
  "uribl.com",
  "senderbase.org",
  "barracudabrts.com",
  "cymru.com",
];

interface TunnelLead extends TrafficLead {
  lookups: Observed<typeof domainLookups>;
}

const realHosts: CheckSpec<TunnelLead> = {
  id: "real-hosts",
  role: "explain",
  question: "Are the names those of real hosts, as content networks give out?",
  settle({ lookups }) {
    const { long_names, long_names_visited } = lookups;
    const reason = `The client connected to the answer for ${long_names_visited} of ${long_names}.`;
    return (long_names_visited * 2 > long_names ? holds : refuted)(reason, lookups);
  },
};

const reputationService: CheckSpec<TunnelLead> = {
  id: "reputation-service",
  role: "explain",
  question: "Is the domain that of a security product that looks up hashes by DNS?",
  settle: ({ lookups }) =>
    REPUTATION_SERVICES.includes(lookups.domain)
      ? holds(`${lookups.domain} is such a service.`, lookups)
      : refuted(`${lookups.domain} is not among the services that we know.`, lookups),
};

/** A client asked for many different long names under one domain, which is how DNS carries data. */
export const dnsTunnel: Rule = defineRule<TunnelLead>({
  id: "network.dns-tunnel",
  kind: "dns-tunnel",
  techniques: ["T1071.004", "T1048.003"],
  analyst: "network",
  scope: "host",
  survey: (scope) =>
    scope.has("pcap")
      ? [pcapDomains.call({ host: scope.host, min_long_names: MIN_LONG_NAMES })]
      : [],
  raise: (facts) =>
    facts.of(domainLookups).map((lookups) => ({
      key: `${lookups.client} ${lookups.domain}`,
      observations: [lookups],
      lookups,
      servers: lookups.resolvers,
      covers: ({ source_address, query = "" }) =>
        source_address === lookups.client && isUnder(query, lookups.domain),
    })),
  checks: [realHosts, reputationService, approvedSoftware, unlikelyProgramOrScript, owningProcess],
  describe({ lookups }, settled) {
    const { client, domain, long_names, long_characters, records, examples, time } = lookups;
    return {
      title:
        `${client} put ${long_characters} characters into ${long_names} DNS names under ${domain}`,
      severity: isEstablished(settled) ? "high" : "medium",
      time,
      subject: { client, domain, processes: processesOf(settled) },
      details: { records, examples },
    };
  },
});
