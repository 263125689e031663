import { EvidenceError } from "../../evidence/byte_source.ts";
import { hasMagic, Struct } from "../bytes.ts";
import { utf16 } from "../text.ts";
import { applyFixups } from "./fixup.ts";

export const STANDARD_INFORMATION = 0x10;
export const ATTRIBUTE_LIST = 0x20;
export const FILE_NAME = 0x30;
export const VOLUME_NAME = 0x60;
export const VOLUME_INFORMATION = 0x70;
export const DATA = 0x80;
export const INDEX_ROOT = 0x90;
export const INDEX_ALLOCATION = 0xa0;
export const BITMAP = 0xb0;
export const REPARSE_POINT = 0xc0;
export const END_OF_ATTRIBUTES = 0xffffffff;

/** The first entries hold the files that every volume has. */
export const SYSTEM_FILES = 12;

/** The namespace of an 8.3 name that stands beside a long one. */
export const DOS_NAMESPACE = 2;

/** A file reference. The sequence tells apart the files that have held one entry. */
export interface Reference {
  entry: number;
  sequence: number;
}

/** Created, modified, changed and accessed, as FILETIMEs. */
export type Times = [bigint, bigint, bigint, bigint];

export interface Attribute {
  type: number;
  name: string;
  id: number;
  /** Compressed 0x00ff, encrypted 0x4000, sparse 0x8000. */
  flags: number;
  /** All of it, with fixups applied. Its `base` is its offset in `$MFT`. */
  raw: Struct;
  /** Its content, when that is resident. */
  value?: Struct;
  /** Of its content. Zero in all but the first of the extents that a long attribute is cut into. */
  size: number;
  firstVcn: number;
}

/** A `$FILE_NAME`, from a file record or from a folder's index. */
export interface FileName {
  name: string;
  namespace: number;
  parent: Reference;
  times: Times;
  size: number;
  attributes: number;
}

export interface FileRecord extends Reference {
  /** Of the last logged update to this record. */
  lsn: bigint;
  inUse: boolean;
  directory: boolean;
  /** False when it failed its fixups or its attributes break off. */
  intact: boolean;
  /** The record itself, with fixups applied. */
  raw: Struct;
  attributes: Attribute[];
}

/** Parses one record, in place. `offset` is where it lies in `$MFT`. */
export function parseRecord(bytes: Uint8Array, entry: number, offset: number): FileRecord {
  if (!hasMagic(bytes, "FILE")) throw new EvidenceError(`entry ${entry} has no FILE signature`);
  let intact = applyFixups(bytes);
  const raw = new Struct(bytes, "file record", offset);
  const attributes: Attribute[] = [];
  try {
    for (let at = raw.u16(0x14); raw.u32(at) !== END_OF_ATTRIBUTES; at += raw.u32(at + 4)) {
      attributes.push(parseAttribute(raw.struct(at, raw.u32(at + 4), "attribute")));
    }
  } catch (error) {
    if (!(error instanceof EvidenceError)) throw error;
    intact = false;
  }
  return {
    entry,
    sequence: raw.u16(0x10),
    lsn: raw.u64(0x08),
    inUse: (raw.u16(0x16) & 1) !== 0,
    directory: (raw.u16(0x16) & 2) !== 0,
    intact,
    raw,
    attributes,
  };
}

function parseAttribute(raw: Struct): Attribute {
  const value = raw.u8(8) === 0 ? raw.struct(raw.u16(0x14), raw.u32(0x10), "attribute") : undefined;
  const firstVcn = value ? 0 : raw.size64(0x10);
  return {
    type: raw.u32(0),
    name: raw.u8(9) === 0 ? "" : utf16(raw.slice(raw.u16(0x0a), raw.u8(9) * 2)),
    id: raw.u16(0x0e),
    flags: raw.u16(0x0c),
    raw,
    value,
    size: value?.length ?? (firstVcn === 0 ? raw.size64(0x30) : 0),
    firstVcn,
  };
}

/** The extents of one attribute, in order. There are none when the record lacks it. */
export function extentsOf(record: FileRecord, type: number, name = ""): Attribute[] {
  return record.attributes.filter((attribute) => attribute.type === type && attribute.name === name)
    .sort((a, b) => a.firstVcn - b.firstVcn);
}

/** The first extent of each alternate data stream. */
export function namedStreams(record: FileRecord): Attribute[] {
  return record.attributes.filter(({ type, name, firstVcn }) => type === DATA && name && !firstVcn);
}

/** Every hard link and short name of a file. */
export function fileNames(record: FileRecord): FileName[] {
  return record.attributes.flatMap(({ type, value }) =>
    type === FILE_NAME && value && holdsFileName(value) ? [parseFileName(value)] : []
  );
}

export function holdsFileName(value: Struct): boolean {
  return value.length >= 0x42 && value.length >= 0x42 + value.u8(0x40) * 2;
}

export function parseFileName(value: Struct): FileName {
  return {
    name: utf16(value.slice(0x42, value.u8(0x40) * 2)),
    namespace: value.u8(0x41),
    parent: parseReference(value, 0),
    times: [value.u64(0x08), value.u64(0x10), value.u64(0x18), value.u64(0x20)],
    size: value.size64(0x30),
    attributes: value.u32(0x38),
  };
}

export function parseReference(struct: Struct, at: number): Reference {
  return { entry: struct.u32(at) + struct.u16(at + 4) * 2 ** 32, sequence: struct.u16(at + 6) };
}
