// Settings that $LogFile shows: as an update, or as a difference between its replay and the disk.
import { tickAt, tickNear } from "../../formats/logfile/clock.ts";
import type { Life } from "../../formats/logfile/lives.ts";
import { type Log, lsnOf } from "../../formats/logfile/log.ts";
import { replay, type Update } from "../../formats/logfile/replay.ts";
import { type FileTable, Flag, holdsSequence, timesAt } from "../../formats/ntfs/file_table.ts";
import type { Times } from "../../formats/ntfs/record.ts";
import { judgeByTiming, type Opens, opensOf, type Place, placeOf } from "./opens.ts";
import {
  DAY,
  elapsed,
  isShifted,
  isWhole,
  looksSet,
  newSetting,
  placeIn,
  type Setting,
  SLACK,
} from "./setting.ts";
import { FIELDS } from "./signs.ts";
import type { Logged, Streams } from "./streams.ts";

const [CREATED, MODIFIED, CHANGED, ACCESSED] = [0, 1, 2, 3];
const ALL = [CREATED, MODIFIED, CHANGED, ACCESSED];
/** Seconds within which the next reading of the clock counts as going on from a time. */
const GOING_ON = 300;

export function loggedSettings(
  { files, changes }: Streams,
  logged: Logged,
  entry: number,
): Setting[] {
  const { log } = logged;
  const table = files?.table;
  const lives = logged.lives.of(entry);
  let journals: Opens[] | undefined;
  return lives.flatMap((life) => {
    const row = table && life === lives.at(-1) ? rowOf(table, life) : undefined;
    const disk = row !== undefined && table!.hasFractions ? timesAt(table!.times, row) : undefined;
    const { updates, logged: left } = replay(log, life.records, disk);
    const settings = updates.filter(looksSet).flatMap((update) => {
      journals ??= [changes ?? [], logged.recovered].flat().map((own) => opensOf(own, entry));
      return fromUpdate(log, life, updates, update, placeOf(log, life, update, journals)) ?? [];
    });
    const edit = disk && offline(log, life, left, table!, row!);
    if (edit) settings.push(edit);
    for (const setting of settings) {
      setting.born = life.birth === null ? 0n : tickAt(log, life.birth) ?? 0n;
      if (row === undefined) continue;
      if (setting.sequence === null || holdsSequence(table!, row, setting.sequence)) {
        setting.row = row;
      }
    }
    return settings;
  });
}

function rowOf(table: FileTable, { entry, sequence }: Life): number | undefined {
  const row = table.rowOf(entry);
  return row === undefined || (sequence !== null && !holdsSequence(table, row, sequence))
    ? undefined
    : row;
}

function fromUpdate(
  log: Log,
  life: Life,
  updates: Update[],
  update: Update,
  place?: Place,
): Setting | undefined {
  const { index, before, after } = update;
  const setting = newSetting("update", life.entry, after);
  setting.before = before;
  setting.sequence = life.sequence;
  setting.updates = [index];
  if (place) placeIn(setting, place.changes, place.opens, place.position);

  const isNow = clockFor(log, update, place);
  const moved = ALL.filter((i) => after[i] !== before[i] && before[i] !== 0n);
  const fell = (i: number): boolean => i === CREATED || after[i] < before[i];
  let set = moved.filter((i) => !isNow(after[i]));
  // Created can be said to be the present only when another reading of the clock bears that out.
  if (!place && moved[0] === CREATED && after[CREATED] === after[CHANGED]) {
    if (!isBorneOut(log, index, after[CREATED])) set = moved;
  }
  if (moved.includes(CHANGED) && !set.includes(CHANGED)) setting.at = after[CHANGED];
  // An access time may be logged long after the read, and says nothing of the other times.
  if (set[0] === ACCESSED && (!fell(ACCESSED) || moved[0] === CREATED)) set = [];
  setting.on_clock = set.length === 0;
  if (setting.on_clock) set = moved.filter(fell);
  if (set.length === 0 || (setting.open === "unflagged" && !set.some(fell))) return undefined;

  const value = after[set[0]];
  const now = setting.at || tickNear(log, index, 1) || tickNear(log, index, -1);
  setting.set = set.map((i) => FIELDS[i]);
  setting.whole_second = isWhole(value);
  setting.future = now !== undefined && elapsed(now, value) > DAY;
  setting.shifted = set[0] === CREATED && isShifted(before[CREATED], value);
  setting.rounded = set.every((i) =>
    isWhole(after[i]) && Math.abs(elapsed(before[i], after[i])) <= SLACK
  );
  if (!place || (setting.idle === null && setting.open === "bare")) {
    judgeByTiming(setting, log, life, updates);
  }
  setting.restored = set[0] === MODIFIED && setting.open !== "creating" &&
    updates.some((old) => old.index < index && old.before[MODIFIED] === value && !looksSet(old));
  return setting;
}

