// In which open of a file a logged update was made.
import { checkpointsBetween, tickAt, tickNear } from "../../formats/logfile/clock.ts";
import type { Life } from "../../formats/logfile/lives.ts";
import type { Log } from "../../formats/logfile/log.ts";
import { Op, REDO, redoOp, UNDO } from "../../formats/logfile/record.ts";
import { type Update, usnIn } from "../../formats/logfile/replay.ts";
import type { Open } from "../../formats/usn/history.ts";
import { Reason } from "../../formats/usn/record.ts";
import { elapsed, firstWith, looksSet, type Setting, SLACK } from "./setting.ts";
import type { Changes } from "./streams.ts";

/** Seconds between the log's checkpoints, while a volume is busy. */
const CHECKPOINT = 5;
/** Log records within which an update still belongs to the write before it. */
const SAME_WRITE = 64;

/** The opens of an entry in one journal, and the position of the one that holds each USN. */
export interface Opens {
  changes: Changes;
  opens: Open[];
  byUsn: Map<number | undefined, number>;
}

export interface Place extends Opens {
  position: number;
}

export function opensOf(changes: Changes, entry: number): Opens {
  const opens = changes.history.opens(changes.history.recordsOf(entry));
  const byUsn: Opens["byUsn"] = new Map();
  opens.forEach(({ records }, at) => {
    for (const index of records) byUsn.set(changes.journal.usn[index], at);
  });
  return { changes, opens, byUsn };
}

/** The open of an update, from the first journal in which it set a time, or else that has it. */
export function placeOf(
  log: Log,
  life: Life,
  update: Update,
  journals: Opens[],
): Place | undefined {
  let found: Place | undefined;
  for (const journal of journals) {
    const { changes, opens, byUsn } = journal;
    const position = positionByUsn(log, life, update, journal) ?? positionByTime(update, journal);
    const open = opens[position];
    const sequence = open && changes.journal.sequence[open.records[0]];
    if (!open || sequence !== (life.sequence ?? sequence)) continue;
    const place = { changes, opens, byUsn, position };
    if (open.reasons & Reason.BASIC_INFO_CHANGE) return place;
    found ??= place;
  }
  return found;
}

/**
 * An update carries the file's last USN, which is of the same open unless it closed the one before.
 * Where the journal has lost that record, the next USN that the log gives the file serves.
 */
function positionByUsn(
  log: Log,
  life: Life,
  { index }: Update,
  { changes, opens, byUsn }: Opens,
): number | undefined {
  const before = usnIn(log, index, UNDO);
  const position = before ? byUsn.get(before) : undefined;
  if (position !== undefined) {
    const last = opens[position].records.at(-1)!;
    const closed = changes.journal.usn[last] === before &&
      changes.journal.reasons[last] & Reason.CLOSE;
    return closed ? position + 1 : position;
  }
  if (byUsn.size === 0) return undefined;
  const next = life.records.find((at) =>
    at >= index && (usnIn(log, at, REDO) ?? before) !== before
  );
  return next !== undefined && log.run[next] === log.run[index]
    ? byUsn.get(usnIn(log, next, REDO))
    : undefined;
}

/** The open that set a time at the moment that the update gives as entry-changed, or -1. */
function positionByTime({ before, after }: Update, { changes: { journal }, opens }: Opens): number {
  if (after[2] === before[2]) return -1;
  return opens.findIndex((open) =>
    journal.time[firstWith(journal, open, Reason.BASIC_INFO_CHANGE) ?? -1] === after[2]
  );
}

/** Without USN records, an update that follows the making or writing of a file is part of it. */
export function judgeByTiming(setting: Setting, log: Log, life: Life, updates: Update[]): void {
  const [index] = setting.updates;
  const written = updates.findLast((old) =>
    old.index < index && old.after[1] !== old.before[1] && !looksSet(old)
  );
  const grown =
    life.records.findLast((at) =>
      at < index && (redoOp(log, at) === Op.SET_SIZES || redoOp(log, at) === Op.UPDATE_MAPPING)
    ) ?? -1;
  const previous = updates.findLast((old) => old.index < index)?.index ?? life.birth ?? -1;
  const justGrown = grown > previous && index - grown < SAME_WRITE &&
    checkpointsBetween(log, grown, index) === 0;

  const since = written?.index ?? life.birth;
  const [created, modified] = setting.before;
  const then = written?.after[1] ?? (since === null ? undefined : tickAt(log, since)) ??
    (created > modified ? created : modified);
  const now = setting.at || tickNear(log, index, -1) || then;
  // Entry-changed may be forged too, and a quiet volume has no other reading of the clock.
  const checkpoints = since === null ? 0 : checkpointsBetween(log, Math.max(since, grown), index);
  const idle = Math.max(Math.abs(elapsed(then, now)), (checkpoints - 1) * CHECKPOINT);
  setting.idle = justGrown ? 0 : idle;
  setting.fresh = life.birth !== null || setting.idle <= SLACK;
  if (setting.journaled) return;
  setting.open = setting.idle > SLACK ? "bare" : life.birth === null ? "replacing" : "creating";
}
