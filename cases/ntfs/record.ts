// FILE records and their attributes: https://flatcap.github.io/linux-ntfs/ntfs/
import { Buffer } from "node:buffer";
import {
  clustersOf,
  DATA,
  type File,
  FILE_NAME,
  type Geometry,
  type Name,
  namesOf,
  REPARSE_POINT,
  type Run,
  sizeOf,
  type Stream,
  streamOf,
  type Times,
} from "./file.ts";
import { Layout, roundUp } from "./layout.ts";

export const RESIDENT_HEADER = 0x18;
const STANDARD_INFORMATION_LENGTH = 0x48;
export const SECURITY_ID = 0x10a;

export function standardInformation(file: File): Buffer {
  return putTimes(new Layout(STANDARD_INFORMATION_LENGTH), 0, file.times)
    .u32(0x20, file.attributes).u32(0x34, SECURITY_ID).u64(0x40, file.usn).bytes;
}

/** The times, sizes and flags that an index entry repeats. */
export function duplicatedInformation(file: File, geometry: Geometry): Buffer {
  const data = streamOf(file, DATA);
  const size = data ? sizeOf(data) : 0;
  const reparse = streamOf(file, REPARSE_POINT)?.content;
  const layout = putTimes(new Layout(0x38), 0, file.indexTimes)
    .u64(0x20, roundUp(size, data?.runs ? geometry.clusterSize : 8)).u64(0x28, size)
    .u32(0x30, nameFlags(file));
  return (reparse instanceof Uint8Array ? layout.put(0x34, reparse.subarray(0, 4)) : layout).bytes;
}

/** A `$FILE_NAME` value. Its sizes stay zero in the record: Windows updates only the index's. */
export function fileName(file: File, [text, namespace]: Name): Layout {
  return putTimes(new Layout(0x42 + 2 * text.length), 8, file.nameTimes)
    .reference(0, file.parent ?? file).u32(0x38, nameFlags(file))
    .u8(0x40, text.length).u8(0x41, namespace).utf16(0x42, text);
}

export function nameAttribute(file: File, name: Name, id: number): Buffer {
  return resident({ type: FILE_NAME, name: "", content: fileName(file, name).bytes }, id);
}

export function streamAttribute(file: File, stream: Stream, geometry: Geometry): Buffer {
  const id = 3 + file.streams.indexOf(stream);
  return stream.runs ? nonResident(stream, stream.runs, id, geometry) : resident(stream, id);
}

/** The record as it is in memory and in the log: without fixups. */
export function fileRecord(file: File, geometry: Geometry): Buffer {
  const { recordSize } = geometry;
  const names = file.name ? namesOf(file) : [];
  const record = new Layout(recordSize);
  let at = firstAttribute(geometry);
  for (
    const attribute of [
      resident({ type: 0x10, name: "", content: standardInformation(file) }, 0),
      ...names.map((name, i) => nameAttribute(file, name, 2 - i)),
      ...file.streams.map((stream) => streamAttribute(file, stream, geometry)),
    ]
  ) {
    record.put(at, attribute);
    at += attribute.length;
  }
  return record.u32(at, 0xffffffff).u32(at + 4, 0x11477982)
    .ascii(0, "FILE").u16(4, 0x30).u16(6, recordSize / 512 + 1).u64(8, file.lsn)
    .u16(0x10, file.sequence).u16(0x12, names.length).u16(0x14, firstAttribute(geometry))
    .u16(0x16, (file.inUse ? 1 : 0) | (file.index ? 2 : 0)).u32(0x18, at + 8).u32(0x1c, recordSize)
    .u16(0x28, 3 + file.streams.length).u32(0x2c, file.entry).bytes;
}

/** Where `$STANDARD_INFORMATION` starts: after the update sequence array. */
export function firstAttribute({ recordSize }: Geometry): number {
  return roundUp(0x32 + recordSize / 256, 8);
}

