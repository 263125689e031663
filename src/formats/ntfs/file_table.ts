import { baseName } from "../text.ts";
import { Links } from "./links.ts";
import { fileNames, type FileRecord, type Reference, type Times } from "./record.ts";

export const ROOT_ENTRY = 5;
/** Where a file is listed when the folder that held it is gone. */
export const ORPHANS = "\\$OrphanFiles";

/** The bits of {@link Columns.flags}. */
export const Flag = {
  IN_USE: 1,
  DIRECTORY: 2,
  /** The row holds a file, live or deleted. Other rows are empty, or extend another's record. */
  FILE: 4,
  NAMED_STREAMS: 8,
  /** Its record failed its fixups or breaks off, so it may mix two states of the file. */
  DAMAGED: 16,
  /** Only its 8.3 name is known. */
  SHORT_NAME: 32,
} as const;

/** What is known of every file, by row. Zero stands for a value that the source lacks. */
export interface Columns {
  readonly rows: number;
  readonly entry: Uint32Array;
  readonly sequence: Uint16Array;
  readonly flags: Uint8Array;
  /** From the record's header: its last logged update. */
  readonly lsn: BigUint64Array;
  /** `$STANDARD_INFORMATION`. Four a row: created, modified, changed, accessed. */
  readonly times: BigUint64Array;
  /** The `$FILE_NAME` of the file's first link, laid out as `times`. */
  readonly nameTimes: BigUint64Array;
  readonly usn: BigUint64Array;
  /** `FILE_ATTRIBUTE_*`, from `$STANDARD_INFORMATION`. */
  readonly attributes: Uint32Array;
  readonly size: Float64Array;
  readonly reparseTag: Uint32Array;
  /** The file's first link, or -1 when it has no name. */
  readonly link: Int32Array;
  readonly links: Links;
}

export interface NamedStream {
  name: string;
  size: number;
}

/** A volume's files, from its `$MFT` or from an export of it. */
export interface FileTable extends Columns {
  /** False when the source cut its times short, so that a whole second means nothing. */
  readonly hasFractions: boolean;
  /** Null for an export. */
  readonly recordSize: number | null;
  /** The row of the file that holds an entry, or last held it. */
  rowOf(entry: number): number | undefined;
  /** The path of the folder that holds a link: `\Windows`, or nothing for the root. */
  folder(link: number): string;
  streams(row: number): NamedStream[];
  /** Where a row lies in its source, for a citation. */
  locate(row: number): { offset: number; length: number } | { row: number };
  /** The whole record, with the attributes of its extensions. An export has none. */
  record(row: number): FileRecord | undefined;
}

export function createColumns(rows: number, links: Links = new Links(rows)): Columns {
  return {
    rows,
    entry: new Uint32Array(rows),
    sequence: new Uint16Array(rows),
    flags: new Uint8Array(rows),
    lsn: new BigUint64Array(rows),
    times: new BigUint64Array(rows * 4),
    nameTimes: new BigUint64Array(rows * 4),
    usn: new BigUint64Array(rows),
    attributes: new Uint32Array(rows),
    size: new Float64Array(rows),
    reparseTag: new Uint32Array(rows),
    link: new Int32Array(rows).fill(-1),
    links,
  };
}

/** One row of `times` or `nameTimes`. */
export function timesAt(column: BigUint64Array, row: number): Times {
  return [column[row * 4], column[row * 4 + 1], column[row * 4 + 2], column[row * 4 + 3]];
}

/** Whether a row holds a file that is neither deleted nor a folder. */
export function isLiveFile({ flags }: Columns, row: number): boolean {
  return (flags[row] & (Flag.IN_USE | Flag.DIRECTORY)) === Flag.IN_USE;
}

export function nameOf(table: Columns, row: number): string | undefined {
  return table.link[row] < 0 ? undefined : table.links.name(table.link[row]);
}

export function parentOf({ link, links }: Columns, row: number): Reference | undefined {
  if (link[row] < 0) return undefined;
  return { entry: links.parent[link[row]], sequence: links.parentSequence[link[row]] };
}

/** Whether a row still holds the file that had this sequence. Deleting a file raises it by one. */
export function holdsSequence(table: Columns, row: number, sequence: number): boolean {
  const deleted = (table.flags[row] & Flag.IN_USE) === 0;
  const raised = sequence === 0xffff ? 1 : sequence + 1;
  return table.sequence[row] === sequence || (deleted && table.sequence[row] === raised);
}

/** The path of a file from the volume's root, by its first link: `\Windows\notepad.exe`. */
export function pathOf(table: FileTable, row: number): string {
  const link = table.link[row];
  return link < 0 ? `${ORPHANS}\\OrphanFile-${table.entry[row]}` : linkPath(table, link);
}

export function linkPath(table: FileTable, link: number): string {
  const name = table.links.name(link);
  const isRoot = name === "." && table.entry[table.links.row[link]] === ROOT_ENTRY;
  return isRoot ? "\\" : `${table.folder(link)}\\${name}`;
}

/** A path as a table spells it, from one with either slash. */
export function rootedPath(path: string): string {
  return `\\${path.split(/[\\/]/).filter(Boolean).join("\\")}`;
}

/** The link at a path, in any case and with either slash. A live file is preferred. */
export function findPath(table: FileTable, path: string): number | undefined {
  const wanted = rootedPath(path);
  const isLive = (link: number): number => table.flags[table.links.row[link]] & Flag.IN_USE;
  const isExact = (link: number): number => Number(linkPath(table, link) === wanted);
  return table.links.named([baseName(wanted) || "."])
    .filter((link) => linkPath(table, link).toLowerCase() === wanted.toLowerCase())
    .sort((a, b) => isLive(b) - isLive(a) || isExact(b) - isExact(a))[0];
}

/** A link's `$FILE_NAME` times, where they are known. The columns hold only the first link's. */
export function linkTimes(table: FileTable, row: number, link: number): Times | undefined {
  if (link === table.link[row]) {
    const times = timesAt(table.nameTimes, row);
    return times.some(Boolean) ? times : undefined;
  }
  const record = table.record(row);
  const [name, parent] = [table.links.name(link), table.links.parent[link]];
  return record &&
    fileNames(record).find((own) => own.name === name && own.parent.entry === parent)?.times;
}
