// What NTFS writes to `$LogFile` for each change. Offsets inside index blocks are not modelled,
// and neither is the allocation of clusters.
import { Buffer } from "node:buffer";
import {
  BITMAP,
  clustersOf,
  DATA,
  type File,
  type Geometry,
  INDEX_ALLOCATION,
  INDEX_ROOT,
  namesOf,
  type Run,
  sizeOf,
  type Stream,
  streamOf,
} from "./file.ts";
import { fitsInRoot, INDEX_BLOCK, indexEntry } from "./index.ts";
import { Layout, roundUp } from "./layout.ts";
import type { LogFile } from "./logfile.ts";
import * as record from "./record.ts";

const OP = {
  Noop: 0x00,
  InitializeFileRecordSegment: 0x02,
  DeallocateFileRecordSegment: 0x03,
  CreateAttribute: 0x05,
  DeleteAttribute: 0x06,
  UpdateResidentValue: 0x07,
  UpdateNonresidentValue: 0x08,
  SetNewAttributeSizes: 0x0b,
  AddIndexEntryRoot: 0x0c,
  DeleteIndexEntryRoot: 0x0d,
  AddIndexEntryAllocation: 0x0e,
  DeleteIndexEntryAllocation: 0x0f,
  UpdateFileNameRoot: 0x13,
  UpdateFileNameAllocation: 0x14,
  SetBitsInNonresidentBitMap: 0x15,
  ClearBitsInNonresidentBitMap: 0x16,
  ForgetTransaction: 0x1b,
  CompensationLogRecord: 0x01,
  OpenNonresidentAttribute: 0x1c,
  OpenAttributeTableDump: 0x1d,
  AttributeNamesDump: 0x1e,
};

/** An operation and its bytes. A number declares a length whose bytes Windows leaves out. */
type Step = [operation: keyof typeof OP, data?: Uint8Array | number];

interface Target {
  slot: number;
  /** A byte of the stream, and how many bytes the structure there has. */
  position?: number;
  span?: number;
  runs?: Run[];
  recordOffset?: number;
  attributeOffset?: number;
}

/** Places in the open attribute table. Every folder takes its turn in one. */
const SLOT = { mft: 0x18, index: 0x40, journal: 0x68, bitmap: 0x90 };
const SLOT_LENGTH = 0x28;
const NO_REDO = 2;
const NO_UNDO = 4;
const NOTHING = new Uint8Array();
const TRANSACTIONS_PER_CHECKPOINT = 200;

export class Transactions {
  readonly #open = new Map<number, { file: File; name: string; entry: Buffer }>();
  #previous = 0;
  #committed = 0;

  constructor(readonly log: LogFile, readonly mft: File, readonly geometry: Geometry) {
    this.#use(SLOT.mft, mft, DATA, "");
    this.#use(SLOT.bitmap, mft, BITMAP, "");
    this.#checkpoint();
  }

  initialize(file: File): void {
    const bit = new Layout(8).u32(0, file.entry).u32(4, 1).bytes;
    const bitmap = { slot: SLOT.bitmap, runs: streamOf(this.mft, BITMAP)!.runs };
    this.#write(["SetBitsInNonresidentBitMap", bit], ["ClearBitsInNonresidentBitMap", bit], bitmap);
    this.#change(file, ["Noop"], ["DeallocateFileRecordSegment", Buffer.alloc(8)]);
    this.indexEntries("Add", file);
    const image = record.fileRecord(file, this.geometry);
    const used = image.subarray(0, image.readUInt32LE(0x18));
    this.#change(file, ["InitializeFileRecordSegment", used], ["Noop"]);
  }

  deallocate(file: File): void {
    const header = record.fileRecord(file, this.geometry).subarray(0, 0x18);
    this.#change(file, ["DeallocateFileRecordSegment"], ["InitializeFileRecordSegment", header]);
  }

  /** NTFS logs from the first byte that differs to the end, so it can start inside a timestamp. */
  standardInformation(file: File, before: Buffer): void {
    const after = record.standardInformation(file);
    const from = after.findIndex((byte, i) => byte !== before[i]);
    if (from < 0) return;
    const redo: Step = ["UpdateResidentValue", after.subarray(from)];
    const undo: Step = ["UpdateResidentValue", before.subarray(from)];
    const attribute = record.firstAttribute(this.geometry);
    this.#change(file, redo, undo, attribute, record.RESIDENT_HEADER + from);
  }

