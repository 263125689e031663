import { hasMagic } from "../bytes.ts";
import type { Log } from "./log.ts";
import { Field, field, imageLength, imageStart, Op, REDO, redoOp, targetVcn } from "./record.ts";

const BLOCK = 512;

/** What turns a log record's place in `$MFT` into an entry. */
export interface Geometry {
  clusterSize: number;
  recordSize: number;
}

/** A log record, and the entry that something else says it changed. */
export type Witness = [index: number, entry: number];

export function targetEntry(
  log: Log,
  index: number,
  { clusterSize, recordSize }: Geometry,
): number {
  const within = field(log, index, Field.CLUSTER_BLOCK_OFFSET) * BLOCK;
  return Math.floor((targetVcn(log, index) * clusterSize + within) / recordSize);
}

/** The geometry that the log shows by itself: since XP, a new record's image holds its number. */
export function geometryOf(log: Log): Partial<Geometry> {
  const witnesses: Witness[] = [];
  const sizes: number[] = [];
  for (let index = 0; index < log.length && witnesses.length < 100; index++) {
    if (!isRecordImage(log, index)) continue;
    const image = imageStart(log, index, REDO);
    sizes.push(log.view.getUint32(image + 0x1c, true));
    if (targetVcn(log, index) > 0) witnesses.push([index, log.view.getUint32(image + 0x2c, true)]);
  }
  const recordSize = commonest(sizes);
  return { recordSize, clusterSize: recordSize && clusterSizeFrom(log, witnesses, recordSize) };
}

export function clusterSizeFrom(
  log: Log,
  witnesses: Witness[],
  recordSize: number,
): number | undefined {
  return commonest(
    witnesses.map(([index, entry]) =>
      (entry * recordSize - field(log, index, Field.CLUSTER_BLOCK_OFFSET) * BLOCK) /
      targetVcn(log, index)
    ),
  );
}

/** Whether a record's redo image is the start of a file record. */
export function isRecordImage(log: Log, index: number): boolean {
  return redoOp(log, index) === Op.INITIALIZE && imageLength(log, index, REDO) >= 0x30 &&
    hasMagic(log.bytes, "FILE", imageStart(log, index, REDO));
}

/** The commonest of the values that could be a size in NTFS. */
function commonest(values: number[]): number | undefined {
  const sizes = values.filter((size) => size >= BLOCK && Number.isInteger(Math.log2(size)));
  return [...Map.groupBy(sizes, (size) => size)].sort(([, a], [, b]) => b.length - a.length)[0]
    ?.[0];
}
