import { bisect } from "../../evidence/bisect.ts";
import { Chains } from "../chains.ts";
import {
  type FileTable,
  holdsSequence,
  nameOf,
  ORPHANS,
  parentOf,
  ROOT_ENTRY,
} from "../ntfs/file_table.ts";
import type { Reference } from "../ntfs/record.ts";
import type { Journal } from "./journal.ts";
import { Reason } from "./record.ts";

/** A file's records from its first open to its last close, as indexes into the journal. */
export interface Open {
  records: number[];
  reasons: number;
}

const MAX_DEPTH = 255;
const NEAREST = 4;
const LOSES_NAME = Reason.FILE_DELETE | Reason.RENAME_OLD_NAME | Reason.HARD_LINK_CHANGE;

/** A journal, file by file. */
export class History extends Chains {
  readonly #folders = new Map<number, number[]>();
  #vacated?: Float64Array;

  constructor(readonly journal: Journal) {
    super(journal.length, (index) => journal.entry[index]);
  }

  opens(records: number[]): Open[] {
    const { reasons, sequence } = this.journal;
    const opens: Open[] = [];
    let open: Open | undefined;
    for (const index of records) {
      if (!open || sequence[open.records[0]] !== sequence[index]) {
        opens.push(open = { records: [], reasons: 0 });
      }
      open.records.push(index);
      open.reasons |= reasons[index];
      if (reasons[index] & Reason.CLOSE) open = undefined;
    }
    return opens;
  }

  /** The records in which another file gave up this record's name, within `seconds` of it. */
  namesakes(index: number, seconds: number): number[] {
    const { entry, sequence, time, length } = this.journal;
    const vacated = this.#vacated ??= this.#listVacated();
    const key = this.#keyOf(index);
    const next = bisect(vacated.length, (at) => vacated[at] < key);
    const found: number[] = [];
    for (let near = Math.max(0, next - NEAREST); near < next + NEAREST; near++) {
      const at = vacated[near] - key + index;
      const isNamesake = at >= 0 && at < length &&
        (entry[at] !== entry[index] || sequence[at] !== sequence[index]) &&
        Math.abs(Number(time[at] - time[index])) <= seconds * 1e7 &&
        this.journal.isSameLink(at, index);
      if (isNamesake) found.push(at);
    }
    return found;
  }

  /** A record's path as it was then. Folders that the journal never mentions come from `table`. */
  path(index: number, table?: FileTable): string {
    if (this.journal.entry[index] === ROOT_ENTRY) return "\\";
    let path = `\\${this.journal.name(index)}`;
    let folder = this.#parent(index);
    for (let depth = 0; folder.entry !== ROOT_ENTRY; depth++) {
      const link = depth < MAX_DEPTH ? this.#linkAt(folder, index, table) : undefined;
      if (!link) return `${ORPHANS}${path}`;
      [path, folder] = [`\\${link.name}${path}`, link.parent];
    }
    return path;
  }

  /** A folder's next record has the name that it had until then, even if that is a rename. */
  #linkAt(
    { entry, sequence }: Reference,
    index: number,
    table?: FileTable,
  ): { name: string; parent: Reference } | undefined {
    const own = this.#folders.getOrInsertComputed(
      entry * 0x10000 + sequence,
      () => this.recordsOf(entry).filter((at) => this.journal.sequence[at] === sequence),
    );
    const record = own.find((at) => at > index) ?? own.at(-1);
    if (record !== undefined) {
      return { name: this.journal.name(record), parent: this.#parent(record) };
    }
    const row = table?.rowOf(entry);
    if (!table || row === undefined || !holdsSequence(table, row, sequence)) return undefined;
    const parent = parentOf(table, row);
    return parent && { name: nameOf(table, row)!, parent };
  }

  /** The keys of the records in which a name was given up, in order. */
  #listVacated(): Float64Array {
    const { reasons, length } = this.journal;
    const keys = new Float64Array(length);
    let count = 0;
    for (let at = 0; at < length; at++) {
      if (reasons[at] & LOSES_NAME) keys[count++] = this.#keyOf(at);
    }
    return keys.subarray(0, count).sort();
  }

  /** Orders records by the hash of their folder and name, and then by age. */
  #keyOf(index: number): number {
    const { journal } = this;
    return journal.linkHash(index) % Math.floor(2 ** 52 / journal.length) * journal.length + index;
  }

  #parent(index: number): Reference {
    return { entry: this.journal.parent[index], sequence: this.journal.parentSequence[index] };
  }
}
