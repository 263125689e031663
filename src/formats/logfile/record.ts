// What NTFS writes in a log record, after the LFS header.
import type { Log } from "./log.ts";

export const RECORD_HEADER = 0x30;

export const OPERATIONS: readonly string[] = `Noop CompensationLogRecord InitializeFileRecordSegment
  DeallocateFileRecordSegment WriteEndOfFileRecordSegment CreateAttribute DeleteAttribute
  UpdateResidentValue UpdateNonresidentValue UpdateMappingPairs DeleteDirtyClusters
  SetNewAttributeSizes AddIndexEntryRoot DeleteIndexEntryRoot AddIndexEntryAllocation
  DeleteIndexEntryAllocation WriteEndOfIndexBuffer SetIndexEntryVcnRoot SetIndexEntryVcnAllocation
  UpdateFileNameRoot UpdateFileNameAllocation SetBitsInNonresidentBitMap
  ClearBitsInNonresidentBitMap HotFix EndTopLevelAction PrepareTransaction CommitTransaction
  ForgetTransaction OpenNonresidentAttribute OpenAttributeTableDump AttributeNamesDump
  DirtyPageTableDump TransactionTableDump UpdateRecordDataRoot UpdateRecordDataAllocation
  UpdateRelativeDataIndex UpdateRelativeDataAllocation ZeroEndOfFileRecord`.split(/\s+/);

export const Op = {
  NOOP: 0,
  INITIALIZE: 2,
  DEALLOCATE: 3,
  UPDATE_RESIDENT: 7,
  UPDATE_NONRESIDENT: 8,
  UPDATE_MAPPING: 9,
  SET_SIZES: 11,
  ADD_TO_ROOT: 12,
  DELETE_FROM_ROOT: 13,
  ADD_TO_BLOCK: 14,
  DELETE_FROM_BLOCK: 15,
  /** Not an operation: a checkpoint, or a record too short to hold one. */
  NONE: -1,
} as const;

const ON_FILE_RECORD = new Uint8Array(256);
for (const op of [2, 3, 4, 5, 6, 7, 9, 11, 12, 13, 17, 19, 33, 35, 37]) ON_FILE_RECORD[op] = 1;

const CLIENT_RECORD = 1;
const NTFS_HEADER = 0x20;

/** The 16-bit fields of the NTFS header. */
export const Field = {
  REDO: 0,
  UNDO: 2,
  REDO_OFFSET: 4,
  REDO_LENGTH: 6,
  UNDO_OFFSET: 8,
  UNDO_LENGTH: 10,
  RECORD_OFFSET: 16,
  ATTRIBUTE_OFFSET: 18,
  CLUSTER_BLOCK_OFFSET: 20,
} as const;

/** A field of a record whose {@link redoOp} is not `NONE`. */
export function field({ view, start }: Log, index: number, at: number): number {
  return view.getUint16(start[index] + RECORD_HEADER + at, true);
}

function clientLength({ view, start }: Log, index: number): number {
  return view.getUint32(start[index] + 0x18, true);
}

/** The redo operation of the record that starts at `at`. */
export function opAt(view: DataView, at: number): number {
  const isClient = view.getUint32(at + 0x20, true) === CLIENT_RECORD;
  return isClient && view.getUint32(at + 0x18, true) >= NTFS_HEADER
    ? view.getInt16(at + RECORD_HEADER + Field.REDO, true)
    : Op.NONE;
}

export function redoOp({ op }: Log, index: number): number {
  return op[index];
}

export function targetVcn({ view, start }: Log, index: number): number {
  return view.getUint32(start[index] + RECORD_HEADER + 0x18, true);
}

export function targetsFileRecord(log: Log, index: number): boolean {
  const op = redoOp(log, index);
  return ON_FILE_RECORD[op === Op.NOOP ? field(log, index, Field.UNDO) : op] === 1;
}

/** Where a record's redo or undo image starts in `log.bytes`. */
export function imageStart(log: Log, index: number, side: Side): number {
  return log.start[index] + RECORD_HEADER + field(log, index, side);
}

/** The length of that image: 0 when the record declares bytes that it does not hold. */
export function imageLength(log: Log, index: number, side: Side): number {
  const length = field(log, index, side + 2);
  return field(log, index, side) + length <= clientLength(log, index) ? length : 0;
}

export const REDO = Field.REDO_OFFSET;
export const UNDO = Field.UNDO_OFFSET;
export type Side = typeof REDO | typeof UNDO;
