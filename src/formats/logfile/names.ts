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

/** Asked about a file's entry and creation time before its name is decoded. */
type Wanted = (entry: number, created: bigint) => boolean;

/** The change to a folder's index that a record makes, if it makes one. */
export function nameChangeAt(log: Log, index: number, wanted?: Wanted): NameChange | undefined {
  const op = redoOp(log, index);
  const added = op === Op.ADD_TO_ROOT || op === Op.ADD_TO_BLOCK;
  if (!added && op !== Op.DELETE_FROM_ROOT && op !== Op.DELETE_FROM_BLOCK) return undefined;
  const side = added ? REDO : UNDO;
  const start = imageStart(log, index, side);
  const length = imageLength(log, index, side);
  if (length < ENTRY_HEADER + 0x10) return undefined;
  const created = log.view.getBigUint64(start + ENTRY_HEADER + 8, true);
  if (wanted && !wanted(log.view.getUint32(start, true), created)) return undefined;
  const entry = new Struct(log.bytes.subarray(start, start + length), "index entry");
  const key = entry.struct(ENTRY_HEADER, Math.min(entry.u16(10), length - ENTRY_HEADER), "name");
  const name = holdsFileName(key) ? parseFileName(key) : undefined;
  if (!name || name.namespace === DOS_NAMESPACE) return undefined;
  return { index, file: parseReference(entry, 0), added, ...name };
}

/** The changes to names within `reach` records of one. */
export function nameChangesNear(
  log: Log,
  index: number,
  reach: number,
  wanted: Wanted,
): NameChange[] {
  const changes: NameChange[] = [];
  for (let at = Math.max(0, index - reach); at < Math.min(log.length, index + reach); at++) {
    const change = nameChangeAt(log, at, wanted);
    if (change) changes.push(change);
  }
  return changes;
}
