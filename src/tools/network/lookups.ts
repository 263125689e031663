import { registeredDomain } from "../../formats/indicators/domains.ts";
import { recordName } from "../../formats/pcap/dns_codes.ts";
import { formatOptionalTime } from "../../formats/time.ts";
import type { Observed } from "../observation.ts";
import { byTime } from "./connections.ts";
import { domainLookups } from "./observations.ts";
import type { Traffic } from "./traffic.ts";

/** Characters before the domain. People and most machines name hosts in fewer. */
const LONG_NAME = 20;
/** Service records and reverse lookups are long, but in many short labels. */
const LONG_LABEL = 16;
const MAX_EXAMPLES = 5;

/** The questions of each client, grouped by the domain that they fall under, oldest first. */
export function lookupsOf(traffic: Traffic): Observed<typeof domainLookups>[] {
  const visited = new Set(traffic.flows.map(({ client, server }) => `${client} ${server}`));
  const domains = new Map<string, string | null>();
  const messages = traffic.captures.flatMap(({ dns }) => dns)
    .filter(({ flow, type }) =>
      flow.service === "dns" && type !== null && traffic.sources.has(flow)
    )
    .filter(({ name }) => domains.getOrInsertComputed(name, registeredDomain));
  const groups = Map.groupBy(
    messages.sort(byTime),
    ({ flow, name }) => `${flow.client} ${domains.get(name)}`,
  );

  return [...groups.values()].map((group) => {
    const [{ time, name, flow: { client } }] = group;
    const domain = domains.get(name)!;
    const byName = [...Map.groupBy(group, ({ name }) => name).values()];
    const prefixOf = (name: string): string =>
      name.slice(0, Math.max(0, name.length - domain.length - 1));
    const long = byName.filter(([{ name }]) => isLong(prefixOf(name)));
    const examples = (long.length > 0 ? long : byName).slice(0, MAX_EXAMPLES).map(([one]) => one);
    const cited = examples
      .map(({ flow, frame }) => ({ source: traffic.sources.get(flow)!, row: frame }));
    return domainLookups.make("pcap", cited, {
      time: formatOptionalTime(time),
      client,
      domain,
      resolvers: [...new Set(group.map(({ flow }) => flow.server))],
      records: [...new Set(group.map(({ type }) => recordName(type!)))],
      names: byName.length,
      long_names: long.length,
      long_characters: long.reduce((sum, [{ name }]) => sum + prefixOf(name).length, 0),
      long_names_visited: long.filter((same) =>
        same.some(({ addresses }) =>
          addresses.some((to) => visited.has(`${client} ${to}`))
        )
      ).length,
      examples: examples.map(({ name }) => name),
    });
  });
}

function isLong(prefix: string): boolean {
  return prefix.length >= LONG_NAME && prefix.split(".").some(({ length }) => length >= LONG_LABEL);
}
