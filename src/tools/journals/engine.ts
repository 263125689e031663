// What the journal tools do. It is loaded only when one of them runs.
import { spanOf } from "../../formats/logfile/clock.ts";
import { formatOptionalTime } from "../../formats/time.ts";
import type { Context } from "../context.ts";
import { loadFiles, observeRecord } from "../ntfs/files.ts";
import { lazyRows, type Observation } from "../observation.ts";
import type { Scope } from "../scope.ts";
import type { Found } from "../tool.ts";
import { memberOf, observeEpisode } from "./episodes.ts";
import { matcher } from "./fingerprints.ts";
import { invert } from "./inversion.ts";
import { itemsOf, sortOf } from "./listing.ts";
import { birth } from "./observations.ts";
import { logRows, observeChange } from "./records.ts";
import { birthIn } from "./setting.ts";
import { type Changes, loadChanges, loadLogged, loadStreams, type Streams } from "./streams.ts";
import { type Survey, survey } from "./survey.ts";

interface Selection {
  entries?: number[];
  usns?: string[];
}

const surveys = new WeakMap<Scope, Survey>();

function surveyOf(volume: Scope, streams: Streams): Survey {
  return surveys.getOrInsertComputed(volume, () => survey(streams));
}

export async function scanVolume(context: Context, volume: Scope, all: boolean): Promise<Found> {
  const streams = await loadStreams(context, volume);
  const match = matcher(context.job.fingerprints);
  const { episodes: found, installed } = surveyOf(volume, streams);
  const sorts = [...Map.groupBy(found, sortOf)].map(([sort, episodes]) => ({
    sort,
    episodes,
    count: episodes.length + (sort === "installer" ? installed : 0),
  }));
  const items = sorts.flatMap(({ sort, episodes, count }) => itemsOf(sort, episodes, count, all));
  return {
    observations: lazyRows(items, ({ episodes, unlisted }) => ({
      ...observeEpisode(streams, episodes[0].settings, match),
      ...episodes.length > 1 && { members: episodes.map((own) => memberOf(streams, own.settings)) },
      ...unlisted > 0 && { unlisted },
    })),
    summary: {
      counts: Object.fromEntries(sorts.map(({ sort, count }) => [sort, count])),
      logfile: streams.logged ? spanOf(streams.logged.log) : null,
      usn: streams.changes?.journal.span ?? null,
    },
  };
}

export async function detectEntries(
  context: Context,
  volume: Scope,
  entries: number[],
): Promise<Found> {
  const streams = await loadStreams(context, volume);
  const { files, logged } = streams;
  const match = matcher(context.job.fingerprints);
  const wanted = new Set(entries);
  const rows = [...wanted].flatMap((entry) => files?.table.rowOf(entry) ?? []);
  const makers: (() => Observation)[] = [
    ...rows.map((row) => () => observeRecord(files!, row)),
    ...logged ? rows.map((row) => () => invert(files!, logged, row)) : [],
    ...surveyOf(volume, streams).episodes.filter(({ settings }) => wanted.has(settings[0].entry))
      .flatMap(({ settings }) => settings).map((setting) => () =>
        observeEpisode(streams, [setting], match)
      ),
  ];
  return { observations: lazyRows(makers, (make) => make()) };
}

export async function inspectJournal(
  context: Context,
  volume: Scope,
  selection: Selection,
): Promise<Found> {
  return await changeRows(context, volume, await loadChanges(context, volume), selection);
}

export async function inspectLog(
  context: Context,
  volume: Scope,
  { recovered, ...selection }: Selection & { recovered?: boolean },
): Promise<Found> {
  const logged = await loadLogged(context, volume);
  if (!logged || recovered || selection.usns) {
    return await changeRows(context, volume, logged?.recovered, selection);
  }
  const { log, lives } = logged;
  const indexes = selection.entries
    ? ofEntries(selection.entries, (entry) => lives.recordsOf(entry))
    : upTo(log.length);
  return {
    observations: logRows(logged, indexes),
    summary: {
      version: log.version,
      ...lives.geometry,
      gaps: log.run[log.length - 1],
      ...spanOf(log),
    },
  };
}

async function changeRows(
  context: Context,
  volume: Scope,
  changes: Changes | undefined,
  { entries, usns }: Selection,
): Promise<Found> {
  if (!changes) return { observations: [], summary: { records: 0 } };
  const { journal, history } = changes;
  const table = (await loadFiles(context, volume))?.table;
  const wanted = new Set(usns?.map(Number));
  const chosen = entries
    ? ofEntries(entries, (entry) => history.recordsOf(entry))
    : upTo(journal.length);
  const indexes = usns ? chosen.filter((index) => wanted.has(journal.usn[index])) : chosen;
  const [first, last] = [0, journal.length - 1].map((index) =>
    String(BigInt(journal.usn[index] ?? 0))
  );
  return {
    observations: lazyRows(indexes, (index) => observeChange(changes, index, table)),
    summary: { records: journal.length, first_usn: first, last_usn: last, ...journal.span },
  };
}

export async function birthsOf(context: Context, host: Scope, names: string[]): Promise<Found> {
  const observations: Observation[] = [];
  for (const volume of context.inventory.volumes.values()) {
    if (volume.host !== host.host || !volume.has("usn", "logfile")) continue;
    const { files, changes: own, logged } = await loadStreams(context, volume);
    const changes = own ?? logged?.recovered;
    if (!changes) continue;
    const { journal, history } = changes;
    // The last record in which each file had one of the names.
    const named = new Map<number, number>();
    for (const index of journal.named(names)) {
      named.set(journal.entry[index] * 0x10000 + journal.sequence[index], index);
    }
    for (const index of named.values()) {
      const [entry, sequence] = [journal.entry[index], journal.sequence[index]];
      const made = birthIn(changes, entry, sequence);
      if (made === undefined) continue;
      observations.push(birth.make(changes.class, changes.cite(made), {
        path: history.path(index, files?.table),
        volume: volume.id,
        entry,
        sequence,
        time: formatOptionalTime(journal.time[made]),
      }));
    }
  }
  return { observations };
}

function ofEntries(entries: number[], recordsOf: (entry: number) => number[]): Uint32Array {
  return Uint32Array.from([...new Set(entries)].flatMap(recordsOf)).sort();
}

function upTo(length: number): Uint32Array {
  return new Uint32Array(length).map((_, index) => index);
}
