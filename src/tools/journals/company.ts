// The signs of a setting that lie in other files: twins, namesakes, and those set with it.
import { checkpointsBetween, tickNear } from "../../formats/logfile/clock.ts";
import { nameChangesNear } from "../../formats/logfile/names.ts";
import { replay } from "../../formats/logfile/replay.ts";
import { type FileTable, Flag, holdsSequence, nameOf } from "../../formats/ntfs/file_table.ts";
import { Reason } from "../../formats/usn/record.ts";
import { DAY, elapsed, type Setting } from "./setting.ts";
import { isOdd, isPrompt, onArrival, setsCreated, TUNNEL } from "./signs.ts";
import type { Changes, Logged, Streams } from "./streams.ts";

const MINUTE = 60;
/** Log records within which a save moves its names about. */
const SAVE_REACH = 400;

/** Marks each creation time that an older file of another size and name has too, to the tick. */
export function findTwins(table: FileTable, settings: Setting[]): void {
  const wanted = settings.filter((s) => setsCreated(s) && !s.whole_second && s.row !== undefined);
  if (wanted.length === 0 || !table.hasFractions) return;
  const byTime = Map.groupBy(wanted, (setting) => setting.after[0]);
  const likely = new Uint8Array(1 << 22);
  for (const time of byTime.keys()) likely[Number(BigInt.asUintN(22, time))] = 1;
  const halves = new Uint32Array(table.times.buffer, table.times.byteOffset, table.rows * 8);
  const holders = new Map<bigint, number[]>();
  for (let row = 0; row < table.rows; row++) {
    if (!likely[halves[row * 8] & likely.length - 1] || !(table.flags[row] & Flag.IN_USE)) continue;
    const time = table.times[row * 4];
    if (byTime.has(time)) holders.getOrInsert(time, []).push(row);
  }
  for (const [time, rows] of holders) {
    const own = new Set(byTime.get(time)!.map((setting) => setting.row));
    const older = rows.filter((row) => !own.has(row)).slice(0, 100);
    for (const setting of byTime.get(time)!) {
      const row = setting.row!;
      const elders = older.filter((other) =>
        elapsed(table.nameTimes[other * 4], setting.born || setting.at) > MINUTE
      );
      const isSource = (other: number): boolean =>
        table.size[other] === table.size[row] || nameOf(table, other) === nameOf(table, row);
      if (elders.length > 0 && !elders.some(isSource)) setting.twin = table.entry[elders[0]];
    }
  }
}

/** Whether the file took the name of another, and with it that file's creation time. */
export function namesakeOf(streams: Streams, setting: Setting): boolean | null {
  const { logged } = streams;
  if (logged && setting.basis === "update" && tookNameInLog(logged, setting)) return true;
  const changes = setting.record?.changes;
  const former = changes ? formerHolders(changes, setting) : [];
  if (former.length === 0) return false;
  // Without the log the other file's time is lost, and NTFS hands it on unless told not to.
  if (setting.basis === "journal") return true;
  const times = former.flatMap((index) => creationTimes(streams, changes!, index));
  return times.includes(setting.after[0]) || (times.length === 0 && null);
}

function tookNameInLog({ log }: Logged, { entry, after, updates: [index] }: Setting): boolean {
  const near = nameChangesNear(log, index, SAVE_REACH).filter((change) =>
    checkpointsBetween(log, Math.min(index, change.index), Math.max(index, change.index)) <= 3
  );
  const lost = near.filter((old) =>
    !old.added && old.file.entry !== entry && old.times[0] === after[0]
  );
  return near.some(({ added, file, name, parent }) =>
    added && file.entry === entry &&
    lost.some((old) =>
      old.parent.entry === parent.entry && old.name.toLowerCase() === name.toLowerCase()
    )
  );
}

/** The records in which other files gave up a name just as this one took it. */
function formerHolders({ journal, history }: Changes, setting: Setting): number[] {
  const close = (a: bigint, b: bigint): boolean =>
    Math.abs(elapsed(a, b)) <= (journal.hasFractions ? TUNNEL + 1 : MINUTE);
  return history.recordsOf(setting.entry).filter((index) =>
    journal.sequence[index] === setting.sequence &&
    journal.reasons[index] &
      (Reason.FILE_CREATE | Reason.RENAME_NEW_NAME | Reason.HARD_LINK_CHANGE) &&
    (setting.basis === "journal" || close(journal.time[index], setting.at))
  ).flatMap((index) =>
    history.namesakes(index).filter((old) => close(journal.time[old], journal.time[index]))
  );
}

