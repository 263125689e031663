// What a capture shows. Each is cited by its frame, as Wireshark numbers them.
import type { Reach } from "../../formats/indicators/addresses.ts";
import { connection, type ConnectionFields } from "../host_observations.ts";
import { defineObservation, type ObservationType } from "../observation.ts";

interface FlowFields extends ConnectionFields {
  service: string | null;
  seconds: number;
  packets: number;
  /** For DNS, its first question. */
  query?: string;
}

/** The shared `connection`, with what only a capture knows of it. */
export const flow: ObservationType<FlowFields> = defineObservation(connection.name);

export interface Exchange {
  time: string | null;
  client: string;
  server: string;
  port: number | null;
}

interface DnsFields extends Exchange {
  name: string;
  /** `A`, `TXT`…; null for an announcement, which answers no question. */
  record: string | null;
  /** `NOERROR`, `NXDOMAIN`…; null for a query. */
  response: string | null;
  addresses: string[];
  aliases: string[];
}

export const dnsMessage: ObservationType<DnsFields> = defineObservation("dns");

interface HttpFields extends Exchange {
  method: string;
  host: string | null;
  uri: string;
  user_agent: string | null;
  status: number | null;
}

export const httpRequest: ObservationType<HttpFields> = defineObservation("http-request");

export const tlsHello: ObservationType<Exchange & { name: string }> = defineObservation(
  "tls-hello",
);

interface SmtpFields extends Exchange {
  helo: string | null;
  sender: string;
  recipients: string[];
  subject: string | null;
}

export const smtpMessage: ObservationType<SmtpFields> = defineObservation("smtp-message");

export interface ConversationFields {
  time: string | null;
  client: string;
  /** The name that TLS, HTTP or DNS gave the other side, or else its address. */
  destination: string;
  addresses: string[];
  /** A private address that was asked for a public name is taken for a proxy. */
  reach: Reach | "proxy";
  protocol: string;
  port: number | null;
  service: string | null;
  /** `name`: DNS gave every address for this name. `address`: for another. `none`: not at all. */
  dns: "name" | "address" | "none";
  /** For how long the client's DNS answers had been captured when it began; null if they were not. */
  dns_watched_seconds: number | null;
  connections: number;
  /** Those whose opening was captured. */
  opened: number;
  answered: number;
  seconds: number;
  bytes_sent: number;
  bytes_received: number;
  /** New connections and HTTP requests, with a burst counted as one. */
  contacts: number;
  /** The median time between contacts. */
  interval_seconds: number | null;
  /** Four intervals in five differ from the median by at most this share of it. */
  jitter: number | null;
}

/** All that one client exchanged with one destination on one port. */
export const conversation: ObservationType<ConversationFields> = defineObservation("conversation");

interface LookupFields {
  time: string | null;
  client: string;
  /** As registered: `example.co.uk`. */
  domain: string;
  resolvers: string[];
  records: string[];
  names: number;
  /** Distinct names that are long enough before the domain to carry data. */
  long_names: number;
  /** Their characters before the domain. */
  long_characters: number;
  /** Those with an answer that the client then connected to. */
  long_names_visited: number;
  examples: string[];
}

/** All that one client asked of DNS under one domain. */
export const domainLookups: ObservationType<LookupFields> = defineObservation("domain-lookups");
