import { tickNear } from "../../formats/logfile/clock.ts";
import { lsnOf } from "../../formats/logfile/log.ts";
import { nameChangeAt } from "../../formats/logfile/names.ts";
import { imageLength, Op, redoOp, UNDO } from "../../formats/logfile/record.ts";
import { type FileTable, Flag } from "../../formats/ntfs/file_table.ts";
import { formatOptionalTime, formatTime, TICKS_PER_SECOND } from "../../formats/time.ts";
import { Reason, reasonNames } from "../../formats/usn/record.ts";
import type { Logged, Streams } from "../journals/streams.ts";
import { citeRow, type Files } from "../ntfs/files.ts";
import type { Observation, Observed } from "../observation.ts";
import { journalBirth, journalReset, type ResetFields } from "./observations.ts";

const EXTEND_ENTRY = 11;
const JOURNAL = "$UsnJrnl";
/** The length of the index entry that holds that name. */
const JOURNAL_ENTRY = 0x68;
/** Where a user's first logon makes `UsrClass.dat`. */
const PROFILE = /^\\Users\\[^\\]+\\AppData\\/i;
const LISTED = 100;
const DAY = 86_400n * TICKS_PER_SECOND;

export function observeJournalResets({ files, logged }: Streams): Observation[] {
  return [...logged ? resets(logged, files?.table) : [], ...files ? births(files) : []];
}

function resets(logged: Logged, table?: FileTable): Observed<typeof journalReset>[] {
  const { log, recovered: { journal } } = logged;
  const found: Observed<typeof journalReset>[] = [];
  // The recovered records of the journal that is current at `index` are those from `first` to `next`.
  let [first, next] = [0, 0];
  for (let index = 0; index < log.length; index++) {
    // Recovery from a crash can take the USN back a little.
    const restarts = next > first && next < journal.length && journal.place[next] === index &&
      journal.usn[next] < journal.usn[next - 1] / 2;
    if (restarts || deletesJournal(logged, index)) {
      found.push(observeReset(logged, restarts ? "reset" : "deleted", index, [first, next], table));
      first = next;
    }
    while (next < journal.length && journal.place[next] === index) next++;
  }
  return found;
}

function deletesJournal({ log }: Logged, index: number): boolean {
  const op = redoOp(log, index);
  if (op !== Op.DELETE_FROM_ROOT && op !== Op.DELETE_FROM_BLOCK) return false;
  const change = imageLength(log, index, UNDO) === JOURNAL_ENTRY && nameChangeAt(log, index);
  return !!change && change.name === JOURNAL && change.parent.entry === EXTEND_ENTRY;
}

function observeReset(
  { log, cite, recovered }: Logged,
  sign: ResetFields["sign"],
  index: number,
  [first, end]: [number, number],
  table?: FileTable,
): Observed<typeof journalReset> {
  const { journal, history } = recovered;
  const records = Array.from({ length: end - first }, (_, i) => first + i);
  const listed = records.filter((record) => journal.reasons[record] & Reason.CLOSE).slice(-LISTED);
  const timeOf = (record?: number): string | null =>
    record === undefined ? null : formatTime(journal.time[record]);
  return journalReset.make("logfile", [...cite(index), ...listed.flatMap(recovered.cite)], {
    sign,
    lsn: String(lsnOf(log, index)),
    time: formatOptionalTime(tickNear(log, index, -1) ?? 0n),
    recovered: records.length,
    recovered_from: timeOf(records[0]),
    recovered_to: timeOf(records.at(-1)),
    files: listed.map((record) => ({
      path: history.path(record, table),
      time: timeOf(record)!,
      usn: String(journal.usn[record]),
      reasons: reasonNames(journal.reasons[record]),
    })),
  });
}

/** Windows has kept a journal on its own drive since Vista, from before the first logon. */
function births(files: Files): Observed<typeof journalBirth>[] {
  const { links, flags, times, nameTimes } = files.table;
  const live = links.named([JOURNAL, "UsrClass.dat"])
    .filter((link) => flags[links.row[link]] & Flag.IN_USE);
  const own = live.find((link) => links.parent[link] === EXTEND_ENTRY);
  if (own === undefined) return [];
  const born = times[links.row[own] * 4];
  const older = live.filter((link) => PROFILE.test(files.table.folder(link)))
    .map((link) => links.row[link])
    .find((row) => nameTimes[row * 4] > 0n && nameTimes[row * 4] + DAY < born);
  const rows = older === undefined ? [links.row[own]] : [links.row[own], older];
  return [journalBirth.make("mft", rows.map((row) => citeRow(files, row)), {
    time: formatTime(born),
    in_use_since: older === undefined ? null : formatTime(nameTimes[older * 4]),
  })];
}
