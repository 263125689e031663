import { type Listed, readIndicatorList } from "../../formats/indicators/list.ts";
import { matcherOf } from "../../formats/indicators/matcher.ts";
import { baseName } from "../../formats/text.ts";
import type { Context } from "../context.ts";
import { describeEvent, EventLog } from "../events/event_log.ts";
import { logEvent } from "../events/observed.ts";
import { file } from "../host_observations.ts";
import { httpRequest } from "../network/observations.ts";
import { tools as networkTools } from "../network/tools.ts";
import type { Observation, Observed } from "../observation.ts";
import type { Scope } from "../scope.ts";
import { gapRow } from "../source.ts";
import { examineEach, filesOf, looseFiles } from "./files.ts";
import { textsOf } from "./inputs.ts";
import { hashesOf } from "./measure.ts";
import { indicatorHit } from "./observations.ts";

/** Of each indicator, in each class of source and type of observation. */
const MAX_LISTED = 3;
const MAX_REJECTED = 20;
const MAX_SHOWN = 500;
/** What a capture holds beside the connections that it provides. */
const MESSAGES = ["pcap_dns", "pcap_http", "pcap_tls", "pcap_smtp"];
/** Fields that are ours and not the evidence's, and versions, which look like addresses. */
const UNSEARCHED = /^(citations|type|class|artifact|volume|source)$|version$/i;
const DNS_QUERY = 22;

type Hit = Observed<typeof indicatorHit>;

/** Where a host's evidence holds the indicators of the user's lists. */
export async function sweep(context: Context, host: Scope): Promise<Hit[]> {
  const indicators = readLists(context);
  if (indicators.length === 0) return [];
  const matches = matcherOf(indicators);
  const groups = new Map<string, Hit[]>();
  const cited = new Set<string>();
  const search = (observation: Observation): void => {
    for (const text of textsIn(observation)) {
      for (const indicator of matches(text)) {
        // One event is listed both as itself and as the execution or connection that it records.
        const place = JSON.stringify([indicator, observation.citations]);
        if (cited.has(place)) continue;
        cited.add(place);
        const key = JSON.stringify([indicator, observation.class, observation.type]);
        const hits = groups.getOrInsert(key, []);
        if (hits.length < MAX_LISTED) hits.push(hitOf(indicator, observation, text));
        hits[0].count++;
      }
    }
  };

  const names = indicators.filter(({ kind }) => kind === "name" || kind === "path")
    .map(({ value }) => baseName(value));
  for await (const some of recorded(context, host, names)) {
    for (const observation of some) search(observation);
  }
  for (const { path, cite } of looseFiles(context.inventory, host)) {
    search({ type: file.name, class: "content", path, citations: cite(0, 0) });
  }
  if (indicators.some(({ kind }) => /^(md5|sha)/.test(kind))) {
    await examineEach(
      context,
      host.id,
      "iocs",
      await filesOf(context, host),
      async (one, bytes) => {
        const hashes = await hashesOf(bytes, context);
        if (matches(Object.values(hashes).join(" ")).length === 0) return;
        const citations = [
          ...one.cite(0, Math.min(bytes.size, 64)),
          ...one.record ? [one.record] : [],
        ];
        search({ type: "content", class: "content", ...{ hashes }, path: one.path, citations });
      },
    );
  }
  return [...groups.values()].flatMap((hits) =>
    hits.map((hit) => ({ ...hit, count: hits[0].count }))
  );
}

function readLists(context: Context): (Listed & { list: string })[] {
  const all = new Map<string, Listed & { list: string }>();
  for (const { name, text } of textsOf(context, "iocs", /./)) {
    const { indicators, rejected } = readIndicatorList(text);
    for (const one of indicators) {
      all.getOrInsert(`${one.kind} ${one.value.toLowerCase()}`, { ...one, list: name });
    }
    const rest = rejected.length > MAX_REJECTED
      ? `, and ${rejected.length - MAX_REJECTED} more`
      : "";
    const named = `not indicators, so not sought: ${
      rejected.slice(0, MAX_REJECTED).join(", ")
    }${rest}`;
    const row = indicators.length === 0
      ? gapRow(name, "iocs", "failed", rejected.length > 0 ? named : "it lists no indicator")
      : rejected.length > 0 && gapRow(name, "iocs", "partial", named);
    if (row) context.gap({ ...row, records: indicators.length });
  }
  return [...all.values()];
}

/** Every observation that a host's sources provide, but of files only those with these names. */
async function* recorded(
  context: Context,
  host: Scope,
  names: string[],
): AsyncGenerator<Iterable<Observation>> {
  for (const source of host.sources) {
    const { provides = [] } = source.kind;
    const value = provides.length > 0 ? await context.load(source) : undefined;
    if (value === undefined) continue;
    for (const type of provides.filter((type) => type !== logEvent)) {
      yield await source.kind.observe?.(value, source, type, type === file ? { names } : {}) ?? [];
    }
    if (value instanceof EventLog) yield eventsIn(value);
  }
  for (
    const tool of networkTools.filter(({ name }) => host.has("pcap") && MESSAGES.includes(name))
  ) {
    const { observations } = await tool.run({ host: host.id }, context);
    yield Array(observations.length).keys().flatMap((at) => [observations.at(at) ?? []].flat());
  }
}

/** One at a time, since a log can hold millions. */
function* eventsIn(log: EventLog): Generator<Observation> {
  for (const { ref } of log.select(() => true, {})) {
    const fields = describeEvent(log.store.at(ref));
    const event = logEvent.make(log.classAt(ref), log.store.cite(ref), fields);
    const isQuery = fields.event_id === DNS_QUERY && "QueryName" in fields.fields;
    yield isQuery ? { ...event, type: "dns" } : event;
  }
}

function textsIn(observation: Observation): string[] {
  const texts = httpRequest.is(observation) ? [`${observation.host}${observation.uri}`] : [];
  const collect = (value: unknown): void => {
    if (typeof value === "string") texts.push(value);
    else if (typeof value === "object" && value !== null) {
      for (const [name, inner] of Object.entries(value)) if (!UNSEARCHED.test(name)) collect(inner);
    }
  };
  collect(observation);
  return texts;
}

function hitOf(
  indicator: Listed & { list: string },
  seen: Observation & { hashes?: Record<string, string> },
  text: string,
): Hit {
  return indicatorHit.make(seen.class, seen.citations, {
    ...indicator,
    seen_as: seen.type,
    text: text.slice(0, MAX_SHOWN),
    time: seen.time ?? null,
    path: seen.path ?? null,
    hashes: seen.hashes,
    count: 0,
  });
}
