// Where things lie: MFT entries and clusters. A cluster is never given out twice, so what a deleted
// file held is still there.
import {
  BITMAP,
  clustersOf,
  DATA,
  type File,
  type Geometry,
  HIDDEN_SYSTEM,
  INDEX_ROOT,
  namesOf,
  sameTimes,
  sizeOf,
  type Stream,
  streamOf,
} from "./file.ts";
import { entryLength, indexRoot } from "./index.ts";
import { roomIn } from "./record.ts";

/** The first entries, by number. */
export const SYSTEM_FILES = [
  "$MFT",
  "$MFTMirr",
  "$LogFile",
  "$Volume",
  "$AttrDef",
  ".",
  "$Bitmap",
  "$Boot",
  "$BadClus",
  "$Secure",
  "$UpCase",
  "$Extend",
] as const;
const FIRST_USER_ENTRY = 24;
export const BOOT_LENGTH = 8192;

export class Storage {
  /** By entry. A deleted file stays until its entry is used again. */
  readonly files: File[] = [];
  /** The first cluster that was never used. */
  nextCluster = 0;
  readonly #free: number[] = [];

  constructor(readonly geometry: Geometry, formatted: bigint) {
    for (const [entry, name] of SYSTEM_FILES.entries()) {
      const file = this.#blank(entry, entry || 1, name === "." || name === "$Extend", formatted);
      this.files.push(Object.assign(file, { name, shortName: name, attributes: HIDDEN_SYSTEM }));
    }
    const root = this.system(".");
    for (const file of this.files) {
      if (file !== root) file.parent = root;
      this.link(file);
    }
    this.files.length = FIRST_USER_ENTRY;
    this.allocate(this.stream(this.system("$Boot"), DATA), BOOT_LENGTH);
    this.#growMft();
  }

  system(name: typeof SYSTEM_FILES[number]): File {
    return this.files[SYSTEM_FILES.indexOf(name)];
  }

  /** A file with no name yet, in the lowest free entry. */
  newFile(isFolder: boolean, now: bigint): File {
    const entry = this.#free.pop() ?? this.files.length;
    this.files[entry] = this.#blank(entry, this.files[entry]?.sequence ?? 1, isFolder, now);
    this.#growMft();
    return this.files[entry];
  }

  /** NTFS raises the sequence number when it frees an entry, not when it uses it again. */
  free(file: File): void {
    file.inUse = false;
    file.sequence++;
    this.#free.splice(this.#free.findLastIndex((entry) => entry > file.entry) + 1, 0, file.entry);
  }

  link(file: File): void {
    const index = (file.parent ?? file).index!;
    index.files.set(file.name.toUpperCase(), file);
    for (const name of namesOf(file)) index.length += entryLength(name);
  }

  unlink(file: File): void {
    const index = file.parent!.index!;
    index.files.delete(file.name.toUpperCase());
    for (const name of namesOf(file)) index.length -= entryLength(name);
  }

  /** A stream of a file, added if it is not there. */
  stream(file: File, type: number, name = ""): Stream {
    let stream = streamOf(file, type, name);
    if (!stream) {
      stream = { type, name, content: 0, runs: undefined };
      file.streams = [...file.streams, stream]
        .sort((a, b) => a.type - b.type || (a.name.toUpperCase() < b.name.toUpperCase() ? -1 : 1));
    }
    return stream;
  }

  /** Keeps content in the record for as long as it fits. */
  store(file: File, stream: Stream, content: Uint8Array | number): void {
    stream.content = content;
    if (stream.runs || roomIn(file, this.geometry) < 0) this.allocate(stream, content);
    this.makeRoom(file);
  }

  /** Moves data out of a record that has grown too long. */
  makeRoom(file: File): void {
    for (const stream of file.streams) {
      if (stream.runs || stream.type !== DATA || sizeOf(stream) === 0) continue;
      if (roomIn(file, this.geometry) < 0) this.allocate(stream, stream.content);
    }
  }

  /** Gives content clusters. A stream that grows at least doubles, so it has few runs. */
  allocate(stream: Stream, content: Uint8Array | number): void {
    stream.content = content;
    const runs = stream.runs ?? [];
    const missing = Math.ceil(sizeOf(stream) / this.geometry.clusterSize) - clustersOf(runs);
    if (missing <= 0) return;
    const length = Math.max(missing, clustersOf(runs.filter((run) => run.lcn !== null)));
    stream.runs = [...runs, { lcn: this.nextCluster, length }];
    this.nextCluster += length;
  }

  #growMft(): void {
    const mft = this.system("$MFT");
    const entries = Math.ceil(this.files.length / 64) * 64;
    const data = this.stream(mft, DATA);
    if (data.content === entries * this.geometry.recordSize) return;
    this.allocate(data, entries * this.geometry.recordSize);
    this.allocate(this.stream(mft, BITMAP), entries / 8);
  }

  #blank(entry: number, sequence: number, isFolder: boolean, now: bigint): File {
    const times = sameTimes(now);
    return {
      entry,
      sequence,
      inUse: true,
      parent: null,
      name: "",
      shortName: null,
      attributes: 0,
      times,
      nameTimes: times,
      indexTimes: times,
      usn: 0,
      lsn: 0,
      streams: isFolder
        ? [{ type: INDEX_ROOT, name: "$I30", content: indexRoot([], this.geometry) }]
        : [{ type: DATA, name: "", content: 0, runs: undefined }],
      index: isFolder ? { files: new Map(), length: 0 } : null,
    };
  }
}
