import type { EventType, LogEvent } from "../../formats/evtx/event.ts";
import { type Filter, matching } from "../filter.ts";
import { lazyRows, type Observation, type Rows } from "../observation.ts";
import { byTime, describeEvent, type Entry, type EventLog, identityOf } from "./event_log.ts";
import { logEvent } from "./observed.ts";

interface EventFilter extends Pick<Filter, "from" | "to" | "contains"> {
  channel?: string;
  provider?: string;
  event_ids?: number[];
  where?: Record<string, string[]>;
  recovered?: boolean;
}

/** The events that pass a filter, in order of time. Only a page of them is decoded whole. */
export function eventsOf(logs: EventLog[], filter: EventFilter): Rows<Observation> {
  const same = (value: string, wanted = value): boolean =>
    value.toLowerCase() === wanted.toLowerCase();
  const isType = ({ channel, provider, id }: EventType): boolean =>
    same(channel, filter.channel) && same(provider, filter.provider) &&
    (filter.event_ids?.includes(id) ?? true);
  const where = Object.entries(filter.where ?? {})
    .map(([name, values]) => ({
      name,
      values: new Set(values.map((value) => value.toLowerCase())),
    }));
  const hasValues = (event: LogEvent): boolean =>
    where.every(({ name, values }) =>
      values.has((event.field(name) ?? event.system(name) ?? "").toLowerCase())
    );
  const keep = matching(filter);
  // The index holds times to about a microsecond, so events at the very bounds are decoded.
  const bounds = [filter.from, filter.to].flatMap((time) => time ? [Date.parse(time)] : []);
  const isInDoubt = (instant: number): boolean =>
    !!filter.contains || bounds.some((bound) => !(Math.abs(instant - bound) > 1));

  const entries = logs.flatMap((log) => log.select(isType, filter)).filter((entry) => {
    const { log, ref, instant } = entry;
    return (where.length === 0 || hasValues(log.store.at(ref))) &&
      (!isInDoubt(instant) || keep(observationOf(entry)));
  });
  const listed = withoutCopies(entries)
    .filter((entry) => (filter.recovered ?? isRecovered(entry)) === isRecovered(entry));
  return lazyRows(listed.sort(byTime), observationOf);
}

function isRecovered({ log, ref }: Entry): boolean {
  return log.recovered.has(ref);
}

/** Drops a recovered record that is in use in some log, or was recovered from another. */
function withoutCopies(entries: Entry[]): Entry[] {
  const identityAt = ({ log, ref }: Entry): string => identityOf(log.store.at(ref));
  const instants = new Set(entries.filter(isRecovered).map(({ instant }) => instant));
  if (instants.size === 0) return entries;
  const seen = new Set(
    entries.filter((entry) => instants.has(entry.instant) && !isRecovered(entry)).map(identityAt),
  );
  return entries.filter((entry) =>
    !isRecovered(entry) || (!seen.has(identityAt(entry)) && seen.add(identityAt(entry)))
  );
}

function observationOf({ log, ref }: Entry): Observation {
  return logEvent.make(log.classAt(ref), log.store.cite(ref), describeEvent(log.store.at(ref)));
}
