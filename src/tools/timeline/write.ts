// The whole timeline of the evidence, written into scratch. It is no tool for a model: it gives no rows.
import { join } from "node:path";
import { z } from "zod";
import type { FileTable } from "../../formats/ntfs/file_table.ts";
import type { Context } from "../context.ts";
import type { EventLog } from "../events/event_log.ts";
import { eventsOf } from "../events/listing.ts";
import { logEvent } from "../events/observed.ts";
import { file } from "../host_observations.ts";
import { loadChanges, loadLogged } from "../journals/streams.ts";
import { loadFiles } from "../ntfs/files.ts";
import type { Observation } from "../observation.ts";
import { Scope } from "../scope.ts";
import type { Source } from "../source.ts";
import { defineTool, type Tool } from "../tool.ts";
import { writeChanges, writeFiles } from "./file_system.ts";
import { positionOf, TIMELINE_FILE, TIMELINE_FORMATS, type TimelineRequest } from "./layouts.ts";
import { TimelineWriter } from "./writer.ts";

/** What an observation's `time` means, by its type. */
const MEANINGS: Record<string, string> = {
  "event": "Event logged",
  "execution": "Program ran",
  "presence": "File noted",
  "file-access": "File opened",
  "logon": "Logon attempted",
  "connection": "Connection",
  "visit": "Page visited",
  "download": "Download",
  "usb-device": "Last connected",
};
const OTHER_TIMES: Record<string, string> = {
  first_installed: "First installed",
  last_removed: "Last removed",
};

export const writeTimeline: Tool<TimelineRequest> = defineTool({
  name: "write_timeline",
  description: "Writes every time that the evidence records into scratch.",
  proves: "What each source records. A time that a program set is given as it stands.",
  roles: [],
  input: { format: z.enum(TIMELINE_FORMATS), prefix: z.string() },
  async run({ format, prefix }, context) {
    const { inventory, job } = context;
    using out = new TimelineWriter(join(job.scratch, TIMELINE_FILE), format);
    for (const source of inventory.sources.values()) {
      const value = await context.load(source);
      if (value !== undefined) await writeSource(out, source, value, prefix, context);
    }
    for (const host of inventory.hosts.values()) await writeEvents(out, host, prefix, context);
    return { observations: [] };
  },
});

async function writeSource(
  out: TimelineWriter,
  source: Source,
  value: unknown,
  prefix: string,
  context: Context,
): Promise<void> {
  const { id, host, kind } = source;
  const { volumes } = context.inventory;
  const from = (type: string): void => out.from({ type, host, source: prefix + id });
  if (kind.kind === "mft") {
    from(file.name);
    return writeFiles(
      out,
      value as FileTable,
      prefix || volumes.size > 1 ? prefix + source.volume : "",
    );
  }
  const volume = volumes.get(source.volume ?? "");
  // $LogFile holds copies of the last journal records, which matter where $J was not collected.
  if (volume && (kind.kind === "usn" || (kind.kind === "logfile" && !volume.has("usn")))) {
    const changes = kind.kind === "usn"
      ? await loadChanges(context, new Scope(host, volume.id, [source]))
      : (await loadLogged(context, volume))?.recovered;
    from("usn-record");
    if (changes) writeChanges(out, changes, (await loadFiles(context, volume))?.table);
  }
  for (const type of kind.provides?.filter((type) => type !== logEvent) ?? []) {
    from(type.name);
    for (const observation of await kind.observe!(value, source, type, {})) {
      writeObservation(out, observation);
    }
  }
}

/** A host's logs are taken together, as one may hold recovered copies of another's events. */
async function writeEvents(
  out: TimelineWriter,
  scope: Scope,
  prefix: string,
  context: Context,
): Promise<void> {
  const logs = await Promise.all(scope.providing(logEvent).map((source) => context.load(source)));
  const events = eventsOf(logs.filter(Boolean) as EventLog[], {});
  for (let index = 0; index < events.length; index++) {
    const event = events.at(index)!;
    out.from({ type: event.type, host: scope.host, source: prefix + event.citations[0].source });
    writeObservation(out, event);
  }
}

function writeObservation(out: TimelineWriter, observation: Observation): void {
  const { type, class: _, citations: [citation], time, path, times, ...fields }:
    & Observation
    & Record<string, unknown> = { ...observation };
  const moments = [
    [MEANINGS[type] ?? "Recorded", time],
    ...Object.entries(OTHER_TIMES).map(([field, meaning]) => [meaning, fields[field]]),
    ...Object.entries(times ?? {}).map(([field, time]) => [`File ${field}, as noted`, time]),
  ].filter((moment): moment is [string, string] => typeof moment[1] === "string");
  if (moments.length === 0) return;
  const message = [...path ? [path] : [], ...pairsOf(fields)].join("; ");
  out.about({ message, path: path ?? undefined, position: citation ? positionOf(citation) : "" });
  for (const [meaning, time] of moments) out.at(time, meaning);
}

function pairsOf(fields: object): string[] {
  return Object.entries(fields).flatMap(([name, value]) => {
    if (value === null || value === undefined || value === "") return [];
    if (typeof value !== "object") return `${name}: ${value}`;
    return Array.isArray(value) ? `${name}: ${JSON.stringify(value)}` : pairsOf(value);
  });
}
