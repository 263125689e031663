// A log record has no time of its own. These are the times that NTFS wrote near it.
import type { Span } from "../../guard/coverage.ts";
import { formatOptionalTime, TICKS_PER_SECOND } from "../time.ts";
import { isRecordImage } from "./geometry.ts";
import type { Log } from "./log.ts";
import { Field, field, imageLength, imageStart, Op, REDO, redoOp, UNDO } from "./record.ts";

/** Offsets in the `$STANDARD_INFORMATION` attribute, counted from its header. */
export const SI_TIMES = 0x18;
export const SI_USN = 0x58;
const SI_CHANGED = 0x28;
/** How many records away a time still says something about this one. */
const REACH = 2000;

/** An update names no attribute. `$SI` is the first, at 0x38, or at 0x48 in 4 KiB records. */
export function updatesInformation(log: Log, index: number): boolean {
  if (redoOp(log, index) !== Op.UPDATE_RESIDENT) return false;
  return field(log, index, Field.RECORD_OFFSET) <= 0x48;
}

/** Where `$SI` starts in `log.bytes`, for a record that holds the image of a file record. */
export function informationIn(log: Log, index: number): number | undefined {
  if (!isRecordImage(log, index)) return undefined;
  const image = imageStart(log, index, REDO);
  const first = log.view.getUint16(image + 0x14, true);
  const fits = first + SI_TIMES + 32 <= imageLength(log, index, REDO);
  return fits && log.view.getUint32(image + first, true) === 0x10 ? image + first : undefined;
}

/** The entry-changed time of a new file, or one that moves forward as the clock moves it. */
export function tickAt(log: Log, index: number): bigint | undefined {
  const information = informationIn(log, index);
  if (information !== undefined) {
    return log.view.getBigUint64(information + SI_CHANGED, true) || undefined;
  }
  if (!updatesInformation(log, index)) return undefined;
  const at = SI_CHANGED - field(log, index, Field.ATTRIBUTE_OFFSET);
  const length = Math.min(imageLength(log, index, REDO), imageLength(log, index, UNDO));
  if (at < 0 || at + 8 > length) return undefined;
  const time = log.view.getBigUint64(imageStart(log, index, REDO) + at, true);
  const old = log.view.getBigUint64(imageStart(log, index, UNDO) + at, true);
  return time > old && time % TICKS_PER_SECOND !== 0n ? time : undefined;
}

/** The nearest reading of the clock before a record (`step` -1) or after it (1). */
export function tickNear(log: Log, index: number, step: 1 | -1, reach = REACH): bigint | undefined {
  for (let at = index + step; reach-- > 0 && at >= 0 && at < log.length; at += step) {
    const tick = tickAt(log, at);
    if (tick !== undefined) return tick;
  }
}

/** NTFS takes a checkpoint every five seconds or so while anything is left to write. */
export function checkpointsBetween(log: Log, from: number, to: number): number {
  let count = 0;
  for (let at = Math.max(from, to - REACH); at < to; at++) if (redoOp(log, at) === Op.NONE) count++;
  return count;
}

export function spanOf(log: Log): Span {
  return {
    first: formatOptionalTime(tickNear(log, -1, 1, Infinity) ?? 0n),
    last: formatOptionalTime(tickNear(log, log.length, -1, Infinity) ?? 0n),
  };
}
