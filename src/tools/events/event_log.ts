import type { EventType, LogEvent } from "../../formats/evtx/event.ts";
import { Series } from "../../formats/evtx/series.ts";
import type { Plan } from "../../formats/sigma/matcher.ts";
import type { Span } from "../../guard/coverage.ts";
import type { Filter } from "../filter.ts";
import type { Citation } from "../observation.ts";
import { Hits } from "./hits.ts";
import { classOf, type EventFields } from "./observed.ts";
import type { Sigma } from "./sigma.ts";

/** Where events are kept, each under a number: its offset in a log, or its row in an export. */
interface Store {
  /** The event may be a cursor, good only until the next call. */
  at(ref: number): LogEvent;
  cite(ref: number): Citation[];
  /** For what is not an event log. */
  classAt?(ref: number): string;
}

/** The events of one type, in the order of their source. */
interface Column {
  refs: Series;
  instants: Series;
  plan: Plan | undefined;
}

export interface Entry {
  log: EventLog;
  ref: number;
  instant: number;
}

/** All that is kept of a log: where each event is, by type and time, and what Sigma matched. */
export class EventLog {
  readonly hits: Hits = new Hits();
  readonly recovered: Set<number> = new Set();
  readonly #columns = new Map<EventType, Column>();
  readonly #liveChannels = new Set<string>();

  constructor(readonly store: Store, readonly sigma: Sigma) {}

  add(event: LogEvent, ref: number): void {
    const { type } = event;
    let column = this.#columns.get(type);
    if (!column) {
      column = { refs: new Series(), instants: new Series(), plan: this.sigma.planFor(type) };
      this.#columns.set(type, column);
      if (!event.recovered) this.#liveChannels.add(type.channel);
    }
    column.refs.push(ref);
    column.instants.push(event.instant);
    if (event.recovered) this.recovered.add(ref);
    column.plan?.(event, (rule, fields) => this.hits.add(rule, fields, event, ref));
  }

  /**
   * Windows reuses its buffers, so the slack of one log holds records of others, which mostly
   * have them too.
   */
  isForeign(type: EventType): boolean {
    return !this.#liveChannels.has(type.channel);
  }

  /** The events of some types, in the order of their source. It may give a few outside the times. */
  select(wanted: (type: EventType) => unknown, { from, to }: Pick<Filter, "from" | "to">): Entry[] {
    const earliest = from ? Date.parse(from) - 1 : -Infinity;
    const latest = to ? Date.parse(to) + 1 : Infinity;
    const entries: Entry[] = [];
    for (const [type, { refs, instants }] of this.#columns) {
      if (!wanted(type)) continue;
      for (let i = 0; i < refs.length; i++) {
        const instant = instants.at(i);
        if (instant < earliest || instant > latest) continue;
        entries.push({ log: this, ref: refs.at(i), instant });
      }
    }
    return entries.sort((a, b) => a.ref - b.ref);
  }

  /** The times of its oldest and newest events. Recovered ones say nothing of what it covers. */
  get span(): Span {
    let [earliest, latest] = [Infinity, -Infinity];
    let [first, last]: (number | undefined)[] = [];
    for (const { refs, instants } of this.#columns.values()) {
      for (let i = 0; i < refs.length; i++) {
        const instant = instants.at(i);
        if (!(instant < earliest || instant >= latest) || this.recovered.has(refs.at(i))) continue;
        if (instant < earliest) [earliest, first] = [instant, refs.at(i)];
        if (instant >= latest) [latest, last] = [instant, refs.at(i)];
      }
    }
    const timeAt = (ref?: number): string | null =>
      ref === undefined ? null : this.store.at(ref).time;
    return { first: timeAt(first), last: timeAt(last) };
  }

  classAt(ref: number): string {
    return this.store.classAt?.(ref) ?? classOf(this.store.at(ref).type);
  }
}

export function describeEvent(event: LogEvent): EventFields {
  return {
    time: event.time,
    channel: event.type.channel,
    provider: event.type.provider,
    event_id: event.type.id,
    record: event.system("EventRecordID") ?? null,
    computer: event.system("Computer") || null,
    ...event.recovered && { recovered: true },
    fields: event.fields(),
  };
}

/** The same for every copy of an event: in a log, in another's slack, in a backup or an export. */
export function identityOf(event: LogEvent): string {
  const { channel, id } = event.type;
  const second = Math.floor(event.instant / 1000);
  return `${channel}\0${id}\0${event.system("Computer")}\0${
    event.system("EventRecordID")
  }\0${second}`;
}

export function byTime(a: { instant: number }, b: { instant: number }): number {
  return (a.instant || 0) - (b.instant || 0);
}
