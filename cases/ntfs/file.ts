// What the generator knows of a file, apart from how it lies on disk.

export const FILE_NAME = 0x30;
export const DATA = 0x80;
export const INDEX_ROOT = 0x90;
export const INDEX_ALLOCATION = 0xa0;
export const BITMAP = 0xb0;
export const REPARSE_POINT = 0xc0;

export const HIDDEN_SYSTEM = 0x6;
export const ARCHIVE = 0x20;

export interface Geometry {
  clusterSize: number;
  recordSize: 1024 | 4096;
}

/** FILETIMEs. */
export interface Times {
  readonly created: bigint;
  readonly modified: bigint;
  readonly changed: bigint;
  readonly accessed: bigint;
}

/** Consecutive clusters, or a hole where `lcn` is null. */
export interface Run {
  lcn: number | null;
  length: number;
}

/** Any attribute but `$STANDARD_INFORMATION` and `$FILE_NAME`. */
export interface Stream {
  type: number;
  name: string;
  /** A number stands for that many bytes that are zero, or are written elsewhere. */
  content: Uint8Array | number;
  /** Absent while it is resident. */
  runs?: Run[];
}

export interface File {
  entry: number;
  sequence: number;
  inUse: boolean;
  /** Null for the root. */
  parent: File | null;
  name: string;
  shortName: string | null;
  attributes: number;
  /** `$STANDARD_INFORMATION`. */
  times: Times;
  /** `$FILE_NAME`. */
  nameTimes: Times;
  /** Its entry in the folder's `$I30`. */
  indexTimes: Times;
  usn: number;
  /** The last log record that changed its MFT record. */
  lsn: number;
  /** In order of type, then name. */
  streams: Stream[];
  /** For a folder: its files by upper-case name, and the bytes that their index entries take. */
  index: { files: Map<string, File>; length: number } | null;
}

export function sameTimes(time: bigint): Times {
  return { created: time, modified: time, changed: time, accessed: time };
}

export function sizeOf({ content }: Stream): number {
  return typeof content === "number" ? content : content.length;
}

export function clustersOf(runs: Run[]): number {
  return runs.reduce((sum, run) => sum + run.length, 0);
}

export function streamOf(file: File, type: number, name = ""): Stream | undefined {
  return file.streams.find((stream) => stream.type === type && stream.name === name);
}

export function pathOf(file: File): string {
  return file.parent ? `${pathOf(file.parent)}\\${file.name}` : "";
}

/** A `$FILE_NAME`'s text and namespace: 0 POSIX, 1 Win32, 2 DOS, 3 both. */
export type Name = [text: string, namespace: number];

/** Windows puts the short name first. */
export function namesOf({ name, shortName }: File): Name[] {
  if (shortName === null) return [[name, 0]];
  return shortName === name ? [[name, 3]] : [[shortName, 2], [name, 1]];
}
