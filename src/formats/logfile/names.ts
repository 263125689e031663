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

/** The change to a folder's index that a record makes, if it makes one. */
export function nameChangeAt(log: Log, index: number): NameChange | undefined {
  const op = redoOp(log, index);
  const added = op === Op.ADD_TO_ROOT || op === Op.ADD_TO_BLOCK;
  if (!added && op !== Op.DELETE_FROM_ROOT && op !== Op.DELETE_FROM_BLOCK) return undefined;
  const side = added ? REDO : UNDO;
  const [start, length] = [imageStart(log, index, side), imageLength(log, index, side)];
  if (length <= ENTRY_HEADER) return undefined;
  const entry = new Struct(log.bytes.subarray(start, start + length), "index entry");
  const key = entry.struct(ENTRY_HEADER, Math.min(entry.u16(10), length - ENTRY_HEADER), "name");
  if (!holdsFileName(key)) return undefined;
  const name = parseFileName(key);
  if (name.namespace === DOS_NAMESPACE) return undefined;
  return { ...name, index, file: parseReference(entry, 0), added };
}

/** The changes to names within `reach` records of one. */
export function nameChangesNear(log: Log, index: number, reach: number): NameChange[] {
  const changes: NameChange[] = [];
  for (let at = Math.max(0, index - reach); at < Math.min(log.length, index + reach); at++) {
    const change = nameChangeAt(log, at);
    if (change) changes.push(change);
  }
  return changes;
}
