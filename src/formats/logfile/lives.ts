import { Chains } from "../chains.ts";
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
export class Lives extends Chains {
  constructor(readonly log: Log, readonly geometry: Geometry) {
    super(
      log.length,
      (index) => targetsFileRecord(log, index) ? targetEntry(log, index, geometry) : -1,
    );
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
