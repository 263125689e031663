import { type Reach, reachOf } from "../../formats/indicators/addresses.ts";
import { isPublicName } from "../../formats/indicators/domains.ts";
import type { Flow } from "../../formats/pcap/flows.ts";
import { formatOptionalTime } from "../../formats/time.ts";
import type { Observed } from "../observation.ts";
import { conversation, type ConversationFields } from "./observations.ts";
import type { Traffic } from "./traffic.ts";

/** Contacts closer than this are one: a connection and its request, a page and its pictures. */
const BURST_SECONDS = 0.75;
const MAX_CITED = 10;

/** The flows of each client, grouped by destination and port, oldest first. */
export function conversationsOf(traffic: Traffic): Observed<typeof conversation>[] {
  const { resolutions, sources } = traffic;
  const requests = Map.groupBy(traffic.captures.flatMap(({ http }) => http), ({ flow }) => flow);
  const reaches = new Map<string, Reach>();
  const destinationOf = (flow: Flow): string => resolutions.nameOf(flow) ?? flow.server;
  const groups = Map.groupBy(
    traffic.flows,
    (flow) => `${flow.client} ${flow.protocol} ${flow.serverPort} ${destinationOf(flow)}`,
  );

  return [...groups.values()].map((flows) => {
    const [first] = flows;
    const destination = destinationOf(first);
    const addresses = [...new Set(flows.map(({ server }) => server))];
    const total = (of: (flow: Flow) => number | boolean): number =>
      flows.reduce((sum, flow) => sum + Number(of(flow)), 0);
    const contacts = flows.flatMap((flow) => [
      flow.start,
      ...requests.get(flow)?.map(({ seconds }) => seconds) ?? [],
    ]);
    const reach = reaches.getOrInsertComputed(first.server, reachOf);
    const dns = addresses.every((address) => resolutions.gave(address, destination))
      ? "name"
      : addresses.some((address) => resolutions.gave(address))
      ? "address"
      : "none";
    const cited = flows.slice(0, MAX_CITED)
      .map((flow) => ({ source: sources.get(flow)!, row: flow.frame }));
    return conversation.make("pcap", cited, {
      time: formatOptionalTime(first.time),
      client: first.client,
      destination,
      addresses,
      reach: reach === "private" && dns !== "name" && isPublicName(destination) ? "proxy" : reach,
      protocol: first.protocol,
      port: first.serverPort,
      service: flows.find(({ service }) => service)?.service ?? null,
      dns,
      dns_watched_seconds: resolutions.watched(first),
      connections: flows.length,
      opened: total(({ opened }) => opened),
      answered: total(({ answered }) => answered),
      seconds: rounded(flows.reduce((end, flow) => Math.max(end, flow.end), 0) - first.start),
      bytes_sent: total(({ sent }) => sent),
      bytes_received: total(({ received }) => received),
      ...rhythmOf(contacts),
    });
  });
}

/** Quantiles, unlike a variance, are not moved by a missed beat or a night asleep. */
function rhythmOf(
  times: number[],
): Pick<ConversationFields, "contacts" | "interval_seconds" | "jitter"> {
  const beats = [...Float64Array.from(times).sort()]
    .filter((time, index, all) => index === 0 || time - all[index - 1] >= BURST_SECONDS);
  const intervals = beats.slice(1).map((time, index) => time - beats[index]);
  if (intervals.length < 2) return { contacts: beats.length, interval_seconds: null, jitter: null };
  const median = quantile(intervals, 0.5);
  const jitter = quantile(intervals.map((interval) => Math.abs(interval / median - 1)), 0.8);
  return { contacts: beats.length, interval_seconds: rounded(median), jitter: rounded(jitter) };
}

function quantile(values: number[], share: number): number {
  return Float64Array.from(values).sort()[Math.ceil(values.length * share) - 1];
}

function rounded(value: number): number {
  return Math.round(value * 1000) / 1000;
}
