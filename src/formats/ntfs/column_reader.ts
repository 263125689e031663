// The hot loop over $MFT. It allocates nothing for an ordinary record, and so checks bounds by hand.
import { viewOf } from "../bytes.ts";
import type { Damage } from "../damage.ts";
import { type Columns, Flag, holdsSequence } from "./file_table.ts";
import { applyFixups, FIRST_FIXUP, isIntact } from "./fixup.ts";
import {
  DATA,
  DOS_NAMESPACE,
  END_OF_ATTRIBUTES,
  FILE_NAME,
  REPARSE_POINT,
  STANDARD_INFORMATION,
  SYSTEM_FILES,
} from "./record.ts";

const FILE_MAGIC = 0x454c4946;
const BAAD_MAGIC = 0x44414142;

/** How a `$MFT` is laid out. */
export interface Layout {
  recordSize: number;
  /** The entry of the first record: zero, but for a fragment. */
  firstEntry: number;
  /** The rows that NTFS has written. What lies beyond may be anything. */
  writtenRows: number;
  /** One bit for each entry that is in use. A collected `$MFT` comes without it. */
  bitmap?: Uint8Array;
}

/** Fills columns from records. */
export class ColumnReader {
  records = 0;
  /** The rows of the extension records of each file that has any. */
  readonly extensions: Map<number, number[]> = new Map();
  /** Extension records that came before their base. Read them again when all else is read. */
  readonly early: number[] = [];
  readonly #copy: Uint8Array;
  readonly #copyView: DataView;
  #rowsSeen = 0;

  constructor(readonly columns: Columns, readonly layout: Layout, readonly damage: Damage) {
    this.#copy = new Uint8Array(layout.recordSize);
    this.#copyView = viewOf(this.#copy);
  }

  /** Reads the records in `bytes`, which lie at `offset` in `$MFT`, without changing them. */
  read(bytes: Uint8Array, offset: number): void {
    const size = this.layout.recordSize;
    const view = viewOf(bytes);
    for (let at = 0, row = offset / size; at + size <= bytes.length; at += size, row++) {
      if (row >= this.#rowsSeen) this.#rowsSeen = row + 1;
      if (view.getUint32(at, true) === FILE_MAGIC) this.#record(bytes, view, at, row);
      else if (row < this.layout.writtenRows) this.#noRecord(view, at, row);
    }
  }

  #noRecord(view: DataView, start: number, row: number): void {
    const { firstEntry, bitmap } = this.layout;
    const magic = view.getUint32(start, true);
    const inUse = firstEntry + row < SYSTEM_FILES || (bitmap?.[row >> 3] ?? 0) & 1 << (row & 7);
    // Windows leaves records blank between others, and XP marks some bad before their first use.
    if (magic === 0) {
      if (inUse) this.#report("record is zeroed", row);
    } else if (magic !== BAAD_MAGIC) this.#report("record has no FILE signature", row);
    else if (inUse || view.getUint16(start + 0x14, true)) this.#report("record is marked bad", row);
  }

  #record(bytes: Uint8Array, view: DataView, start: number, row: number): void {
    const { columns, layout: { recordSize, firstEntry } } = this;
    const flags = view.getUint16(start + 0x16, true) & (Flag.IN_USE | Flag.DIRECTORY);
    let owner = row;
    if (view.getUint32(start + 0x20, true) !== 0 || view.getUint32(start + 0x24, true) !== 0) {
      owner = this.#baseOf(view, start, row, flags);
      if (owner < 0) return;
    } else {
      columns.entry[row] = firstEntry + row;
      columns.sequence[row] = view.getUint16(start + 0x10, true);
      columns.lsn[row] = view.getBigUint64(start + 0x08, true);
      columns.flags[row] = flags;
    }

    const used = Math.min(view.getUint32(start + 0x18, true), recordSize);
    const intact = isIntact(bytes, start, recordSize);
    if (used > FIRST_FIXUP) {
      this.#copy.set(bytes.subarray(start, start + recordSize));
      applyFixups(this.#copy);
      view = this.#copyView;
      start = 0;
    }
    const complete = this.#attributes(view, start, start + used, owner);
    if (!intact || !complete) {
      columns.flags[owner] |= Flag.DAMAGED;
      this.#report(intact ? "record's attributes break off" : "record fails its fixups", row);
    }
    if (owner === row && columns.flags[row] & Flag.FILE) this.records++;
  }

