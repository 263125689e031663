// The journals' own records, as observations.
import { targetEntry } from "../../formats/logfile/geometry.ts";
import { lsnOf } from "../../formats/logfile/log.ts";
import {
  Field,
  field,
  Op,
  OPERATIONS,
  redoOp,
  targetsFileRecord,
} from "../../formats/logfile/record.ts";
import { replay, type Update } from "../../formats/logfile/replay.ts";
import type { FileTable } from "../../formats/ntfs/file_table.ts";
import { formatOptionalTime } from "../../formats/time.ts";
import { reasonNames } from "../../formats/usn/record.ts";
import { formatTimes } from "../ntfs/files.ts";
import { lazyRows, type Observation, type Observed, type Rows } from "../observation.ts";
import { journalRecord, type LogFields, logRecord } from "./observations.ts";
import type { Changes, Logged } from "./streams.ts";

export function observeChange(
  changes: Changes,
  index: number,
  table?: FileTable,
): Observed<typeof journalRecord> {
  const record = changes.journal.record(index);
  return journalRecord.make(changes.class, changes.cite(index), {
    path: changes.history.path(index, table),
    entry: record.entry,
    sequence: record.sequence,
    usn: String(BigInt(record.usn)),
    time: formatOptionalTime(record.time),
    parent_entry: record.parent,
    parent_sequence: record.parentSequence,
    reasons: reasonNames(record.reasons),
    attributes: record.attributes,
  });
}

/** Log records by index, each made only when its page is asked for. */
export function logRows(logged: Logged, indexes: ArrayLike<number>): Rows<Observation> {
  const { log, lives } = logged;
  const replayed = new Map<number, Map<number, Update>>();
  const updatesOf = (entry: number): Map<number, Update> =>
    new Map(
      lives.of(entry).flatMap((life) => replay(log, life.records).updates).map((
        update,
      ) => [update.index, update]),
    );
  const name = (op: number): string => OPERATIONS[op] ?? `0x${op.toString(16)}`;

  return lazyRows(indexes, (index) => {
    const op = redoOp(log, index);
    const fields: LogFields = {
      lsn: String(lsnOf(log, index)),
      redo: op === Op.NONE ? null : name(op),
      after_gap: index > 0 && log.run[index] !== log.run[index - 1],
    };
    if (op !== Op.NONE) {
      fields.undo = name(field(log, index, Field.UNDO));
      fields.record_offset = field(log, index, Field.RECORD_OFFSET);
      fields.attribute_offset = field(log, index, Field.ATTRIBUTE_OFFSET);
      fields.redo_length = field(log, index, Field.REDO_LENGTH);
      fields.undo_length = field(log, index, Field.UNDO_LENGTH);
    }
    if (targetsFileRecord(log, index)) {
      fields.entry = targetEntry(log, index, lives.geometry);
      const update = replayed.getOrInsertComputed(fields.entry, updatesOf).get(index);
      if (update) [fields.before, fields.after] = [update.before, update.after].map(formatTimes);
    }
    return logRecord.make("logfile", logged.cite(index), fields);
  });
}
