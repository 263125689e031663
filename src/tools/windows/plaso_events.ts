import { XMLParser } from "fast-xml-parser";
import { EvidenceError } from "../../evidence/byte_source.ts";
import { evtxecmdEvent } from "../../formats/evtx/evtxecmd.ts";
import type { LogEvent } from "../../formats/evtx/event.ts";
import { readTime } from "../../formats/table/dates.ts";
import { type Cells, defineLayout } from "../../formats/table/layout.ts";
import { eventTableKind } from "../events/kinds.ts";
import type { SourceKind } from "../source.ts";
import { EVENT_ROW, PLASO } from "./layouts.ts";

const EVENTS = defineLayout({ ...PLASO, optional: { xml: ["text", "xml_string"] } });

/** It gives XML the shape that EvtxECmd does, so that one reader serves both. */
const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  parseTagValue: false,
  htmlEntities: true,
  // plaso pads hex numbers and times with zeros, and Windows does not.
  tagValueProcessor: (_tag: string, text: string): string =>
    text.replace(/^0x0+(?=[\da-f]+$)/i, "0x").replace(/^([\d-]{10}T[\d:.]{16})00Z$/, "$1Z"),
});

/** The event rows of a plaso timeline. */
export const plasoEvents: SourceKind = eventTableKind(EVENTS, eventOf);

function eventOf({ type, meaning, xml }: Cells<typeof EVENTS>): LogEvent | undefined {
  // Each record has a second row, for the same time under another name.
  if (type !== EVENT_ROW || meaning === "Creation Time") return undefined;
  const { System: system, EventData, UserData } = parse(xml);
  const text = (name: string, attribute?: string): string => {
    const element = Object(system)[name] ?? "";
    return String(element[attribute ? `@${attribute}` : "#text"] ?? (attribute ? "" : element));
  };
  const number = (digits: string): number | null => /^\d+$/.test(digits) ? +digits : null;
  const record = text("EventRecordID");
  return evtxecmdEvent({
    time: readTime(text("TimeCreated", "SystemTime"), () => "dmy")?.time ?? null,
    id: number(text("EventID")),
    provider: text("Provider", "Name"),
    channel: text("Channel"),
    payload: JSON.stringify({ EventData, UserData }),
    record: number(record) === null ? null : BigInt(record),
    computer: text("Computer"),
    level: text("Level"),
    user: text("Security", "UserID"),
    process: number(text("Execution", "ProcessID")),
    thread: number(text("Execution", "ThreadID")),
    hidden: false,
  });
}

function parse(xml: string): Record<string, unknown> {
  try {
    // Only a document type can declare entities.
    if (xml.startsWith("<Event") && !xml.includes("<!DOCTYPE")) {
      return Object(parser.parse(xml).Event);
    }
  } catch {
    // The library's reason would name a place in text that the examiner does not see.
  }
  throw new EvidenceError("an event's xml_string is not whole XML");
}
