// How each format of the timeline spells a line.
import { bodyName } from "../../formats/ntfs/body_lines.ts";
import { csvCell, csvText } from "./csv.ts";

export const TIMELINE_FORMATS = ["timesketch", "timeline-csv", "ecs", "bodyfile"] as const;
export type TimelineFormat = typeof TIMELINE_FORMATS[number];

/** Its name in scratch. */
export const TIMELINE_FILE = "timeline";

export interface TimelineRequest {
  format: TimelineFormat;
  /** Put before each source, to tell one item of evidence from another. */
  prefix: string;
  /** Whether it starts the file, and so has the header. */
  first: boolean;
}

/** Where some lines come from. */
export interface Origin {
  type: string;
  host: string;
  source: string;
}

/** What a line is about. One subject may have several times. */
interface Subject {
  message: string;
  path?: string;
  /** `offset 1024` or `row 7`. */
  position: string;
  /** ECS members that only a finding has. */
  alert?: object;
}

/** The parts of a line, in order. Its time, message, path and position stand between them. */
export interface Layout {
  header: string;
  opening: string;
  meaning(text: string): string;
  /** Only for a format with a place for the path, besides the message. */
  path?: string;
  position: string;
  end(origin: Origin, alert?: object): string;
  /** For the message and the path. */
  escape(text: string): string;
}

const json = JSON.stringify;
const jsonText = (text: string): string => json(text).slice(1, -1);

export const LAYOUTS: Record<Exclude<TimelineFormat, "bodyfile">, Layout> = {
  "timesketch": {
    header: "",
    opening: `{"datetime":"`,
    meaning: (text) => `","timestamp_desc":${json(text)},"message":"`,
    position: `","position":"`,
    end: ({ type, host, source }) => `",${json({ data_type: type, host, source }).slice(1)}\n`,
    escape: jsonText,
  },
  "timeline-csv": {
    header: "datetime,timestamp_desc,message,position,data_type,host,source\n",
    opening: "",
    meaning: (text) => `,${csvCell(text)},"`,
    position: `",`,
    end: ({ type, host, source }) => `,${[type, host, source].map(csvCell)}\n`,
    escape: csvText,
  },
  "ecs": {
    header: "",
    opening: `{"@timestamp":"`,
    meaning: (text) => `","event.action":${json(text)},"message":"`,
    path: `","file.path":"`,
    position: `","labels.position":"`,
    end({ type, host, source }, alert): string {
      const event = { "event.kind": "event", "event.dataset": `probative.${type}`, ...alert };
      const place = { "host.name": host, "log.file.path": source, "ecs.version": "8.17.0" };
      return `",${json({ ...event, ...place }).slice(1)}\n`;
    },
    escape: jsonText,
  },
};

/** The last time that a four-digit year can hold. Few readers take a longer one. */
export const LAST_TIME = "9999-12-31T23:59:59.9999999Z";

/** Starts the message of a line whose time is later, and which is filed under {@link LAST_TIME}. */
export function lateNote(time: string): string {
  return `(at ${time}) `;
}

export function lineOf(
  format: TimelineFormat,
  time: string,
  meaning: string,
  subject: Subject,
  origin: Origin,
): string {
  const late = time.startsWith("+");
  const [filed, message] = late
    ? [LAST_TIME, lateNote(time) + subject.message]
    : [time, subject.message];
  if (format === "bodyfile") {
    const name = bodyName(`[${origin.source}] ${meaning}: ${message}`);
    return `0|${name}|0|-/----------|0|0|0${
      `|${Math.floor(Date.parse(filed) / 1000)}`.repeat(4)
    }\n`;
  }
  const layout = LAYOUTS[format];
  const path = layout.path && subject.path ? layout.path + layout.escape(subject.path) : "";
  return layout.opening + filed + layout.meaning(meaning) + layout.escape(message) + path +
    layout.position + subject.position + layout.end(origin, subject.alert);
}

export function positionOf(place: { offset: number } | { row: number }): string {
  return "row" in place ? `row ${place.row}` : `offset ${place.offset}`;
}