  names(action: "Create" | "Delete", file: File): void {
    let offset = record.firstName(this.geometry);
    for (const [i, name] of namesOf(file).entries()) {
      const attribute = record.nameAttribute(file, name, 2 - i);
      const steps: [Step, Step] = [["CreateAttribute", attribute], ["DeleteAttribute"]];
      if (action === "Delete") steps.reverse();
      this.#change(file, ...steps, offset);
      if (action === "Create") offset += attribute.length;
    }
  }

  indexEntries(action: "Add" | "Delete", file: File): void {
    const place = this.#placeOf(file.parent!);
    for (const name of namesOf(file)) {
      const entry = indexEntry(file, name, this.geometry);
      const steps: [Step, Step] = [[`AddIndexEntry${place}`, entry], [`DeleteIndexEntry${place}`]];
      if (action === "Delete") steps.reverse();
      this.#changeIndex(file.parent!, ...steps);
    }
  }

  duplicatedInformation(file: File, before: Buffer): void {
    const folder = file.parent ?? file;
    const operation = `UpdateFileName${this.#placeOf(folder)}` as const;
    const after = record.duplicatedInformation(file, this.geometry);
    this.#changeIndex(folder, [operation, after], [operation, before]);
  }

  /** The content of a file is not logged: only a new attribute, or that the value changed. */
  stream(file: File, stream: Stream, isNew: boolean): void {
    const offset = record.offsetOf(file, stream, this.geometry);
    if (isNew || stream.runs) {
      const attribute = record.streamAttribute(file, stream, this.geometry);
      if (!isNew) this.#change(file, ["DeleteAttribute"], ["CreateAttribute", 0x18], offset);
      this.#change(file, ["CreateAttribute", attribute], ["DeleteAttribute"], offset);
    } else {
      const redo: Step = ["UpdateResidentValue", sizeOf(stream)];
      this.#change(file, redo, ["UpdateResidentValue"], offset, record.RESIDENT_HEADER);
    }
  }

