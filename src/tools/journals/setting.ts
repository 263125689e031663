import type { Update } from "../../formats/logfile/replay.ts";
import type { Times } from "../../formats/ntfs/record.ts";
import { TICKS_PER_SECOND } from "../../formats/time.ts";
import type { Open } from "../../formats/usn/history.ts";
import type { Journal } from "../../formats/usn/journal.ts";
import { Reason } from "../../formats/usn/record.ts";
import type { Signs } from "./signs.ts";
import type { Changes } from "./streams.ts";

/** Times of one file that the clock did not give it. */
export interface Setting extends Signs {
  entry: number;
  sequence: number | null;
  /** The file's row in `$MFT`, unless the entry has been reused. */
  row: number | undefined;
  parent: number | undefined;
  /** Zero stands for a time that is not known. */
  before: Times;
  after: Times;
  at: bigint;
  born: bigint;
  /** The log records that show it, the telling one first. */
  updates: number[];
  /** The USN record of the open that set it. */
  record: { changes: Changes; index: number } | undefined;
}

const UNKNOWN: Times = [0n, 0n, 0n, 0n];
/** Seconds by which two readings of the clock for one operation may differ. */
export const SLACK = 2;
export const MINUTE = 60;
export const DAY = 86_400;

/** A setting of which nothing is known yet. One shape for all keeps the engine's loops fast. */
export function newSetting(basis: Signs["basis"], entry: number, after: Times): Setting {
  return {
    basis,
    entry,
    after,
    sequence: null,
    row: undefined,
    parent: undefined,
    before: UNKNOWN,
    at: 0n,
    born: 0n,
    updates: [],
    record: undefined,
    set: [],
    open: null,
    journaled: false,
    sole: true,
    idle: null,
    fresh: false,
    whole_second: false,
    future: false,
    shifted: false,
    one_value: after[0] === after[1],
    on_clock: false,
    rounded: false,
    restored: false,
    twin: null,
    namesake: false,
    cloud: false,
    folder: false,
    filled: false,
    cohort: 0,
    kin: 0,
    bulk: 0,
    uniform: false,
    out_of_step: false,
    written_later: false,
  };
}

/** A setting without the engine's own fields. */
export function signsOf(setting: Setting): Signs {
  const own = [
    "entry",
    "sequence",
    "row",
    "parent",
    "before",
    "after",
    "at",
    "born",
    "updates",
    "record",
  ] satisfies Exclude<keyof Setting, keyof Signs>[];
  const signs: Signs & Partial<Setting> = { ...setting };
  for (const key of own) delete signs[key];
  return signs;
}

/** Seconds from one time to another; negative when `to` is the earlier. */
export function elapsed(from: bigint, to: bigint): number {
  return Number(to - from) / 1e7;
}

export function isWhole(time: bigint): boolean {
  return time % TICKS_PER_SECOND === 0n;
}

/** Whether one time was worked out from the other, by adding or taking away hours. */
export function isShifted(from: bigint, to: bigint): boolean {
  return from !== to && !isWhole(from) && (to - from) % (3600n * TICKS_PER_SECOND) === 0n;
}

/** The clock never touches created, and moves the others forward, modified with entry-changed. */
export function looksSet({ before, after }: Update): boolean {
  if (before[0] !== after[0] && before[0] !== 0n) return true;
  if (after[1] < before[1] || after[2] < before[2] || after[3] < before[3]) return true;
  if (after[2] !== before[2] && before[2] !== 0n && isWhole(after[2])) return true;
  if (after[1] === before[1] || after[1] === after[2] || before[1] === 0n) return false;
  // Modified is kept in memory, so it may be logged late, though never from before the last change.
  return isWhole(after[1]) || elapsed(after[2], after[1]) > SLACK ||
    (elapsed(after[1], before[2]) > SLACK && elapsed(after[1], after[2]) > SLACK);
}

const WRITES = Reason.DATA_OVERWRITE | Reason.DATA_EXTEND | Reason.DATA_TRUNCATION;

export function kindOf({ reasons }: Open): NonNullable<Signs["open"]> {
  if (reasons & Reason.FILE_CREATE) return "creating";
  if (reasons & Reason.DATA_TRUNCATION && reasons & Reason.DATA_EXTEND) return "replacing";
  return reasons & WRITES ? "writing" : "bare";
}

/** The first record of an open that has one of these reasons. */
export function firstWith(journal: Journal, open: Open, reasons: number): number | undefined {
  return open.records.find((index) => journal.reasons[index] & reasons);
}

/** Fills in what the journal shows of the open at `position` among those of the file's entry. */
export function placeIn(setting: Setting, changes: Changes, opens: Open[], position: number): void {
  const { journal } = changes;
  const open = opens[position];
  const flagged = firstWith(journal, open, Reason.BASIC_INFO_CHANGE);
  const index = flagged ?? open.records[0];
  setting.record = { changes, index };
  setting.journaled = true;
  setting.sequence ??= journal.sequence[index];
  setting.parent = journal.parent[index];
  setting.at = journal.time[index];
  setting.open = flagged === undefined ? "unflagged" : kindOf(open);

  for (let at = position - 1; at >= 0; at--) {
    const last = opens[at].records.at(-1)!;
    if (journal.sequence[last] !== journal.sequence[index]) break;
    const kind = kindOf(opens[at]);
    if (kind === "bare") continue;
    setting.idle = Math.abs(elapsed(journal.time[last], setting.at));
    // A file that is made empty and then filled is as new as one that is written at once.
    setting.fresh = kind !== "writing" || (at > 0 && isEmptyStart(opens[at - 1]));
    if (setting.open === "writing" && isEmptyStart(opens[at])) setting.open = "replacing";
    break;
  }
}

function isEmptyStart({ reasons }: Open): boolean {
  return (reasons & (Reason.FILE_CREATE | WRITES)) === Reason.FILE_CREATE;
}

/** The record in which the journal saw this file made. */
export function birthIn(
  { journal, history }: Changes,
  entry: number,
  sequence: number,
): number | undefined {
  return history.recordsOf(entry).find((index) =>
    journal.sequence[index] === sequence && journal.reasons[index] & Reason.FILE_CREATE
  );
}
