// Files that were treated alike within a minute of each other.
import { bisect } from "../../formats/bisect.ts";
import { tickNear } from "../../formats/logfile/clock.ts";
import type { FileTable } from "../../formats/ntfs/file_table.ts";
import { DAY, type Setting } from "./setting.ts";
import { isOdd, isPrompt, onArrival, setsCreated } from "./signs.ts";
import type { Streams } from "./streams.ts";

const MINUTE = 60;
/** Files of one folder or one date that make them related. */
const FEW = 3;

/** A file that came with a set creation time. Times are seconds since 1601. */
export interface Arrival {
  time: number;
  created: number;
  parent: number;
  /** Filled in by {@link countCohorts}, with the meanings that `Signs` gives them. */
  cohort: number;
  kin: number;
}

export function countCohorts(arrivals: Arrival[], table?: FileTable): void {
  const sorted = arrivals.toSorted((a, b) => a.time - b.time);
  const [byDay, byFolder] = [new Map<number, number>(), new Map<number, number>()];
  const dayOf = ({ created }: Arrival): number => Math.floor(created / DAY);
  const count = (arrival: Arrival, step: number): void => {
    byDay.set(dayOf(arrival), (byDay.get(dayOf(arrival)) ?? 0) + step);
    byFolder.set(arrival.parent, (byFolder.get(arrival.parent) ?? 0) + step);
  };
  const inNewFolder = ({ parent, time }: Arrival): boolean => {
    const row = table?.rowOf(parent);
    return row !== undefined && Math.abs(seconds(table!.nameTimes[row * 4]) - time) <= 10 * MINUTE;
  };
  let [from, to] = [0, 0];
  for (const arrival of sorted) {
    while (to < sorted.length && sorted[to].time <= arrival.time + MINUTE) count(sorted[to++], 1);
    while (sorted[from].time < arrival.time - MINUTE) count(sorted[from++], -1);
    arrival.kin = byDay.get(dayOf(arrival))!;
    // Arriving at a busy time does not make a file part of someone else's installation.
    const related = arrival.kin >= FEW || byFolder.get(arrival.parent)! >= FEW ||
      inNewFolder(arrival);
    arrival.cohort = related ? to - from : 1;
  }
}

/** Fills in `cohort`, `kin`, `bulk` and `filled`. A file's settings must be listed together. */
export function countCrowds({ files, logged }: Streams, all: Setting[]): void {
  const settings = all.filter((s) => s.basis !== "replay" && !s.on_clock);
  const moment = (s: Setting): number =>
    seconds(s.at || (s.basis === "update" && tickNear(logged!.log, s.updates[0], -1)) || s.born);
  const arrival = (s: Setting): number => s.basis === "journal" ? seconds(s.born) : moment(s);
  const isSecondOpen = (s: Setting): boolean => !onArrival(s) && isPrompt(s);

  const arrived = settings.filter((s) =>
    s.basis !== "record" && (onArrival(s) || isPrompt(s) || !s.sole)
  );
  const dated = arrived.filter((s) => setsCreated(s) && !s.namesake);
  const arrivals: Arrival[] = [];
  const own = dated.map((s, i) => {
    if (!isSameFile(s, dated[i - 1])) {
      const parent = s.parent ?? s.entry;
      arrivals.push({ time: arrival(s), created: seconds(s.after[0]), parent, cohort: 0, kin: 0 });
    }
    return arrivals.at(-1)!;
  });
  countCohorts(arrivals, files?.table);
  const secondOpens = crowd(dated.filter(isSecondOpen), arrival);
  dated.forEach((s, i) => {
    s.kin = own[i].kin;
    // To be opened again at once, it must share the others' date or be treated as they are.
    s.cohort = isSecondOpen(s) ? Math.max(s.kin, secondOpens(arrival(s))) : own[i].cohort;
  });

  const late = settings.filter((s) => s.open === "bare" && !isPrompt(s));
  const lateOpens = crowd(late, moment);
  for (const s of late) s.bulk = lateOpens(moment(s));

  const copies = crowd(arrived, arrival);
  const parents = new Set([...arrived, ...late.filter((s) => s.folder)].map((s) => s.parent));
  for (const s of settings) {
    if (s.restored) s.cohort = copies(moment(s));
    // An empty folder is copied too, and it is let off only with a time that is not odd.
    s.filled = s.folder && s.basis !== "record" &&
      (parents.has(s.entry) || (s.fresh && !isOdd(s))) && copies(moment(s)) > 0;
  }
}

function seconds(time: bigint): number {
  return Number(time) / 1e7;
}

function isSameFile(a: Setting, b?: Setting): boolean {
  return a.entry === b?.entry && a.sequence === b.sequence;
}

/** Gives a function that counts the files of these settings within a minute of a time. */
function crowd(
  settings: Setting[],
  timeOf: (setting: Setting) => number,
): (time: number) => number {
  const times = Float64Array.from(
    settings.filter((s, i) => !isSameFile(s, settings[i - 1])).map(timeOf),
  ).sort();
  const before = (time: number): number => bisect(times.length, (at) => times[at] < time);
  return (time) => before(time + MINUTE) - before(time - MINUTE);
}