  /** A record appended to `$J` at `usn`, which is logged whole. */
  journal(file: File, stream: Stream, usn: number, bytes: Buffer): void {
    const allocated = clustersOf(stream.runs!) * this.geometry.clusterSize;
    const sizes = (valid: number, size: number): Step => [
      "SetNewAttributeSizes",
      new Layout(0x20).u64(0, allocated).u64(8, valid).u64(0x10, size).u64(0x18, allocated).bytes,
    ];
    const end = usn + bytes.length;
    const offset = record.offsetOf(file, stream, this.geometry);
    const within = usn % Math.min(this.geometry.clusterSize, 4096);
    this.#use(SLOT.journal, file, DATA, "$J");
    this.#change(file, sizes(usn, end), sizes(usn, usn), offset);
    this.#write(["UpdateNonresidentValue", bytes], ["Noop"], {
      slot: SLOT.journal,
      position: usn - within,
      runs: stream.runs,
      recordOffset: within,
    });
    this.#change(file, sizes(end, end), sizes(usn, end), offset);
  }

  commit(): void {
    if (this.#previous === 0) return;
    this.#write(["ForgetTransaction"], ["CompensationLogRecord"], { slot: SLOT.mft });
    this.#previous = 0;
    if (++this.#committed % TRANSACTIONS_PER_CHECKPOINT === 0) this.#checkpoint();
  }

  #placeOf(folder: File): "Root" | "Allocation" {
    return fitsInRoot(folder, this.geometry) ? "Root" : "Allocation";
  }

  #changeIndex(folder: File, redo: Step, undo: Step): void {
    if (redo[0].endsWith("Root")) {
      const root = record.offsetOf(folder, streamOf(folder, INDEX_ROOT, "$I30"), this.geometry);
      return this.#change(folder, redo, undo, root, 0x40);
    }
    this.#use(SLOT.index, folder, INDEX_ALLOCATION, "$I30");
    this.#write(redo, undo, {
      slot: SLOT.index,
      span: INDEX_BLOCK,
      runs: [],
      attributeOffset: 0x40,
    });
  }

  #change(file: File, redo: Step, undo: Step, recordOffset = 0, attributeOffset = 0): void {
    const span = this.geometry.recordSize;
    const { runs } = streamOf(this.mft, DATA)!;
    const position = file.entry * span;
    const target = { slot: SLOT.mft, position, span, runs, recordOffset, attributeOffset };
    file.lsn = this.#write(redo, undo, target);
  }

  #use(slot: number, file: File, type: number, name: string): void {
    if (this.#open.get(slot)?.file === file) return;
    const entry = new Layout(SLOT_LENGTH).u32(0, 0xffffffff).u32(8, type).reference(0x10, file)
      .u32(4, type === INDEX_ALLOCATION ? INDEX_BLOCK : 0).u64(0x18, this.#previous).bytes;
    this.#open.set(slot, { file, name, entry });
    this.#write(["OpenNonresidentAttribute", entry], ["Noop", Buffer.from(name, "utf16le")], {
      slot,
    });
  }

  /** Says again what the slots mean, for a reader whose log has lost their opening. */
  #checkpoint(): void {
    const slots = Object.keys(SLOT).length;
    const table = new Layout(0x18 + slots * SLOT_LENGTH).u16(0, SLOT_LENGTH).u16(2, slots)
      .u16(4, this.#open.size).u32(0xc, 0xffffffff);
    for (const [slot, { entry }] of this.#open) table.put(slot, entry);
    const named = [...this.#open].filter(([, { name }]) => name).map(([slot, { name }]) =>
      new Layout(6 + 2 * name.length).u16(0, slot).u16(2, 2 * name.length).utf16(4, name).bytes
    );
    const names = Buffer.concat([...named, Buffer.alloc(4)]);
    const first = this.#write(["OpenAttributeTableDump", table.bytes], ["Noop"], {
      slot: SLOT.mft,
    });
    const second = this.#write(["AttributeNamesDump", names], ["Noop"], { slot: SLOT.mft });
    const { bytes } = new Layout(0x70).u32(0, 1).u64(8, first).u64(0x10, first).u64(0x18, second)
      .u32(0x30, table.bytes.length).u32(0x34, names.length).u32(0x50, this.geometry.clusterSize);
    this.log.append({ type: "restart", previous: 0, flags: 0, data: bytes });
    this.#previous = 0;
  }

  #write([redoOp, redo = NOTHING]: Step, [undoOp, undo = NOTHING]: Step, target: Target): number {
    const { slot, position = 0, span = 0, runs, recordOffset = 0, attributeOffset = 0 } = target;
    const { clusterSize } = this.geometry;
    const [redoBytes, undoBytes] = [bytesOf(redo), bytesOf(undo)];
    const vcn = Math.floor(position / clusterSize);
    const lcns = runs ? Math.max(1, Math.floor(span / clusterSize)) : 0;
    const redoAt = 0x20 + 8 * Math.max(1, lcns);
    const undoAt = redoAt + roundUp(redoBytes.length, 8);
    const data = new Layout(undoAt + roundUp(undoBytes.length, 8))
      .u16(0, OP[redoOp]).u16(2, OP[undoOp]).u16(4, redoAt).u16(6, lengthOf(redo))
      .u16(8, undoAt).u16(0xa, lengthOf(undo)).u16(0xc, slot).u16(0xe, lcns)
      .u16(0x10, recordOffset).u16(0x12, attributeOffset).u16(0x14, position % clusterSize / 512)
      .u16(0x16, span / 512).u64(0x18, vcn).put(redoAt, redoBytes).put(undoAt, undoBytes);
    for (let i = 0; i < lcns; i++) data.u64(0x20 + 8 * i, lcnOf(runs!, vcn + i));
    const flags = (redoBytes.length ? 0 : NO_REDO) | (undoBytes.length ? 0 : NO_UNDO);
    const previous = this.#previous;
    return this.#previous = this.log.append({ type: "client", previous, flags, data: data.bytes });
  }
}

function bytesOf(data: Uint8Array | number): Uint8Array {
  return typeof data === "number" ? NOTHING : data;
}

function lengthOf(data: Uint8Array | number): number {
  return typeof data === "number" ? data : data.length;
}

function lcnOf(runs: Run[], vcn: number): number {
  for (const { lcn, length } of runs) {
    if (vcn < length) return (lcn ?? 0) + vcn;
    vcn -= length;
  }
  return 0;
}