export function firstName(geometry: Geometry): number {
  return firstAttribute(geometry) + RESIDENT_HEADER + STANDARD_INFORMATION_LENGTH;
}

/** Where a stream's attribute starts or, for none, where the attributes end. */
export function offsetOf(file: File, stream: Stream | undefined, geometry: Geometry): number {
  let at = firstName(geometry);
  for (const [text] of namesOf(file)) at += roundUp(RESIDENT_HEADER + 0x42 + 2 * text.length, 8);
  for (const earlier of file.streams) {
    if (earlier === stream) break;
    const name = roundUp(2 * earlier.name.length, 8);
    at += earlier.runs
      ? headerLength(earlier.runs) + name + mappingPairs(earlier.runs).length
      : RESIDENT_HEADER + name + roundUp(sizeOf(earlier), 8);
  }
  return at;
}

/** The bytes left in a file's record. Negative when its attributes do not fit. */
export function roomIn(file: File, geometry: Geometry): number {
  return geometry.recordSize - 8 - offsetOf(file, undefined, geometry);
}

function putTimes(layout: Layout, at: number, times: Times): Layout {
  return layout.u64(at, times.created).u64(at + 8, times.modified)
    .u64(at + 16, times.changed).u64(at + 24, times.accessed);
}

function nameFlags(file: File): number {
  return file.attributes | (file.index ? 0x1000_0000 : 0);
}

function resident(stream: Stream, id: number): Buffer {
  const { type, name, content } = stream;
  const value = RESIDENT_HEADER + roundUp(2 * name.length, 8);
  const length = roundUp(value + sizeOf(stream), 8);
  const layout = new Layout(length).u32(0, type).u32(4, length)
    .u8(9, name.length).u16(0xa, name ? RESIDENT_HEADER : 0).u16(0xe, id)
    .u32(0x10, sizeOf(stream)).u16(0x14, value).u8(0x16, type === FILE_NAME ? 1 : 0)
    .utf16(RESIDENT_HEADER, name);
  return (typeof content === "number" ? layout : layout.put(value, content)).bytes;
}

function nonResident(stream: Stream, runs: Run[], id: number, { clusterSize }: Geometry): Buffer {
  const header = headerLength(runs);
  const pairs = mappingPairs(runs);
  const pairsAt = header + roundUp(2 * stream.name.length, 8);
  const layout = new Layout(pairsAt + pairs.length).u32(0, stream.type)
    .u32(4, pairsAt + pairs.length).u8(8, 1).u8(9, stream.name.length).u16(0xa, header).u16(0xe, id)
    .u64(0x18, clustersOf(runs) - 1).u16(0x20, pairsAt).u64(0x28, clustersOf(runs) * clusterSize)
    .u64(0x30, sizeOf(stream)).u64(0x38, sizeOf(stream));
  if (header > 0x40) {
    const stored = clustersOf(runs.filter((run) => run.lcn !== null));
    layout.u16(0xc, 0x8000).u16(0x22, 4).u64(0x40, stored * clusterSize);
  }
  return layout.utf16(header, stream.name).put(pairsAt, pairs).bytes;
}

/** A sparse attribute also says how much of it is stored. */
function headerLength(runs: Run[]): number {
  return runs.some((run) => run.lcn === null) ? 0x48 : 0x40;
}

function mappingPairs(runs: Run[]): Buffer {
  const pairs: number[] = [];
  let previous = 0;
  for (const { lcn, length } of runs) {
    const count = signed(length);
    const step = lcn === null ? [] : signed(lcn - previous);
    pairs.push(step.length << 4 | count.length, ...count, ...step);
    previous = lcn ?? previous;
  }
  do pairs.push(0); while (pairs.length % 8);
  return Buffer.from(pairs);
}

/** Two's complement in the fewest bytes. */
function signed(value: number): number[] {
  const low = value & 0xff;
  return value >= -0x80 && value < 0x80 ? [low] : [low, ...signed(value >> 8)];
}
