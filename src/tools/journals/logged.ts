// Settings that $LogFile shows: as an update, or as a difference between its replay and the disk.
import { checkpointsBetween, tickAt, tickNear } from "../../formats/logfile/clock.ts";
import type { Life } from "../../formats/logfile/lives.ts";
import { type Log, lsnOf } from "../../formats/logfile/log.ts";
import { Op, REDO, redoOp, UNDO } from "../../formats/logfile/record.ts";
import { replay, type Update, usnIn } from "../../formats/logfile/replay.ts";
import { type FileTable, Flag, holdsSequence, timesAt } from "../../formats/ntfs/file_table.ts";
import type { Times } from "../../formats/ntfs/record.ts";
import type { Open } from "../../formats/usn/history.ts";
import { Reason } from "../../formats/usn/record.ts";
import { DAY, elapsed, isWhole, newSetting, placeIn, type Setting, SLACK } from "./setting.ts";
import { FIELDS, PROMPT, type TimeField } from "./signs.ts";
import type { Changes, Logged, Streams } from "./streams.ts";

/** Seconds within which the next reading of the clock counts as going on from a time. */
const GOING_ON = 300;

export function loggedSettings(streams: Streams, logged: Logged, entry: number): Setting[] {
  const { log } = logged;
  const table = streams.files?.table;
  const lives = logged.lives.of(entry);
  const settings: Setting[] = [];
  let journals: Tied[] | undefined;
  for (const life of lives) {
    const row = table && life === lives.at(-1) ? rowOf(table, life) : undefined;
    const disk = row !== undefined && table!.hasFractions ? timesAt(table!.times, row) : undefined;
    const { updates, logged: left } = replay(log, life.records, disk);
    const found: Setting[] = [];
    for (const update of updates) {
      if (!looksSet(update)) continue;
      journals ??= [streams.changes, logged.recovered].flatMap((own) =>
        own ? tied(own, entry) : []
      );
      const setting = fromUpdate(log, life, updates, update, journals);
      if (setting) found.push(setting);
    }
    const edit = disk && offline(log, life, left, disk, table!, row!);
    if (edit) found.push(edit);
    for (const setting of found) {
      if (
        row !== undefined && holdsSequence(table!, row, setting.sequence ?? table!.sequence[row])
      ) {
        setting.row = row;
      }
      setting.born = life.birth === null ? 0n : tickAt(log, life.birth) ?? 0n;
      settings.push(setting);
    }
  }
  return settings;
}

function rowOf(table: FileTable, { entry, sequence }: Life): number | undefined {
  const row = table.rowOf(entry);
  return row === undefined || (sequence !== null && !holdsSequence(table, row, sequence))
    ? undefined
    : row;
}

/** The clock never touches created, and moves the others forward, modified with entry-changed. */
function looksSet({ before, after }: Update): boolean {
  if (before[0] !== after[0] && before[0] !== 0n) return true;
  if (after[1] < before[1] || after[2] < before[2] || after[3] < before[3]) return true;
  if (after[2] !== before[2] && before[2] !== 0n && isWhole(after[2])) return true;
  if (after[1] === before[1] || after[1] === after[2] || before[1] === 0n) return false;
  // Modified is kept in memory, so it may be logged late, though never from before the last change.
  return isWhole(after[1]) || elapsed(after[2], after[1]) > SLACK ||
    elapsed(after[1], before[2]) > SLACK && elapsed(after[1], after[2]) > SLACK;
}

/** The opens of an entry in one journal, and the one that each USN belongs to. */
interface Tied {
  changes: Changes;
  opens: Open[];
  byUsn: Map<number | undefined, number>;
}

function tied(changes: Changes, entry: number): Tied {
  const opens = changes.history.opens(changes.history.recordsOf(entry));
  const byUsn: Tied["byUsn"] = new Map();
  opens.forEach(({ records }, at) => {
    for (const index of records) byUsn.set(changes.journal.usn[index], at);
  });
  return { changes, opens, byUsn };
}

/**
 * The open in which an update was made. The next USN that the log gives the file is of that open;
 * the one before is too, unless it closed the open before.
 */
function openOf(
  log: Log,
  life: Life,
  index: number,
  { changes, opens, byUsn }: Tied,
): number | undefined {
  const { usn, sequence, reasons } = changes.journal;
  const before = usnIn(log, index, UNDO);
  let after: number | undefined;
  for (
    let at = life.records.indexOf(index);
    after === undefined && at < life.records.length;
    at++
  ) {
    if (log.run[life.records[at]] !== log.run[index]) break;
    const next = usnIn(log, life.records[at], REDO);
    if (next !== before) after = next;
  }
  let position = byUsn.get(after);
  if (position === undefined && (position = before ? byUsn.get(before) : undefined) !== undefined) {
    const last = opens[position].records.at(-1)!;
    if (usn[last] === before && reasons[last] & Reason.CLOSE) position++;
  }
  const open = opens[position ?? -1];
  return open && (life.sequence ?? sequence[open.records[0]]) === sequence[open.records[0]]
    ? position
    : undefined;
}

