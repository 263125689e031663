import { EventTypes, type LogEvent } from "../../formats/evtx/event.ts";
import { type Log, readLog } from "../../formats/evtx/log.ts";
import type { Cells, Layout } from "../../formats/table/layout.ts";
import type { Context } from "../context.ts";
import type { Citation } from "../observation.ts";
import type { Reading, Source } from "../source.ts";
import { readExport } from "../read_export.ts";
import { EventLog } from "./event_log.ts";
import { sigmaOf } from "./sigma.ts";

export async function readNative(source: Source, context: Context): Promise<Reading<EventLog>> {
  const at = (offset: number): ReturnType<Log["recordAt"]> =>
    log.recordAt(offset, events.recovered.has(offset));
  const cite = (offset: number): Citation[] => [
    { source: source.id, offset, length: at(offset).length },
  ];
  const events: EventLog = new EventLog({ at, cite }, await sigmaOf(context.job));
  const log: Log = await readLog(
    source.bytes,
    (record) => events.add(record, record.offset),
    context,
  );
  const notes = [
    log.recovered > 0 && `${log.recovered} more recovered from slack`,
    log.remnants > 0 && `${log.remnants} in slack have lost their template`,
  ];
  return {
    value: events,
    records: log.live,
    span: events.span,
    sha256: log.sha256,
    problems: log.problems,
    note: notes.filter(Boolean).join("; ") || undefined,
  };
}

export async function readRows<L extends Layout>(
  source: Source,
  context: Context,
  layout: L,
  eventOf: (cells: Cells<L>) => LogEvent | undefined,
): Promise<Reading<EventLog>> {
  // A row's text is several times smaller than its event, so that is what is kept.
  const rows: [Cells<L>, Citation[]][] = [];
  const types = new EventTypes();
  const events = new EventLog(
    { at: (row) => eventOf(rows[row][0])!, cite: (row) => rows[row][1] },
    await sigmaOf(context.job),
  );
  const reading = await readExport(source, layout, context, (cells, citations) => {
    const event = eventOf(cells);
    if (!event) return;
    const { channel, provider, id } = event.type;
    events.add(
      { ...event, type: types.of(channel, provider, id) },
      rows.push([cells, citations]) - 1,
    );
  });
  return { ...reading, value: events, span: events.span };
}