/** The creation times that the file of a USN record is known to have had. */
function creationTimes({ files, logged }: Streams, { journal }: Changes, index: number): bigint[] {
  const [entry, sequence] = [journal.entry[index], journal.sequence[index]];
  const row = files?.table.rowOf(entry);
  const times = row !== undefined && holdsSequence(files!.table, row, sequence)
    ? [files!.table.times[row * 4]]
    : [];
  const life = logged?.lives.of(entry).find((own) => own.sequence === sequence);
  if (life) times.push(replay(logged!.log, life.records).logged[0]);
  return times.filter(Boolean);
}

/** Counts, for each setting, the files that were treated likewise within a minute of it. */
export function countCompany({ files, logged }: Streams, settings: Setting[]): void {
  const table = files?.table;
  const moment = (s: Setting): number =>
    Number(
      s.at || s.born ||
        (logged && s.updates.length > 0 && tickNear(logged.log, s.updates[0], -1)) || s.before[0],
    ) / 1e7;
  const arrival = (s: Setting): number =>
    s.basis === "record"
      ? Number(s.before[0]) / 1e7
      : s.basis === "journal"
      ? Number(s.born) / 1e7
      : moment(s);
  const day = (s: Setting): number => Math.floor(Number(s.after[0]) / 1e7 / DAY);
  const early = (s: Setting): boolean => onArrival(s) || isPrompt(s) || !s.sole || s.open === null;

  const arrived = settings.filter((s) => s.basis !== "replay" && !s.on_clock && early(s));
  const dated = arrived.filter((s) => setsCreated(s) && !s.namesake);
  const [all, beside, kin, again] = [
    crowd(dated, arrival),
    crowd(dated, arrival, (s) => s.parent),
    crowd(dated, arrival, day),
    crowd(dated.filter((s) => !onArrival(s) && isPrompt(s)), arrival),
  ];
  for (const setting of dated) {
    const time = arrival(setting);
    const folder = table?.rowOf(setting.parent ?? -1);
    const newFolder = folder !== undefined &&
      Math.abs(Number(table!.nameTimes[folder * 4]) / 1e7 - time) <= 10 * MINUTE;
    setting.kin = kin(time, day(setting));
    // Being busy at the same time does not make a file part of someone else's installation.
    const related = newFolder || setting.kin >= 3 || beside(time, setting.parent) >= 3;
    setting.cohort = !onArrival(setting) && isPrompt(setting)
      ? Math.max(setting.kin, again(time))
      : related
      ? all(time)
      : 1;
  }

  const late = settings.filter((s) =>
    s.basis !== "replay" && !s.on_clock && s.open === "bare" && !isPrompt(s)
  );
  const bulk = crowd(late, moment);
  for (const setting of late) setting.bulk = bulk(moment(setting));

  const rest = settings.filter((s) => s.folder || s.restored);
  if (rest.length === 0) return;
  const copies = crowd(arrived, arrival);
  const parents = new Set([...arrived, ...late.filter((s) => s.folder)].map((s) => s.parent));
  for (const setting of rest) {
    const around = copies(moment(setting));
    if (setting.restored) setting.cohort = around;
    // An empty folder is copied too, and it is let off only with a time that is not odd.
    const copied = parents.has(setting.entry) || (setting.fresh && !isOdd(setting));
    setting.filled = setting.folder && copied && around > 0;
  }
}

/** Gives a function that counts the files, among those with one key, within a minute of a time. */
function crowd(
  settings: Setting[],
  timeOf: (setting: Setting) => number,
  keyOf: (setting: Setting) => unknown = () => undefined,
): (time: number, key?: unknown) => number {
  const times = new Map<unknown, Float64Array>();
  for (const [key, group] of Map.groupBy(settings, keyOf)) {
    // A file's settings are listed together, and it counts once.
    const files = group.filter((s, i) =>
      s.entry !== group[i - 1]?.entry || s.sequence !== group[i - 1].sequence
    );
    times.set(key, Float64Array.from(files.map(timeOf)).sort());
  }
  return (time, key) => {
    const sorted = times.get(key);
    return sorted ? rank(sorted, time + MINUTE) - rank(sorted, time - MINUTE) : 0;
  };
}

function rank(sorted: Float64Array, value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
