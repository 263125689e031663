import { fromUnixMilliseconds, TICKS_PER_SECOND } from "../time.ts";
import { BODY_FILE_NAME } from "./export_layouts.ts";
import { type FileTable, Flag, linkPath, linkTimes, timesAt } from "./file_table.ts";
import type { Times } from "./record.ts";

const EPOCH_SECONDS = fromUnixMilliseconds(0) / TICKS_PER_SECOND;

/** mactime reads these escapes back. */
export function bodyName(text: string): string {
  return text.replace(/[%|\p{Cc}]/gu, encodeURIComponent);
}

/** A link's lines, as `fls -m` writes them: its `$FILE_NAME`, the file, and each of its streams. */
export function bodyLinesOf(table: FileTable, link: number): string[] {
  const row = table.links.row[link];
  const path = bodyName(linkPath(table, link).replaceAll("\\", "/"));
  const mode = table.flags[row] & Flag.DIRECTORY ? "d/drwxrwxrwx" : "r/rrwxrwxrwx";
  const deleted = table.flags[row] & Flag.IN_USE ? "" : " (deleted)";
  const line = (suffix: string, type: number, size: number, times: Times): string => {
    const [created, modified, changed, accessed] = times.map(toSeconds);
    const inode = `${table.entry[row]}-${type}-0`;
    return [
      0,
      path + suffix + deleted,
      inode,
      mode,
      0,
      0,
      size,
      accessed,
      modified,
      changed,
      created,
    ].join("|");
  };
  const times = timesAt(table.times, row);
  const nameTimes = linkTimes(table, row, link);
  return [
    ...nameTimes ? [line(BODY_FILE_NAME, 48, 0, nameTimes)] : [],
    line("", table.flags[row] & Flag.DIRECTORY ? 144 : 128, table.size[row], times),
    ...table.streams(row).map(({ name, size }) => line(`:${bodyName(name)}`, 128, size, times)),
  ];
}

function toSeconds(time: bigint): bigint {
  return time === 0n ? 0n : time / TICKS_PER_SECOND - EPOCH_SECONDS;
}

/** A test for the rows with any time in a period, whose ends are whole seconds since 1970. */
export function touchesPeriod(
  table: FileTable,
  from: number,
  to: number,
): (row: number) => boolean {
  const bounds = BigUint64Array.from(
    [from, to + 1],
    (seconds) => fromUnixMilliseconds(seconds * 1000),
  );
  const { times, nameTimes } = table;
  return (row) => {
    for (let i = row * 4; i < row * 4 + 4; i++) {
      if (times[i] >= bounds[0] && times[i] < bounds[1]) return true;
      if (nameTimes[i] >= bounds[0] && nameTimes[i] < bounds[1]) return true;
    }
    return false;
  };
}
