import { Journal } from "../usn/journal.ts";
import { RANGE_VERSION, recordLength } from "../usn/record.ts";
import type { Log } from "./log.ts";
import { imageLength, imageStart, Op, REDO, redoOp } from "./record.ts";

/**
 * NTFS logs each write to `$J`, so the log holds a copy of its latest records that outlives a
 * deleted journal. Each record's `place` is the index of the log record that holds it.
 */
export function embeddedJournal(log: Log): Journal {
  const journal = new Journal();
  journal.reserve(log.length);
  const { view } = log;
  for (let index = 0; index < log.length; index++) {
    if (redoOp(log, index) !== Op.UPDATE_NONRESIDENT) continue;
    let at = imageStart(log, index, REDO);
    const end = at + imageLength(log, index, REDO);
    // A record that starts a page of the journal is written with the padding before it.
    while (at + 8 <= end && view.getUint32(at, true) === 0) at += 8;
    for (let length; (length = recordLength(view, at, end)); at += length) {
      if (view.getUint16(at + 4, true) !== RANGE_VERSION) journal.addBytes(view, at, index);
    }
  }
  return journal;
}
