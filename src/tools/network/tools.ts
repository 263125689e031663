import { z } from "zod";
import type { Capture, Message } from "../../formats/pcap/capture.ts";
import { recordName, responseName } from "../../formats/pcap/dns_codes.ts";
import { formatOptionalTime } from "../../formats/time.ts";
import { remembered } from "../external/cache.ts";
import { FILTER, type Filter, HostArgument, matching } from "../filter.ts";
import { type Citation, lazyRows, type Observation, type Rows } from "../observation.ts";
import { defineTool, type Tool, type ToolSpec } from "../tool.ts";
import { byTime, connectionOf } from "./connections.ts";
import { countLogons } from "./logons.ts";
import * as observed from "./observations.ts";
import { trafficOf } from "./traffic.ts";

const COMMON = {
  host: HostArgument,
  source: z.string().optional().describe("One capture. Without it, all of the host's."),
  contains: FILTER.contains,
  from: FILTER.from,
  to: FILTER.to,
};
const SHARED: Pick<ToolSpec<never>, "roles" | "binaries"> = {
  roles: ["network"],
  binaries: ["tshark"],
};
const AtLeast = z.number().int().positive().optional();

type ToolOf<S extends z.ZodRawShape> = Tool<z.input<z.ZodObject<typeof COMMON & S>>>;

const CONVERSATIONS = {
  min_contacts: AtLeast.describe("Only those with this many connections or requests."),
  min_bytes_sent: AtLeast.describe("Only those in which the client sent this much."),
  unresolved: z.boolean().optional().describe("Only public addresses that no DNS answer gave."),
};

export const pcapConversations: ToolOf<typeof CONVERSATIONS> = defineTool({
  ...SHARED,
  name: "pcap_conversations",
  description:
    "Sums up who talked to whom in captures, with bytes each way and rhythm. Start here.",
  proves: "Those addresses exchanged that much. It shows neither the program nor the content.",
  input: { ...COMMON, ...CONVERSATIONS },
  async run(args, context) {
    const traffic = await trafficOf(context, args);
    const sumUp = async () => (await import("./conversations.ts")).conversationsOf(traffic);
    const all = await remembered(context, `conversations ${traffic.key}`, sumUp);
    const wanted = all.filter((row) =>
      row.contacts >= (args.min_contacts ?? 0) && row.bytes_sent >= (args.min_bytes_sent ?? 0) &&
      (!args.unresolved || (row.dns === "none" && row.reach === "public"))
    );
    return { observations: rows(wanted, args, (row) => ({ ...row })) };
  },
});

const CONNECTIONS = {
  addresses: z.array(z.string()).optional().describe("Only connections to these addresses."),
};

export const pcapConnections: ToolOf<typeof CONNECTIONS> = defineTool({
  ...SHARED,
  name: "pcap_connections",
  description: "Lists each TCP connection, and each run of UDP or ICMP, in captures.",
  proves: "The packets were seen. Where the opening was not, the ports decide who is the client.",
  input: { ...COMMON, ...CONNECTIONS },
  async run(args, context) {
    const { flows, sources, resolutions } = await trafficOf(context, args);
    const servers = args.addresses && new Set(args.addresses);
    const wanted = flows.filter(({ server }) => servers?.has(server) ?? true);
    return {
      observations: rows(
        wanted,
        args,
        (flow) => connectionOf(sources.get(flow)!, flow, resolutions),
      ),
    };
  },
});

const DOMAINS = {
  min_long_names: AtLeast.describe("Only domains with this many names long enough to carry data."),
};

export const pcapDomains: ToolOf<typeof DOMAINS> = defineTool({
  ...SHARED,
  name: "pcap_domains",
  description: "Sums up each client's DNS questions by registered domain.",
  proves: "The names were asked for. A resolver asks on behalf of others.",
  input: { ...COMMON, ...DOMAINS },
  async run(args, context) {
    const traffic = await trafficOf(context, args);
    const sumUp = async () => (await import("./lookups.ts")).lookupsOf(traffic);
    const all = await remembered(context, `lookups ${traffic.key}`, sumUp);
    const wanted = all.filter((row) => row.long_names >= (args.min_long_names ?? 0));
    return { observations: rows(wanted, args, (row) => ({ ...row })) };
  },
});

const pcapDns = defineMessageTool(
  {
    name: "pcap_dns",
    description: "Lists DNS, mDNS and LLMNR questions and answers in captures.",
    proves:
      "The name was looked up, not that it was visited. Cached and encrypted lookups are unseen.",
  },
  (capture) => capture.dns,
  ({ name, type, code, addresses, aliases }, cited, exchange) =>
    observed.dnsMessage.make("pcap", cited, {
      ...exchange,
      name,
      record: type === null ? null : recordName(type),
      response: code === null ? null : responseName(code),
      addresses,
      aliases,
    }),
);

const pcapHttp = defineMessageTool(
  {
    name: "pcap_http",
    description: "Lists unencrypted HTTP requests in captures, each with the status of its answer.",
    proves: "The request was sent. A client can claim any host and user agent.",
  },
  (capture) => capture.http,
  ({ method, host, uri, userAgent: user_agent, status }, cited, exchange) =>
    observed.httpRequest.make("pcap", cited, {
      ...exchange,
      method,
      host,
      uri,
      user_agent,
      status,
    }),
);

const pcapTls = defineMessageTool(
  {
    name: "pcap_tls",
    description: "Lists the server names that TLS and QUIC clients asked for in captures.",
    proves: "The client asked for that name. It does not show that the server owns it.",
  },
  (capture) => capture.tls,
  ({ name }, cited, exchange) => observed.tlsHello.make("pcap", cited, { ...exchange, name }),
);

const pcapSmtp = defineMessageTool(
  {
    name: "pcap_smtp",
    description: "Lists mail sent by unencrypted SMTP in captures: sender, recipients and subject.",
    proves: "The message was offered to the server, not that it was delivered or who wrote it.",
  },
  (capture) => capture.mail,
  ({ helo, sender, recipients, subject }, cited, exchange) =>
    observed.smtpMessage.make("pcap", cited, { ...exchange, helo, sender, recipients, subject }),
);

export const tools: Tool[] = [
  pcapConversations,
  pcapConnections,
  pcapDomains,
  pcapDns,
  pcapHttp,
  pcapTls,
  pcapSmtp,
  countLogons,
];

function defineMessageTool<M extends Message>(
  words: Pick<Tool, "name" | "description" | "proves">,
  messagesOf: (capture: Capture) => M[],
  observe: (message: M, cited: Citation[], exchange: observed.Exchange) => Observation,
): Tool {
  return defineTool({
    ...SHARED,
    ...words,
    input: COMMON,
    async run(args, context) {
      const { captures, sources } = await trafficOf(context, args);
      const messages = captures.flatMap(messagesOf).filter(({ flow }) => sources.has(flow));
      const make = (message: M): Observation => {
        const { frame, time, flow } = message;
        return observe(message, [{ source: sources.get(flow)!, row: frame }], {
          time: formatOptionalTime(time),
          client: flow.client,
          server: flow.server,
          port: flow.serverPort,
        });
      };
      return { observations: rows(messages.sort(byTime), args, make) };
    },
  });
}

/** Without a filter, only the page that is asked for is made. */
function rows<T>(items: T[], filter: Filter, make: (item: T) => Observation): Rows<Observation> {
  const keep = matching(filter);
  const filtered = filter.contains || filter.from || filter.to;
  return lazyRows(filtered ? items.filter((item) => keep(make(item))) : items, make);
}
