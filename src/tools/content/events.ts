// Event log chunks that lie outside any log.
import { read } from "../../evidence/byte_source.ts";
import { attempt } from "../../formats/attempt.ts";
import { CHUNK_BYTES, openChunk, readLoneChunk } from "../../formats/evtx/chunk.ts";
import type { EventType } from "../../formats/evtx/event.ts";
import { EvtxRecord } from "../../formats/evtx/record.ts";
import type { Chunk } from "../../formats/evtx/templates.ts";
import type { Context } from "../context.ts";
import { EventLog, identityOf } from "../events/event_log.ts";
import { evtx } from "../events/kinds.ts";
import { logEvent } from "../events/observed.ts";
import { sigmaOf } from "../events/sigma.ts";
import { matchSigma } from "../events/tools.ts";
import { remembered } from "../external/cache.ts";
import { Inventory } from "../inventory.ts";
import type { Scope } from "../scope.ts";
import type { Source } from "../source.ts";
import type { Found } from "../tool.ts";
import { searched, type Space, spacesOf } from "./spaces.ts";

interface Where {
  source?: string;
  called_for?: boolean;
}

/** The events that a host's spaces hold and its logs do not, as one log. */
export async function carvedEvents(
  context: Context,
  host: Scope,
  { source, called_for }: Where,
): Promise<EventLog> {
  const logs: EventLog[] = [];
  for (const each of host.providing(logEvent)) {
    const { reading } = await context.inventory.load(each, context);
    if (reading) logs.push(reading.value as EventLog);
  }
  const everywhere = !called_for || logs.some((log) => log.select(isClearing, {}).length > 0);
  const spaces = (await spacesOf(context, host, source))
    .filter(({ nature, tampered }) => everywhere || tampered || nature === "memory");
  const chunks: [Space, number][] = [];
  for (const space of spaces) {
    for (const base of (await searched(context, space)).chunks) chunks.push([space, base]);
  }
  const key = `carved events ${JSON.stringify(spaces.map(({ id }) => id))}`;
  return remembered(context, key, () => readChunks(context, chunks, logs));
}

/** What match_sigma gives when a log of carved events is all that the host has. */
export async function matchCarved(
  context: Context,
  host: Scope,
  log: EventLog,
  rules?: string,
): Promise<Found> {
  const carved = { id: "carved events", kind: evtx, host: host.id, volume: null } as Source;
  const inventory = new Inventory();
  inventory.sources.set(carved.id, carved);
  inventory.group();
  const load = <T>(): Promise<T> => Promise.resolve(log as T);
  return await matchSigma.run({ rules }, { ...context, inventory, load });
}

function isClearing({ provider, id }: EventType): boolean {
  return provider === "Microsoft-Windows-Eventlog" && (id === 1102 || id === 104);
}

async function readChunks(
  context: Context,
  chunks: [Space, number][],
  logs: EventLog[],
): Promise<EventLog> {
  const places: { chunk: number; offset: number; length: number; recovered: boolean }[] = [];
  const cursor = new EvtxRecord();
  let open: { index: number; chunk: Chunk } | undefined;
  const log = new EventLog({
    at(ref: number): EvtxRecord {
      const { chunk: index, offset, recovered } = places[ref];
      const [{ bytes }, base] = chunks[index];
      if (open?.index !== index) open = { index, chunk: openChunk(read(bytes, base, CHUNK_BYTES)) };
      cursor.moveTo(open.chunk, base, offset - base, recovered);
      return cursor;
    },
    cite(ref: number) {
      const { chunk, offset, length } = places[ref];
      return [{ source: chunks[chunk][0].id, offset, length }];
    },
  }, await sigmaOf(context.job));
  if (chunks.length === 0) return log;

  const live = Map.groupBy(logs.flatMap((one) => one.select(() => true, {})), secondOf);
  const seen = new Set<string>();
  for (const [chunk, [{ bytes }, base]] of chunks.entries()) {
    context.signal.throwIfAborted();
    attempt(() =>
      readLoneChunk(read(bytes, base, CHUNK_BYTES), base, (record) => {
        for (const { log, ref } of live.get(secondOf(record)) ?? []) {
          seen.add(identityOf(log.store.at(ref)));
        }
        live.delete(secondOf(record));
        if (seen.has(identityOf(record))) return;
        seen.add(identityOf(record));
        const { offset, length, recovered } = record;
        log.add(record, places.push({ chunk, offset, length, recovered }) - 1);
      })
    );
  }
  return log;
}

function secondOf({ instant }: { instant: number }): number {
  return Math.floor(instant / 1000);
}
