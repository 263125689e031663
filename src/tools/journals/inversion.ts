import { updatesInformation } from "../../formats/logfile/clock.ts";
import { lsnOf } from "../../formats/logfile/log.ts";
import { firstUnmet } from "../../formats/logfile/replay.ts";
import { Flag, holdsSequence, pathOf, timesAt } from "../../formats/ntfs/file_table.ts";
import { citeRow, type Files } from "../ntfs/files.ts";
import type { Observed } from "../observation.ts";
import { inversion } from "./observations.ts";
import type { Logged } from "./streams.ts";

const MOST_CITED = 32;

/** How far back a file's logged updates can be undone, starting from the bytes on disk. */
export function invert(files: Files, logged: Logged, row: number): Observed<typeof inversion> {
  const { table } = files;
  const { log, lives } = logged;
  const lsn = table.lsn[row];
  const life = lives.of(table.entry[row]).findLast(({ records }) => lsnOf(log, records[0]) <= lsn);
  const records = life?.records.filter((index) => lsnOf(log, index) <= lsn) ?? [];
  const result = (undone: number[], stops: string): Observed<typeof inversion> => {
    const cited = undone.filter((index) => updatesInformation(log, index)).slice(-MOST_CITED);
    return inversion.make("logfile", [citeRow(files, row), ...cited.flatMap(logged.cite)], {
      path: pathOf(table, row),
      entry: table.entry[row],
      sequence: life?.sequence ?? null,
      back_to: undone.length > 0 ? String(lsnOf(log, undone[0])) : null,
      stops,
    });
  };

  const last = records.at(-1);
  if (table.flags[row] & Flag.DAMAGED) return result([], "the file record is damaged");
  if (!table.hasFractions) return result([], "the export's times have lost their fractions");
  if (last === undefined || lsnOf(log, last) !== lsn) {
    return result([], `the log does not hold the record's last update, LSN ${lsn}`);
  }
  if (life!.sequence !== null && !holdsSequence(table, row, life!.sequence)) {
    return result([], "the entry has been reused");
  }
  const run = records.filter((index) => log.run[index] === log.run[last]);
  const unmet = firstUnmet(log, run, timesAt(table.times, row));
  if (unmet !== undefined) {
    const stops = `the times do not match the redo image of LSN ${lsnOf(log, unmet)}`;
    return result(run.filter((index) => index > unmet), stops);
  }
  if (run.length < records.length) return result(run, "the log has a gap before that");
  return result(run, life!.birth === null ? "the log starts there" : "the file was made there");
}
