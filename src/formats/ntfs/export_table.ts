import { EvidenceError } from "../../evidence/byte_source.ts";
import {
  type Columns,
  createColumns,
  type FileTable,
  Flag,
  type NamedStream,
} from "./file_table.ts";
import { Links } from "./links.ts";
import type { Times } from "./record.ts";

export interface Export {
  table: FileTable;
  problems: string[];
}

/** What a row of an export says of one link of a file. */
export interface ExportedFile {
  entry: number;
  sequence: number;
  inUse: boolean;
  directory: boolean;
  size: number;
  times: Times;
  nameTimes?: Times;
  attributes?: number;
  lsn?: bigint;
  usn?: bigint;
  folder: string;
  name: string;
  parent?: number;
  parentSequence?: number;
  place: { offset: number; length: number };
}

/** Builds a file table from the rows of an export, which may come in any order. */
export class ExportTable {
  #columns = createColumns(1024, new Links(0));
  #rows = 0;
  readonly #rowOf = new Map<number, number>();
  readonly #places: number[] = [];
  readonly #folders: string[] = [];
  readonly #knownFolders = new Map<string, string>();
  readonly #streams = new Map<number, NamedStream[]>();

  add(file: ExportedFile): void {
    if (!(file.entry >= 0 && file.entry < 2 ** 32)) {
      throw new EvidenceError("the entry number is out of range");
    }
    const known = this.#rowOf.get(file.entry);
    const row = known !== undefined && this.#isSame(known, file) ? known : this.#addRow(file);
    const { links, link: first } = this.#columns;
    const link = links.add(row);
    links.setText(link, file.name);
    links.parent[link] = file.parent ?? 0;
    links.parentSequence[link] = file.parentSequence ?? 0;
    this.#folders[link] = this.#knownFolders.getOrInsert(file.folder, file.folder);
    if (first[row] < 0) first[row] = link;
    // A deleted name can point at an entry that a live file has taken since.
    if (known === undefined || !(this.#columns.flags[known] & Flag.IN_USE)) {
      this.#rowOf.set(file.entry, row);
    }
  }

  has(entry: number): boolean {
    return this.#rowOf.has(entry);
  }

  addStream(entry: number, stream: NamedStream): void {
    const streams = this.#streams.getOrInsert(entry, []);
    if (!streams.some(({ name }) => name === stream.name)) streams.push(stream);
  }

  finish(hasFractions: boolean): FileTable {
    const columns = resized(this.#columns, this.#rows);
    const [rowOf, places, folders, streams] = [
      this.#rowOf,
      this.#places,
      this.#folders,
      this.#streams,
    ];
    for (const entry of streams.keys()) {
      if (rowOf.has(entry)) columns.flags[rowOf.get(entry)!] |= Flag.NAMED_STREAMS;
    }
    return {
      ...columns,
      hasFractions,
      recordSize: null,
      rowOf: (entry) => rowOf.get(entry),
      folder: (link) => folders[link],
      streams: (row) =>
        columns.flags[row] & Flag.NAMED_STREAMS ? streams.get(columns.entry[row])! : [],
      locate: (row) => ({ offset: places[row * 2], length: places[row * 2 + 1] }),
      record: () => undefined,
    };
  }

  #isSame(row: number, file: ExportedFile): boolean {
    const { flags, sequence, size, times } = this.#columns;
    return sequence[row] === file.sequence && size[row] === file.size &&
      ((flags[row] & Flag.IN_USE) !== 0) === file.inUse &&
      file.times.every((time, i) => time === times[row * 4 + i]);
  }

  #addRow(file: ExportedFile): number {
    const row = this.#rows++;
    if (row === this.#columns.rows) this.#columns = resized(this.#columns, row * 2);
    const columns = this.#columns;
    columns.entry[row] = file.entry;
    columns.sequence[row] = file.sequence;
    columns.flags[row] = Flag.FILE | (file.inUse ? Flag.IN_USE : 0) |
      (file.directory ? Flag.DIRECTORY : 0);
    columns.size[row] = file.size;
    columns.times.set(file.times, row * 4);
    columns.nameTimes.set(file.nameTimes ?? [], row * 4);
    columns.attributes[row] = file.attributes ?? 0;
    columns.lsn[row] = file.lsn ?? 0n;
    columns.usn[row] = file.usn ?? 0n;
    this.#places.push(file.place.offset, file.place.length);
    return row;
  }
}

function resized(old: Columns, rows: number): Columns {
  const columns = createColumns(rows, old.links);
  for (const [key, column] of Object.entries(columns)) {
    if (!ArrayBuffer.isView(column)) continue;
    const { buffer } = old[key as keyof Columns] as ArrayBufferView;
    new Uint8Array(column.buffer).set(new Uint8Array(buffer).subarray(0, column.byteLength));
  }
  return columns;
}
