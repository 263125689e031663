import type { EventType } from "../../formats/evtx/event.ts";
import type { Heading } from "../../formats/sigma/rules.ts";
import { defineObservation, type ObservationType } from "../observation.ts";

export interface EventFields {
  time: string | null;
  channel: string;
  provider: string;
  event_id: number;
  record: string | null;
  computer: string | null;
  /** Set when it lay in space that the log no longer counts as used. */
  recovered?: true;
  fields: Record<string, string>;
}

/** One record of an event log. A kind that provides it has an `EventLog` for its value. */
export const logEvent: ObservationType<EventFields> = defineObservation("event");

interface MatchFields extends EventFields {
  rule: string;
  title: string;
  level: Heading["level"];
  techniques: string[];
  /** The name of the rule's file. A bundled one is named for its kind of finding. */
  file: string;
  /** The events that it stands for: repeats within the hour, or those of a burst. */
  count: number;
  last: string | null;
  /** The distinct values that a correlation counted. */
  values?: string[];
  /** The program, for a process. */
  path?: string;
  /** The command or script without its disguise, where it had one. */
  decoded?: string;
}

/** A Sigma rule matched. The event's fields are those of the first event that it matched. */
export const sigmaMatch: ObservationType<MatchFields> = defineObservation("sigma-match");

/** Each channel is written, and can be cleared, on its own. */
export function classOf({ channel }: EventType): string {
  return `evtx:${channel.toLowerCase()}`;
}
