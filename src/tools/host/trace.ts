// Joins what the host's artifacts say of each file, and leaves out the installed and unremarkable.
import { baseName } from "../../formats/text.ts";
import { comparablePath } from "../../formats/windows_path.ts";
import type { Context } from "../context.ts";
import type { EventLog } from "../events/event_log.ts";
import { logEvent } from "../events/observed.ts";
import { execution, file } from "../host_observations.ts";
import { gather } from "../list.ts";
import type { Observation, Observed } from "../observation.ts";
import type { Scope } from "../scope.ts";
import { detailedPresence } from "../windows/observations.ts";
import { disguiseOf, isProtected, isUnpacked, SYSTEM_NAMES } from "./places.ts";

type Run = Observed<typeof execution>;

const PROGRAM_FIELDS = new Map([[1, "Image"], [4688, "NewProcessName"]]);
const notableIn = new WeakMap<EventLog, Promise<Run[]>>();

export async function traceOf(context: Context, host: Scope): Promise<Observation[]> {
  const runs = firstAndLast([
    ...await gather(context, host, execution, { kinds: ["prefetch", "registry"] }),
    ...await loggedRuns(context, host),
  ]);
  const notes = await gather(context, host, detailedPresence, {
    kinds: ["registry", "lnk", "jumplist"],
  });
  const known = Map.groupBy([...runs, ...notes], pathOf);
  const names = new Set([...known.keys().map(baseName), ...SYSTEM_NAMES]);
  const files = (await gather(context, host, file, { names: [...names] }))
    .filter((one) => !one.directory);

  const renamed = notes.filter((note) => disguiseOf(pathOf(note), note.original_name));
  const younger = files.filter((one) =>
    known.get(pathOf(one))?.some((row) => execution.is(row) && row.time! < one.times.created!)
  );
  const kept = new Set([...renamed, ...younger].map(pathOf));
  const elsewhere = new Set(
    notes.filter(({ medium }) => medium === "removable" || medium === "network")
      .map((note) => baseName(pathOf(note))),
  );
  const isWanted = (path: string): boolean =>
    known.has(path) || elsewhere.has(baseName(path)) || !!disguiseOf(path);
  return [...runs, ...notes, ...files.filter((one) => isWanted(pathOf(one)))]
    .filter((row) => kept.has(pathOf(row)) || isNotable(pathOf(row)));
}

function pathOf({ path }: { path: string }): string {
  return comparablePath(path);
}

function isNotable(path: string): boolean {
  return path.startsWith("\\") && (!isProtected(path) || !!disguiseOf(path));
}

/** The oldest and newest run that each artifact has of each program. */
function firstAndLast(runs: Run[]): Run[] {
  const ends = new Map<string, [Run, Run]>();
  for (const run of runs) {
    const both = ends.getOrInsert(`${run.artifact} ${run.path}`, [run, run]);
    if (!both[0].time || run.time! < both[0].time) both[0] = run;
    if (!both[1].time || run.time! > both[1].time) both[1] = run;
  }
  return [...new Set([...ends.values()].flat())];
}

async function loggedRuns(context: Context, host: Scope): Promise<Run[]> {
  const runs: Run[][] = [];
  for (const source of host.providing(logEvent)) {
    const log = await context.load(source) as EventLog | undefined;
    if (!log) continue;
    const read = async (): Promise<Run[]> => {
      const found: Observation[] = [];
      for (const { path, time } of notableStarts(log)) {
        const filter = { names: [baseName(path)], from: time, to: time };
        found.push(...await source.kind.observe!(log, source, execution, filter));
      }
      return found.filter(execution.is);
    };
    runs.push(await notableIn.getOrInsertComputed(log, read));
  }
  return runs.flat();
}

/** A log can hold millions of starts, so only one field of each is decoded. */
function notableStarts(log: EventLog): { path: string; time: string }[] {
  const ends = new Map<string, [number, number]>();
  for (const { ref } of log.select(({ id }) => PROGRAM_FIELDS.has(id), {})) {
    const event = log.store.at(ref);
    const path = event.field(PROGRAM_FIELDS.get(event.type.id)!) ?? "";
    ends.getOrInsert(path, [ref, ref])[1] = ref;
  }
  // Every installer unpacks to a new folder, and no rule asks after those.
  const isWanted = (path: string): boolean =>
    isNotable(path) && (!isUnpacked(path) || !!disguiseOf(path));
  return [...ends].filter(([path]) => isWanted(comparablePath(path))).flatMap(([path, refs]) =>
    [...new Set(refs)].flatMap((ref) => {
      const { time } = log.store.at(ref);
      return time ? { path, time } : [];
    })
  );
}
