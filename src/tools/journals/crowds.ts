// Files that were treated alike within a minute of each other.
import { bisect } from "../../evidence/bisect.ts";
import { tickNear } from "../../formats/logfile/clock.ts";
import type { FileTable } from "../../formats/ntfs/file_table.ts";
import { DAY, MINUTE, type Setting } from "./setting.ts";
import { FEW, isOdd, isPrompt, onArrival, setsCreated } from "./signs.ts";
import type { Streams } from "./streams.ts";

/** Files that came with a set creation time, as columns. Times are seconds since 1601. */
export interface Arrivals {
  time: number[];
  created: number[];
  parent: number[];
}

/** Gives each arrival's `cohort` and `kin`, with the meanings that `Signs` gives them. */
export function countCohorts(
  { time, created, parent }: Arrivals,
  table?: FileTable,
): { cohort: Uint32Array; kin: Uint32Array } {
  const [cohort, kin] = [new Uint32Array(time.length), new Uint32Array(time.length)];
  const order = cohort.map((_, i) => i).sort((a, b) => Math.sign(time[a] - time[b]));
  const [byDay, byFolder] = [new Map<number, number>(), new Map<number, number>()];
  const dayOf = (i: number): number => Math.floor(created[i] / DAY);
  const count = (i: number, step: number): void => {
    byDay.set(dayOf(i), (byDay.get(dayOf(i)) ?? 0) + step);
    byFolder.set(parent[i], (byFolder.get(parent[i]) ?? 0) + step);
  };
  const inNewFolder = (i: number): boolean => {
    const row = table?.rowOf(parent[i]);
    return row !== undefined &&
      Math.abs(seconds(table!.nameTimes[row * 4]) - time[i]) <= 10 * MINUTE;
  };
  let [from, to] = [0, 0];
  for (const i of order) {
    while (to < order.length && time[order[to]] <= time[i] + MINUTE) count(order[to++], 1);
    while (time[order[from]] < time[i] - MINUTE) count(order[from++], -1);
    kin[i] = byDay.get(dayOf(i))!;
    // Arriving at a busy time does not make a file part of someone else's installation.
    const related = kin[i] >= FEW || byFolder.get(parent[i])! >= FEW || inNewFolder(i);
    cohort[i] = related ? to - from : 1;
  }
  return { cohort, kin };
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
  const firsts = dated.filter((s, i) => !isSameFile(s, dated[i - 1]));
  const { cohort, kin } = countCohorts({
    time: firsts.map(arrival),
    created: firsts.map((s) => seconds(s.after[0])),
    parent: firsts.map((s) => s.parent ?? s.entry),
  }, files?.table);
  const secondOpens = crowd(dated.filter(isSecondOpen), arrival);
  let file = -1;
  for (const s of dated) {
    if (s === firsts[file + 1]) file++;
    s.kin = kin[file];
    // To be opened again at once, it must share the others' date or be treated as they are.
    const alike = isSecondOpen(s) ? Math.max(s.kin, secondOpens(arrival(s))) : Infinity;
    s.cohort = Math.min(cohort[file], alike);
  }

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
  const byParent = Map.groupBy(contents, (s) => s.parent);
  const oddlyFilled = new Set(contents.filter(isOdd).map((s) => s.parent));
  const wasCopied = (s: Setting): boolean => {
    // Created comes only with a folder that the copy made, and is no odder than its contents'.
    if (isOdd(s)) return s.fresh && oddlyFilled.has(s.entry) && copies(moment(s)) >= FEW;
    if (byParent.has(s.entry)) return s.fresh || !setsCreated(s);
    // An empty folder is copied too, with others beside it.
    return s.fresh && !!byParent.get(s.parent)?.some((other) => other.entry !== s.entry);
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
