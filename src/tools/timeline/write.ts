// The whole timeline of the evidence, written into scratch. It is no tool for a model: it gives no rows.
import { join } from "node:path";
import { z } from "zod";
import type { FileTable } from "../../formats/ntfs/file_table.ts";
import type { Context } from "../context.ts";
import type { EventLog } from "../events/event_log.ts";
import { eventsOf } from "../events/listing.ts";
import { logEvent } from "../events/observed.ts";
import { file } from "../host_observations.ts";
import { journalRecord } from "../journals/observations.ts";
import { loadChanges, loadLogged } from "../journals/streams.ts";
import { loadFiles } from "../ntfs/files.ts";
import type { Observation, Rows } from "../observation.ts";
import { Scope } from "../scope.ts";
import { isVolumeStream, type Source } from "../source.ts";
import { defineTool, type Tool } from "../tool.ts";
import { bodyLines, writeBody } from "./bodyfile.ts";
import { changeLines, writeChanges, writeFiles } from "./file_system.ts";
import {
  LAYOUTS,
  lineOf,
  positionOf,
  TIMELINE_FILE,
  TIMELINE_FORMATS,
  type TimelineRequest,
} from "./layouts.ts";
import { Writer } from "./writer.ts";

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
  "prefetch-file": "Program last ran",
  "process": "Process started",
  "module": "Module loaded",
  "time-change": "File time set",
};
const OTHER_TIMES: Record<string, string> = {
  first_installed: "First installed",
  last_removed: "Last removed",
  exit_time: "Process ended",
};

export const writeTimeline: Tool<TimelineRequest> = defineTool({
  name: "write_timeline",
  description: "Writes every time that the evidence records into scratch.",
  proves: "What each source records. A time that a program set is given as it stands.",
  roles: [],
  input: { format: z.enum(TIMELINE_FORMATS), prefix: z.string(), first: z.boolean() },
  async run(request, context) {
    const { format, first } = request;
    const { inventory, job } = context;
    using scratch = Deno.openSync(join(job.scratch, TIMELINE_FILE), {
      write: true,
      createNew: true,
    });
    const work = { ...request, out: new Writer(scratch), context };
    if (first && format !== "bodyfile") work.out.text(LAYOUTS[format].header);
    const sources = [...inventory.sources.values()];
    // The journals are parsed while `$MFT` waits for its hash.
    await Promise.all(sources.filter(({ kind }) => isVolumeStream(kind)).map(context.load));
    for (const source of sources) {
      const value = await context.load(source);
      if (value !== undefined) await writeSource(work, source, value);
    }
    for (const host of inventory.hosts.values()) await writeEvents(work, host);
    await work.out.finish();
    return { observations: [] };
  },
});

interface Work extends TimelineRequest {
  out: Writer;
  context: Context;
}

async function writeSource(work: Work, source: Source, value: unknown): Promise<void> {
  const { out, format, prefix, context } = work;
  const { id, host, kind } = source;
  if (kind.kind === "mft") {
    const table = value as FileTable;
    const root = prefix || context.inventory.volumes.size > 1 ? prefix + source.volume : "";
    if (format === "bodyfile") return await writeBody(out, table, root);
    return await writeFiles(out, LAYOUTS[format], table, {
      type: file.name,
      host,
      source: prefix + id,
    });
  }
  await writeJournal(work, source);
  for (const type of kind.provides?.filter((type) => type !== logEvent) ?? []) {
    await writeObservations(work, await kind.observe!(value, source, type, {}), host);
  }
}

/** `$LogFile` holds copies of the last journal records, which matter where `$J` is missing. */
async function writeJournal(work: Work, source: Source): Promise<void> {
  const { out, format, prefix, context } = work;
  const { id, host, kind: { kind } } = source;
  const volume = context.inventory.volumes.get(source.volume ?? "");
  if (!volume || kind !== (volume.has("usn") ? "usn" : "logfile")) return;
  const changes = kind === "usn"
    ? await loadChanges(context, new Scope(host, volume.id, [source]))
    : (await loadLogged(context, volume))?.recovered;
  if (!changes) return;
  const table = (await loadFiles(context, volume))?.table;
  const origin = { type: journalRecord.name, host, source: prefix + id };
  const lines = format === "bodyfile"
    ? bodyLines(out, origin)
    : changeLines(out, LAYOUTS[format], origin);
  await writeChanges(out, lines, changes, table);
}

/** A host's logs are taken together, as one may hold recovered copies of another's events. */
async function writeEvents(work: Work, scope: Scope): Promise<void> {
  const logs = await Promise.all(
    scope.providing(logEvent).map((source) => work.context.load(source)),
  );
  await writeObservations(work, each(eventsOf(logs.filter(Boolean) as EventLog[], {})), scope.host);
}

function* each<T>(rows: Rows<T>): Generator<T> {
  for (let index = 0; index < rows.length; index++) yield rows.at(index)!;
}

async function writeObservations(
  { out, format, prefix }: Work,
  observations: Iterable<Observation>,
  host: string,
): Promise<void> {
  for (const observation of observations) {
    const { type, class: _, citations: [citation], time, path, times, ...fields } = observation as
      & Observation
      & Record<string, unknown>;
    const moments = [
      [MEANINGS[type] ?? "Recorded", time],
      ...Object.entries(OTHER_TIMES).map(([field, meaning]) => [meaning, fields[field]]),
      ...Object.entries(times ?? {}).map(([field, time]) => [`File ${field}, as noted`, time]),
    ].filter((moment): moment is [string, string] => typeof moment[1] === "string");
    const message = [...path ? [path] : [], ...pairsOf(fields)].join("; ");
    const subject = {
      message,
      path: path ?? undefined,
      position: citation ? positionOf(citation) : "",
    };
    const origin = { type, host, source: prefix + (citation?.source ?? "") };
    for (const [meaning, time] of moments) out.text(lineOf(format, time, meaning, subject, origin));
    if (out.full) await out.flush();
  }
}

function pairsOf(fields: object): string[] {
  return Object.entries(fields).flatMap(([name, value]) => {
    if (value === null || value === undefined || value === "") return [];
    if (typeof value !== "object") return `${name}: ${value}`;
    return Array.isArray(value) ? `${name}: ${JSON.stringify(value)}` : pairsOf(value);
  });
}
