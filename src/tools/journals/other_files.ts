// The signs of a setting that lie in other files: a twin, or a namesake.
import { checkpointsBetween } from "../../formats/logfile/clock.ts";
import { nameChangesNear } from "../../formats/logfile/names.ts";
import { replay } from "../../formats/logfile/replay.ts";
import { type FileTable, Flag, holdsSequence, nameOf } from "../../formats/ntfs/file_table.ts";
import { halvesOf } from "../../formats/time.ts";
import { Reason } from "../../formats/usn/record.ts";
import { elapsed, MINUTE, type Setting } from "./setting.ts";
import { setsCreated, TUNNEL } from "./signs.ts";
import type { Changes, Logged, Streams } from "./streams.ts";

const GAINS_NAME = Reason.FILE_CREATE | Reason.RENAME_NEW_NAME | Reason.HARD_LINK_CHANGE;
/** Log records within which a save moves its names about: nearly always, and on a busy volume. */
const [NEAR, FAR] = [40, 1000];

/** Marks each creation time that an older file of another size and name has too, to the tick. */
export function findTwins(table: FileTable, settings: Setting[]): void {
  const wanted = settings.filter((s) => setsCreated(s) && !s.whole_second && s.row !== undefined);
  if (wanted.length === 0 || !table.hasFractions) return;
  const byTime = Map.groupBy(wanted, (setting) => setting.after[0]);
  const likely = new Uint8Array(1 << 18);
  for (const time of byTime.keys()) likely[Number(BigInt.asUintN(18, time))] = 1;
  const halves = halvesOf(table.times);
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
  const inLog = (reach: number): boolean =>
    setting.basis === "update" && tookNameInLog(streams.logged!, setting, reach);
  if (inLog(NEAR)) return true;
  const inJournal = tookNameInJournal(streams, setting);
  return inJournal || inLog(FAR) || inJournal;
}

function tookNameInJournal(streams: Streams, setting: Setting): boolean | null {
  const changes = setting.record?.changes;
  const former = changes ? formerHolders(changes, setting) : [];
  if (former.length === 0) return false;
  // Without the log the other file's time is lost, and NTFS hands it on unless told not to.
  if (setting.basis === "journal") return true;
  const times = former.flatMap((index) => creationTimes(streams, changes!, index));
  return times.includes(setting.after[0]) || (times.length === 0 && null);
}

function tookNameInLog(
  { log }: Logged,
  { entry, after, updates: [index] }: Setting,
  reach: number,
): boolean {
  const near = nameChangesNear(
    log,
    index,
    reach,
    (owner, created) => owner === entry || created === after[0],
  );
  const lost = near.filter((old) =>
    !old.added && old.file.entry !== entry &&
    checkpointsBetween(log, Math.min(index, old.index), Math.max(index, old.index)) <= 3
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
  const within = journal.hasFractions ? TUNNEL + 1 : MINUTE;
  const { reasons, sequence } = journal;
  // Reasons add up until the close, so most records only repeat that a name was gained.
  const repeats = (index: number, previous = -1): boolean =>
    (reasons[index] & GAINS_NAME) === Reason.FILE_CREATE && sequence[previous] === sequence[index];
  return history.recordsOf(setting.entry).filter((index, at, all) =>
    sequence[index] === setting.sequence && reasons[index] & GAINS_NAME &&
    !repeats(index, all[at - 1]) &&
    (setting.basis === "journal" || Math.abs(elapsed(journal.time[index], setting.at)) <= within)
  ).flatMap((index) => history.namesakes(index, within));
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
