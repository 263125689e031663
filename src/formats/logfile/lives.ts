import { informationIn, updatesInformation } from "./clock.ts";
import { type Geometry, targetEntry } from "./geometry.ts";
import type { Log } from "./log.ts";
import {
  Field,
  field,
  imageLength,
  imageStart,
  Op,
  REDO,
  redoOp,
  targetsFileRecord,
  UNDO,
} from "./record.ts";

const SEQUENCE = 0x10;
const FLAGS = 0x16;

/** What the log holds of one file. An entry is reused, so it may have several of these. */
export interface Life {
  entry: number;
  /** Null when the log shows neither the file's start nor its end. */
  sequence: number | null;
  /** The record that holds the file's first image. */
  birth: number | null;
  ended: boolean;
  /** Every record that changed its file record, oldest first. */
  records: number[];
}

/** A log, entry by entry. */
export class Lives {
  readonly #previous: Int32Array;
  readonly #last = new Map<number, number>();

  constructor(readonly log: Log, readonly geometry: Geometry) {
    this.#previous = new Int32Array(log.length);
    for (let index = 0; index < log.length; index++) {
      if (!targetsFileRecord(log, index)) continue;
      const entry = targetEntry(log, index, geometry);
      this.#previous[index] = this.#last.get(entry) ?? -1;
      this.#last.set(entry, index);
    }
  }

  get entries(): Iterable<number> {
    return this.#last.keys();
  }

  recordsOf(entry: number): number[] {
    const records: number[] = [];
    for (let at = this.#last.get(entry) ?? -1; at >= 0; at = this.#previous[at]) records.push(at);
    return records.reverse();
  }

  of(entry: number): Life[] {
    const { log } = this;
    const lives: Life[] = [];
    let life: Life | undefined;
    let allocated = false;
    for (const index of this.recordsOf(entry)) {
      const op = redoOp(log, index);
      // NTFS first logs how to undo the allocation. An image without that only rewrites a record.
      allocated ||= field(log, index, Field.UNDO) === Op.DEALLOCATE;
      const sequence = op === Op.INITIALIZE ? this.#sequenceInUse(index) : undefined;
      const starts = sequence !== undefined &&
        (allocated || life?.ended || (life?.sequence ?? sequence) !== sequence);
      if (!life || starts) {
        life = { entry, sequence: null, birth: starts ? index : null, ended: false, records: [] };
        lives.push(life);
      }
      if (op === Op.INITIALIZE) allocated = false;
      life.sequence ??= sequence ?? null;
      life.records.push(index);
      if (op !== Op.DEALLOCATE) continue;
      life.ended = true;
      if (imageLength(log, index, UNDO) > FLAGS) {
        life.sequence ??= log.view.getUint16(imageStart(log, index, UNDO) + SEQUENCE, true);
      }
    }
    return lives.filter((life) =>
      life.birth !== null || life.records.some((index) => updatesInformation(log, index))
    );
  }

  #sequenceInUse(index: number): number | undefined {
    const { log } = this;
    if (informationIn(log, index) === undefined) return undefined;
    const image = imageStart(log, index, REDO);
    return log.bytes[image + FLAGS] & 1 ? log.view.getUint16(image + SEQUENCE, true) : undefined;
  }
}