  /** The row that an extension record belongs to, or -1 when it is stale or must wait. */
  #baseOf(view: DataView, start: number, row: number, flags: number): number {
    const { columns } = this;
    const base = view.getUint32(start + 0x20, true) - this.layout.firstEntry;
    if (base >= this.#rowsSeen && base < columns.rows) {
      this.early.push(row);
      return -1;
    }
    const belongs = (columns.flags[base] & Flag.FILE) !== 0 &&
      (columns.flags[base] & Flag.IN_USE) === (flags & Flag.IN_USE) &&
      holdsSequence(columns, base, view.getUint16(start + 0x26, true));
    if (belongs) this.extensions.getOrInsert(base, []).push(row);
    else if (flags & Flag.IN_USE) this.#report("live extension record belongs to no file", row);
    return belongs ? base : -1;
  }

  /** Takes a record's attributes into `row`, and says whether it reached their end. */
  #attributes(view: DataView, start: number, end: number, row: number): boolean {
    const { columns } = this;
    let at = start + view.getUint16(start + 0x14, true);
    let shortName = -1;
    while (at + 0x18 <= end) {
      const type = view.getUint32(at, true);
      const length = view.getUint32(at + 4, true);
      if (type === END_OF_ATTRIBUTES || length < 0x18 || length > end - at) break;
      const resident = view.getUint8(at + 8) === 0;
      const value = at + view.getUint16(at + 0x14, true);
      const size = resident ? view.getUint32(at + 0x10, true) : 0;
      if (resident ? value + size > at + length : length < 0x40) break;

      if (type === STANDARD_INFORMATION) {
        if (size < 0x24) break;
        copyTimes(view, value, columns.times, row);
        columns.attributes[row] = view.getUint32(value + 0x20, true);
        if (size >= 0x48) columns.usn[row] = view.getBigUint64(value + 0x40, true);
      } else if (type === FILE_NAME) {
        if (size < 0x42 || size < 0x42 + view.getUint8(value + 0x40) * 2) break;
        if (view.getUint8(value + 0x41) === DOS_NAMESPACE) shortName = value;
        else this.#name(view, value, row);
      } else if (type === DATA) {
        if (view.getUint8(at + 9) !== 0) columns.flags[row] |= Flag.NAMED_STREAMS;
        else if (resident) columns.size[row] = size;
        else if (view.getUint32(at + 0x10, true) === 0) {
          columns.size[row] = view.getUint32(at + 0x30, true) +
            view.getUint32(at + 0x34, true) * 2 ** 32;
        }
      } else if (type === REPARSE_POINT && size >= 4) {
        columns.reparseTag[row] = view.getUint32(value, true);
      }
      columns.flags[row] |= Flag.FILE;
      at += length;
    }
    if (shortName >= 0 && columns.link[row] < 0) {
      this.#name(view, shortName, row);
      columns.flags[row] |= Flag.SHORT_NAME;
    }
    return at + 4 <= end && view.getUint32(at, true) === END_OF_ATTRIBUTES;
  }

  #name(view: DataView, value: number, row: number): void {
    const { columns, columns: { links } } = this;
    const replaces = (columns.flags[row] & Flag.SHORT_NAME) !== 0;
    const link = replaces ? columns.link[row] : links.add(row);
    links.parent[link] = view.getUint32(value, true);
    links.parentSequence[link] = view.getUint16(value + 6, true);
    links.setName(link, view, value + 0x42, view.getUint8(value + 0x40));
    if (replaces || columns.link[row] < 0) {
      columns.link[row] = link;
      columns.flags[row] &= ~Flag.SHORT_NAME;
      copyTimes(view, value + 8, columns.nameTimes, row);
    }
  }

  #report(cause: string, row: number): void {
    this.damage.add(cause, `entry ${this.layout.firstEntry + row}`);
  }
}

function copyTimes(view: DataView, at: number, column: BigUint64Array, row: number): void {
  for (let i = 0; i < 4; i++) column[row * 4 + i] = view.getBigUint64(at + i * 8, true);
}
