// How each format of the timeline spells a line.
import { csvCell } from "./csv.ts";

export const TIMELINE_FORMATS = ["timesketch", "timeline-csv", "ecs", "bodyfile"] as const;
export type TimelineFormat = typeof TIMELINE_FORMATS[number];

/** Its name in scratch. */
export const TIMELINE_FILE = "timeline";

export interface TimelineRequest {
  format: TimelineFormat;
  /** Put before each source, to tell one item of evidence from another. */
  prefix: string;
}

/** Where some lines come from. */
export interface Origin {
  type: string;
  host: string;
  source: string;
}

/** What a line is about. One subject may have several times. */
export interface Subject {
  message: string;
  path?: string;
  /** `offset 1024` or `row 7`. */
  position: string;
  /** ECS members that only a finding has. */
  alert?: object;
}

/** A line is `opening`, its time, `meaning`, `subject` and `origin`, so that each is spelt once. */
export interface Layout {
  header: string;
  opening: string;
  meaning(text: string): string;
  subject(subject: Subject): string;
  origin(origin: Origin): string;
}

const json = JSON.stringify;

export const LAYOUTS: Record<Exclude<TimelineFormat, "bodyfile">, Layout> = {
  "timesketch": {
    header: "",
    opening: `{"datetime":"`,
    meaning: (text) => `","timestamp_desc":${json(text)}`,
    subject: ({ message, position }) => `,"message":${json(message)},"position":"${position}"`,
    origin: ({ type, host, source }) => `,${json({ data_type: type, host, source }).slice(1)}\n`,
  },
  "timeline-csv": {
    header: "datetime,timestamp_desc,message,position,data_type,host,source\n",
    opening: "",
    meaning: (text) => `,${csvCell(text)}`,
    subject: ({ message, position }) => `,${csvCell(message)},${position}`,
    origin: ({ type, host, source }) => `,${[type, host, source].map(csvCell)}\n`,
  },
  "ecs": {
    header: "",
    opening: `{"@timestamp":"`,
    meaning: (text) => `","event.action":${json(text)}`,
    subject: ({ message, path, position, alert }) =>
      `,"message":${json(message)}${path ? `,"file.path":${json(path)}` : ""}` +
      `,"labels.position":"${position}",${
        alert ? json(alert).slice(1, -1) : `"event.kind":"event"`
      }`,
    origin: ({ type, host, source }) =>
      `,${
        json({
          "event.dataset": `probative.${type}`,
          "host.name": host,
          "log.file.path": source,
          "ecs.version": "8.17.0",
        }).slice(1)
      }\n`,
  },
};

/** The last time that a four-digit year can hold. Few readers take a longer one. */
export const LAST_TIME = "9999-12-31T23:59:59.9999999Z";

/** One whole line. A time past {@link LAST_TIME} is filed there, and told in the message. */
export function lineOf(
  format: TimelineFormat,
  time: string,
  meaning: string,
  subject: Subject,
  origin: Origin,
): string {
  const late = time.startsWith("+");
  const message = late ? `${subject.message} (its time is ${time})` : subject.message;
  const filed = late ? LAST_TIME : time;
  if (format === "bodyfile") {
    const name = bodyName(`[${origin.source}] ${meaning}: ${message}`);
    return `0|${name}|0|-/----------|0|0|0${
      `|${Math.floor(Date.parse(filed) / 1000)}`.repeat(4)
    }\n`;
  }
  const layout = LAYOUTS[format];
  return layout.opening + filed + layout.meaning(meaning) +
    layout.subject({ ...subject, message }) + layout.origin(origin);
}

export function positionOf(place: { offset: number } | { row: number }): string {
  return "row" in place ? `row ${place.row}` : `offset ${place.offset}`;
}

/** mactime reads these escapes back. */
export function bodyName(text: string): string {
  return text.replace(/[%|\p{Cc}]/gu, encodeURIComponent);
}
