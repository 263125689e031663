// Files that were treated alike within a minute of each other.
import { bisect } from "../../formats/bisect.ts";
import { tickNear } from "../../formats/logfile/clock.ts";
import type { FileTable } from "../../formats/ntfs/file_table.ts";
import { DAY, MINUTE, type Setting } from "./setting.ts";
import { FEW, isOdd, isPrompt, onArrival, setsCreated } from "./signs.ts";
import type { Streams } from "./streams.ts";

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

/** Fills in `cohort`, `kin`, `bulk`, `uniform` and `filled`. A file's settings must be listed together. */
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
    const alike = isSecondOpen(s) ? Math.max(s.kin, secondOpens(arrival(s))) : Infinity;
    s.cohort = Math.min(own[i].cohort, alike);
  });

  const late = settings.filter((s) => s.open === "bare" && !isPrompt(s));
  for (const alike of Map.groupBy(late, (s) => `${s.set[0]} ${s.folder}`).values()) {
    const lateOpens = crowd(alike, moment);
    const byCreated = Map.groupBy(alike, (s) => s.after[0]);
    for (const s of alike) {
      s.bulk = lateOpens(moment(s));
      s.uniform = setsCreated(s) && s.bulk > 1 && byCreated.get(s.after[0])!.length >= s.bulk / 2;
    }
  }

  const copies = crowd(arrived, arrival);
  const contents = [...arrived, ...late.filter((s) => s.folder)];
  const filled = new Set(contents.map((s) => s.parent));
  const oddlyFilled = new Set(contents.filter(isOdd).map((s) => s.parent));
  const wasCopied = (s: Setting): boolean => {
    // Created comes only with a folder that the copy made, and is no odder than its contents'.
    if (isOdd(s)) return s.fresh && oddlyFilled.has(s.entry) && copies(moment(s)) >= FEW;
    return s.fresh || (!setsCreated(s) && filled.has(s.entry));
  };
  for (const s of settings) {
    if (s.restored) s.cohort = copies(moment(s));
    s.filled = s.folder && s.basis !== "record" && copies(moment(s)) > 0 && wasCopied(s);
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
