import { Struct } from "../bytes.ts";
import {
  DOS_NAMESPACE,
  type FileName,
  holdsFileName,
  parseFileName,
  parseReference,
  type Reference,
} from "../ntfs/record.ts";
import type { Log } from "./log.ts";
import { imageLength, imageStart, Op, REDO, redoOp, UNDO } from "./record.ts";

const ENTRY_HEADER = 0x10;

/** A name that a folder's index gained or lost. */
export interface NameChange extends FileName {
  index: number;
  file: Reference;
  added: boolean;
}

/**
 * The changes to names within `reach` records of one. `wanted` is asked about each file's entry and
 * creation time before anything is decoded.
 */
export function nameChangesNear(
  log: Log,
  index: number,
  reach: number,
  wanted: (entry: number, created: bigint) => boolean,
): NameChange[] {
  const changes: NameChange[] = [];
  for (let at = Math.max(0, index - reach); at < Math.min(log.length, index + reach); at++) {
    const op = redoOp(log, at);
    const added = op === Op.ADD_TO_ROOT || op === Op.ADD_TO_BLOCK;
    if (!added && op !== Op.DELETE_FROM_ROOT && op !== Op.DELETE_FROM_BLOCK) continue;
    const side = added ? REDO : UNDO;
    const start = imageStart(log, at, side);
    const length = imageLength(log, at, side);
    if (length < ENTRY_HEADER + 0x10) continue;
    const created = log.view.getBigUint64(start + ENTRY_HEADER + 8, true);
    if (!wanted(log.view.getUint32(start, true), created)) continue;
    const entry = new Struct(log.bytes.subarray(start, start + length), "index entry");
    const key = entry.struct(ENTRY_HEADER, Math.min(entry.u16(10), length - ENTRY_HEADER), "name");
    const name = holdsFileName(key) ? parseFileName(key) : undefined;
    if (!name || name.namespace === DOS_NAMESPACE) continue;
    changes.push({ index: at, file: parseReference(entry, 0), added, ...name });
  }
  return changes;
}