function fromUpdate(
  log: Log,
  life: Life,
  updates: Update[],
  update: Update,
  journals: Tied[],
): Setting | undefined {
  const { index, before, after } = update;
  const setting = newSetting("update", life.entry, after);
  setting.before = before;
  setting.sequence = life.sequence;
  setting.updates = [index];

  let shown: [Tied, number] | undefined;
  for (const journal of journals) {
    const position = openOf(log, life, index, journal);
    if (position === undefined) continue;
    const flagged = journal.opens[position].reasons & Reason.BASIC_INFO_CHANGE;
    if (flagged || !shown) shown = [journal, position];
    if (flagged) break;
  }
  let isNow: (time: bigint) => boolean;
  if (shown) {
    const [{ changes, opens }, position] = shown;
    placeIn(setting, changes, opens, position);
    const { records, reasons } = opens[position];
    const [first, last] = [records[0], records.at(-1)!].map((at) => changes.journal.time[at]);
    const slack = changes.journal.hasFractions ? SLACK : 60;
    const within = (time: bigint): boolean =>
      elapsed(time, first) <= slack &&
      (elapsed(last, time) <= slack || reasons >= 0 && time <= after[2]);
    isNow = setting.open === "unflagged"
      ? (time) => within(time) || onLogClock(log, index, time)
      : within;
  } else isNow = (time) => onLogClock(log, index, time);

  const stamped = after[2] !== before[2] && isNow(after[2]);
  setting.at = stamped ? after[2] : setting.at;
  const moved = FIELDS.filter((_, i) => after[i] !== before[i] && before[i] !== 0n);
  const isSet = (name: TimeField): boolean => !isNow(after[FIELDS.indexOf(name)]);
  const fell = (name: TimeField): boolean =>
    after[FIELDS.indexOf(name)] < before[FIELDS.indexOf(name)];
  setting.set = moved.filter(isSet);
  // An access time that was logged late is no sign of anything.
  if (setting.set[0] === "accessed" && !fell("accessed")) setting.set = [];
  if (setting.set.length === 0 || setting.set[0] === "accessed" && moved[0] === "created") {
    setting.set = moved.filter((name) => name === "created" || fell(name));
    setting.on_clock = true;
  }
  if (setting.set.length === 0) return undefined;
  if (
    setting.open === "unflagged" && !setting.set.some((name) => name === "created" || fell(name))
  ) {
    return undefined;
  }

  const value = after[FIELDS.indexOf(setting.set[0])];
  const now = setting.at || tickNear(log, index, 1) || tickNear(log, index, -1);
  setting.whole_second = isWhole(value);
  setting.future = now !== undefined && elapsed(now, value) > DAY;
  if (!shown || (setting.idle === null && setting.open === "bare")) {
    judgeByTiming(setting, log, life, updates, update);
  }
  setting.restored = setting.set[0] === "modified" && setting.open !== "creating" &&
    updates.some((old) =>
      old.index < index && old.before[1] === value && old.after[1] === old.after[2]
    );
  return setting;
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

/** Without USN records, an update that follows the file's making or writing at once is part of it. */
function judgeByTiming(
  setting: Setting,
  log: Log,
  life: Life,
  updates: Update[],
  update: Update,
): void {
  const { index, before } = update;
  const written = updates.findLast((old) =>
    old.index < index && old.after[1] !== old.before[1] && !looksSet(old)
  );
  const grown = life.records.findLast((at) =>
    at < index && [Op.SET_SIZES, Op.UPDATE_MAPPING].some((op) => op === redoOp(log, at))
  );
  const since = written?.index ?? life.birth;
  const then = written?.after[1] ?? (life.birth === null ? before[1] : tickAt(log, life.birth)!);
  const now = setting.at || tickNear(log, index, -1) || then;
  const previous = updates.findLast((old) => old.index < index)?.index ?? life.birth ?? -1;
  const justGrown = grown !== undefined && grown > previous && index - grown < 64 &&
    checkpointsBetween(log, grown, index) === 0;
  const waited = since === null
    ? 0
    : checkpointsBetween(log, Math.max(since, grown ?? 0), index) - 1;
  setting.idle = justGrown ? 0 : Math.max(Math.abs(elapsed(then, now)), waited * PROMPT);
  setting.fresh = life.birth !== null || setting.idle <= SLACK;
  if (setting.journaled) return;
  setting.open = setting.idle > SLACK ? "bare" : life.birth === null ? "replacing" : "creating";
}

/** Times on disk that the log's own account of the record does not lead to. */
function offline(
  log: Log,
  life: Life,
  left: Times,
  disk: Times,
  table: FileTable,
  row: number,
): Setting | undefined {
  const differs = (i: number): boolean => left[i] !== 0n && left[i] >> 8n !== disk[i] >> 8n;
  if (![0, 1, 2].some(differs) || table.flags[row] & Flag.DAMAGED || !table.lsn[row]) {
    return undefined;
  }
  const last = life.records.at(-1)!;
  const end = tickNear(log, log.length, -1, Infinity) ?? 0n;
  const setting = newSetting("replay", life.entry, disk);
  setting.before = left;
  setting.sequence = life.sequence;
  setting.set = FIELDS.filter((_, i) => differs(i));
  setting.whole_second = isWhole(disk[FIELDS.indexOf(setting.set[0])]);
  setting.out_of_step = table.lsn[row] !== lsnOf(log, last);
  setting.written_later = !differs(0) && disk[2] >= end && (!differs(1) || disk[1] <= disk[2]) &&
    !isWhole(disk[2]);
  const telling = life.records.filter((at) => at === life.birth || tickAt(log, at) !== undefined);
  setting.updates = [...new Set([last, telling[0] ?? last, telling.at(-1) ?? last])];
  return setting;
}