/** A test for the times that the clock could have given an update. */
function clockFor(
  log: Log,
  { index, before, after }: Update,
  place?: Place,
): (time: bigint) => boolean {
  if (!place) {
    // The clock gives one update one time, and entry-changed is the hardest to set.
    const stamped = after[CHANGED] !== before[CHANGED] && onLogClock(log, index, after[CHANGED]);
    return (time) =>
      stamped ? Math.abs(elapsed(time, after[CHANGED])) <= GOING_ON : onLogClock(log, index, time);
  }
  const { journal } = place.changes;
  const { records } = place.opens[place.position];
  const [first, last] = [journal.time[records[0]], journal.time[records.at(-1)!]];
  const slack = journal.hasFractions ? SLACK : 60;
  // NTFS stamps some updates, such as a folder's, outside any open that the journal shows.
  const likeAWrite = after[CREATED] === before[CREATED] &&
    (after[MODIFIED] === before[MODIFIED] || after[MODIFIED] === after[CHANGED]);
  return (time) =>
    (elapsed(time, first) <= slack && elapsed(last, time) <= slack) ||
    (likeAWrite && onLogClock(log, index, time));
}

/** Whether a time lies between the clock's readings around a record, or starts it afresh. */
function onLogClock(log: Log, index: number, time: bigint): boolean {
  if (isWhole(time)) return false;
  const [earlier, later] = [tickNear(log, index, -1), tickNear(log, index, 1)];
  const goesOn = later !== undefined && Math.abs(elapsed(time, later)) <= GOING_ON;
  if (earlier === undefined) return goesOn;
  if (later !== undefined && elapsed(later, earlier) > SLACK) {
    return goesOn || Math.abs(elapsed(earlier, time)) <= GOING_ON;
  }
  return time >= earlier && (later === undefined || elapsed(later, time) <= GOING_ON);
}

function isBorneOut(log: Log, index: number, time: bigint): boolean {
  return [tickNear(log, index, -1), tickNear(log, index, 1)].some((tick) =>
    tick !== undefined && Math.abs(elapsed(tick, time)) <= GOING_ON
  );
}

/** Times on disk that the log's own account of the record does not lead to. */
function offline(
  log: Log,
  life: Life,
  left: Times,
  table: FileTable,
  row: number,
): Setting | undefined {
  const disk = timesAt(table.times, row);
  // The replay may not know a time's lowest byte.
  const set = ALL.filter((i) =>
    left[i] !== disk[i] && left[i] !== 0n && left[i] >> 8n !== disk[i] >> 8n
  );
  if (set.length === 0 || set[0] === ACCESSED || table.flags[row] & Flag.DAMAGED) return undefined;
  const [lsn, last] = [table.lsn[row], life.records.at(-1)!];
  const inGap = lsn > lsnOf(log, last) && lsn <= lsnOf(log, log.length - 1);
  if (lsn === 0n || inGap) return undefined;

  const end = tickNear(log, log.length, -1, Infinity) ?? 0n;
  const setting = newSetting("replay", life.entry, disk);
  setting.before = left;
  setting.sequence = life.sequence;
  setting.set = set.map((i) => FIELDS[i]);
  setting.whole_second = isWhole(disk[set[0]]);
  setting.out_of_step = lsn !== lsnOf(log, last);
  setting.written_later = set[0] !== CREATED && disk[CHANGED] >= end && !isWhole(disk[CHANGED]) &&
    (set[0] !== MODIFIED || (disk[MODIFIED] >= end && disk[MODIFIED] <= disk[CHANGED]));
  const telling = life.records.filter((index) => tickAt(log, index) !== undefined);
  setting.updates = [...new Set([last, telling[0] ?? last, telling.at(-1) ?? last])];
  return setting;
}
