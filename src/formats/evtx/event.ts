/** What events are dispatched on. Within one log, equal types are the same object. */
export interface EventType {
  readonly channel: string;
  readonly provider: string;
  readonly id: number;
}

/** An event, whether from a log or from an export. Every value is text, as Windows renders it. */
export interface LogEvent {
  readonly type: EventType;
  /** Milliseconds since 1970, for ordering and windows. NaN where the event has no time. */
  readonly instant: number;
  readonly time: string | null;
  /** It lay in space that the log no longer counts as used. */
  readonly recovered: boolean;
  /** A value under `System`. An attribute is named after its element: `Provider_Name`. */
  system(name: string): string | undefined;
  /** A value under `EventData` or `UserData`. Values that share a name are joined by newlines. */
  field(name: string): string | undefined;
  fields(): Record<string, string>;
}

/** Gives each distinct type one object. */
export class EventTypes {
  readonly #known = new Map<string, Map<string, Map<number, EventType>>>();

  /** The types of one provider in one channel, by event id. */
  family(channel: string, provider: string): Map<number, EventType> {
    return this.#known.getOrInsertComputed(channel, () => new Map())
      .getOrInsertComputed(provider, () => new Map());
  }

  of(channel: string, provider: string, id: number): EventType {
    return this.family(channel, provider).getOrInsert(id, { channel, provider, id });
  }
}

/** An event whose values are already text. */
export function plainEvent(
  type: EventType,
  time: string | null,
  system: Record<string, string | undefined>,
  data: Record<string, string>,
  recovered = false,
): LogEvent {
  return {
    type,
    time,
    instant: Date.parse(time ?? ""),
    recovered,
    system: (name) => Object.hasOwn(system, name) ? system[name] : undefined,
    field: (name) => Object.hasOwn(data, name) ? data[name] : undefined,
    fields: () => data,
  };
}
