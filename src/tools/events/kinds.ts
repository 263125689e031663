import { hasMagic } from "../../formats/bytes.ts";
import type { LogEvent } from "../../formats/evtx/event.ts";
import { EVTXECMD, evtxecmdEvent } from "../../formats/evtx/evtxecmd.ts";
import { hasLayout } from "../../formats/table/head.ts";
import type { Cells, Layout } from "../../formats/table/layout.ts";
import { autorun, connection, execution, logon, timeChange } from "../host_observations.ts";
import type { SourceKind } from "../source.ts";
import type { EventLog } from "./event_log.ts";
import { logEvent } from "./observed.ts";

const EVENTS: Omit<SourceKind<EventLog>, "recognise" | "read"> = {
  kind: "evtx",
  class: "evtx",
  provides: [logEvent, execution, timeChange, connection, logon, autorun],
  observe: async (log, _source, type, filter) =>
    (await import("./observations.ts")).observe(log, type, filter),
};

export const evtx: SourceKind<EventLog> = {
  ...EVENTS,
  names: [".evtx"],
  recognise: ({ name }, head) =>
    hasMagic(head, "ElfFile\0") || hasMagic(head, "ElfChnk\0") || /\.evtx$/i.test(name),
  read: async (source, context) => (await import("./read.ts")).readNative(source, context),
};

/**
 * A kind of source for a table whose rows are events. It gives all that a native log does.
 * `eventOf` may pass over a row, or throw an `EvidenceError` to count it as damaged.
 */
export function eventTableKind<L extends Layout>(
  layout: L,
  eventOf: (cells: Cells<L>) => LogEvent | undefined,
): SourceKind<EventLog> {
  return {
    ...EVENTS,
    recognise: (_file, head) => hasLayout(layout, head),
    read: async (source, context) =>
      (await import("./read.ts")).readRows(source, context, layout, eventOf),
  };
}

export const kinds: SourceKind[] = [evtx, eventTableKind(EVTXECMD, evtxecmdEvent)];
