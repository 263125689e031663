import { viewOf } from "../bytes.ts";
import type { Times } from "../ntfs/record.ts";
import { informationIn, SI_TIMES, SI_USN, updatesInformation } from "./clock.ts";
import type { Log } from "./log.ts";
import { Field, field, imageLength, imageStart, REDO, type Side, UNDO } from "./record.ts";

const SIZE = 32;
const ALL = -1;
/** Windows keeps access times in memory, and does not log every change to them. */
const ALL_BUT_ACCESSED = 0x00ffffff;

/** One logged change to a file's `$SI` times. Zero stands for a time that is not known. */
export interface Update {
  index: number;
  before: Times;
  after: Times;
}

/** The bytes of the four times, and a bit for each byte that is known. */
class State {
  readonly bytes = new Uint8Array(SIZE);
  readonly #view = viewOf(this.bytes);
  known = 0;

  reset(times?: Times): void {
    times?.forEach((time, i) => this.#view.setBigUint64(i * 8, time, true));
    this.known = times ? ALL : 0;
  }

  /** Applies an image of an update, and gives the bits of the bytes that it covers. */
  apply(log: Log, index: number, side: Side): number {
    // NTFS logs from the first byte that differs, so an update can start inside a timestamp.
    const from = field(log, index, Field.ATTRIBUTE_OFFSET) - SI_TIMES;
    const [start, end] = [imageStart(log, index, side), from + imageLength(log, index, side)];
    let covered = 0;
    for (let at = Math.max(0, from); at < SIZE && at < end; at++) {
      this.bytes[at] = log.bytes[start + at - from];
      covered |= 1 << at;
    }
    this.known |= covered;
    return covered;
  }

  /** A time whose lowest byte alone is unknown is good to 26 microseconds. */
  times(known: number = this.known): Times {
    const time = (i: number): bigint =>
      (known >>> i * 8 & 0xfe) === 0xfe ? this.#view.getBigUint64(i * 8, true) : 0n;
    return [time(0), time(1), time(2), time(3)];
  }
}

const state = new State();

function touchesTimes(log: Log, index: number): boolean {
  return updatesInformation(log, index) && imageLength(log, index, REDO) > 0 &&
    field(log, index, Field.ATTRIBUTE_OFFSET) < SI_TIMES + SIZE;
}

interface Replay {
  updates: Update[];
  /** The times that the log alone leaves the file with, since the last gap among its records. */
  logged: Times;
}

/**
 * The history of a file's times. Undoing its records from `disk` recovers the bytes that the first
 * of them leaves out; redoing them then gives each whole time, before and after.
 */
export function replay(log: Log, records: number[], disk?: Times): Replay {
  state.reset(disk);
  for (let i = records.length - 1; i >= 0; i--) {
    if (touchesTimes(log, records[i])) state.apply(log, records[i], UNDO);
  }
  const updates: Update[] = [];
  let [logged, run] = [0, -1];
  for (const index of records) {
    if (log.run[index] !== run) [logged, run] = [0, log.run[index]];
    const information = informationIn(log, index);
    if (information !== undefined) {
      state.bytes.set(log.bytes.subarray(information + SI_TIMES, information + SI_TIMES + SIZE));
      state.known = logged = ALL;
    } else if (touchesTimes(log, index)) {
      state.apply(log, index, UNDO);
      const before = state.times();
      logged |= state.apply(log, index, REDO);
      updates.push({ index, before, after: state.times() });
    }
  }
  return { updates, logged: state.times(logged) };
}

/** Undoes `records` from `disk`, newest first, and gives the first whose redo image is not met. */
export function firstUnmet(log: Log, records: number[], disk: Times): number | undefined {
  state.reset(disk);
  return records.findLast((index) => {
    if (!touchesTimes(log, index)) return false;
    const expected = state.bytes.slice();
    const compared = state.apply(log, index, REDO) & ALL_BUT_ACCESSED;
    const differs = state.bytes.some((byte, at) => compared >>> at & 1 && byte !== expected[at]);
    state.apply(log, index, UNDO);
    return differs;
  });
}

/** The USN that an image gives `$SI`, which ties the update to the journal. */
export function usnIn(log: Log, index: number, side: Side): number | undefined {
  if (!updatesInformation(log, index)) return undefined;
  const at = SI_USN - field(log, index, Field.ATTRIBUTE_OFFSET);
  if (at < 0 || at + 8 > imageLength(log, index, side)) return undefined;
  const start = imageStart(log, index, side) + at;
  return log.view.getUint32(start, true) + log.view.getUint32(start + 4, true) * 2 ** 32;
}
