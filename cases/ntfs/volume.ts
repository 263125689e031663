// Turns a machine into the bytes of its volume. `$Secure` holds no descriptors.
import { Buffer } from "node:buffer";
import { BITMAP, DATA, type File, INDEX_ALLOCATION, INDEX_ROOT, type Stream } from "./file.ts";
import { fitsInRoot, indexBlocks, indexRoot, sortedEntries } from "./index.ts";
import { Layout, protect, roundUp } from "./layout.ts";
import type { Machine } from "./machine.ts";
import { fileRecord } from "./record.ts";
import { BOOT_LENGTH, type Storage } from "./storage.ts";

export type Put = (offset: number, bytes: Uint8Array) => void;

export const SECTOR = 512;
const RECORDS_PER_CHUNK = 1024;
const ATTRIBUTE_NAMES = [
  "$STANDARD_INFORMATION",
  "$ATTRIBUTE_LIST",
  "$FILE_NAME",
  "$OBJECT_ID",
  "$SECURITY_DESCRIPTOR",
  "$VOLUME_NAME",
  "$VOLUME_INFORMATION",
  "$DATA",
  "$INDEX_ROOT",
  "$INDEX_ALLOCATION",
  "$BITMAP",
  "$REPARSE_POINT",
];

/**
 * Hands `put` every part of the volume that is not zero, and gives the volume's length and boot
 * file. It ends the machine's story: do nothing more on it, though it can be written again.
 */
export function layOut(pc: Machine, put: Put): { length: number; boot: Buffer } {
  const { storage, journal, log } = pc.driver;
  const { clusterSize, recordSize } = storage.geometry;
  const write = (stream: Stream, bytes: Uint8Array, at = 0): void => {
    for (const { lcn, length } of stream.runs!) {
      const part = bytes.subarray(Math.max(0, -at), Math.max(0, length * clusterSize - at));
      if (lcn !== null && part.length) put(lcn * clusterSize + Math.max(0, at), part);
      at -= length * clusterSize;
    }
  };
  const data = (file: File, name = ""): Stream => storage.stream(file, DATA, name);
  const [mft, mirror] = [storage.system("$MFT"), data(storage.system("$MFTMirr"))];

  describeVolume(storage);
  storage.allocate(mirror, 4 * recordSize);
  storage.allocate(data(storage.system("$LogFile")), log.bytes());
  storage.files.forEach((file) => file.index && writeIndex(storage, file, write));
  const clusters = mapClusters(storage);
  const boot = bootFile(pc, clusters, data(mft).runs![0].lcn!, mirror.runs![0].lcn!);
  data(storage.system("$Boot")).content = boot;
  const entries = storage.stream(mft, BITMAP);
  entries.content = bitmap(
    roundUp(storage.files.length, 64),
    storage.files.filter((file) => file.inUse).map((file) => [file.entry, 1]),
  );

  storage.files.forEach((file) => {
    for (const stream of file.streams) {
      if (stream.runs && typeof stream.content !== "number") write(stream, stream.content);
    }
  });
  if (journal) write(data(journal.file, "$J"), journal.bytes(), journal.firstUsn);
  for (const [at, chunk] of mftChunks(storage)) {
    write(data(mft), chunk, at);
    if (at === 0) write(mirror, chunk.subarray(0, 4 * recordSize));
  }
  put(clusters * clusterSize, boot.subarray(0, SECTOR));
  return { length: clusters * clusterSize + SECTOR, boot };
}

/** The `$MFT` in pieces, each with its offset. Entries that were never used are zeros. */
export function* mftChunks({ files, geometry }: Storage): Generator<[number, Buffer]> {
  const { recordSize } = geometry;
  for (let first = 0; first < files.length; first += RECORDS_PER_CHUNK) {
    const part = files.slice(first, first + RECORDS_PER_CHUNK);
    const chunk = Buffer.alloc(roundUp(part.length, 64) * recordSize);
    part.forEach((file, i) => chunk.set(protect(fileRecord(file, geometry), 2), i * recordSize));
    yield [first * recordSize, chunk];
  }
}

function describeVolume(storage: Storage): void {
  const definitions = new Layout(2560);
  for (const [i, name] of ATTRIBUTE_NAMES.entries()) {
    definitions.utf16(i * 0xa0, name).u32(i * 0xa0 + 0x80, (i + 1) * 0x10).u64(
      i * 0xa0 + 0x98,
      -1n,
    );
  }
  const upcase = new Layout(0x20000);
  for (let unit = 0; unit < 0x10000; unit++) {
    // Only the alphabets whose case is the same in every version of Unicode.
    const upper = unit < 0x180 || (unit >= 0x400 && unit < 0x460)
      ? String.fromCharCode(unit).toUpperCase()
      : "";
    upcase.u16(2 * unit, upper.length === 1 ? upper.charCodeAt(0) : unit);
  }
  storage.allocate(storage.stream(storage.system("$AttrDef"), DATA), definitions.bytes);
  storage.allocate(storage.stream(storage.system("$UpCase"), DATA), upcase.bytes);
  const volume = storage.system("$Volume");
  storage.stream(volume, 0x60).content = Buffer.from("Windows", "utf16le");
  storage.stream(volume, 0x70).content = new Layout(12).u8(8, 3).u8(9, 1).bytes;
}

/** Blocks are written at once and not kept, as a system volume has hundreds of megabytes. */
function writeIndex(storage: Storage, folder: File, write: (s: Stream, b: Buffer) => void): void {
  const { geometry } = storage;
  const entries = sortedEntries(folder, geometry);
  const root = storage.stream(folder, INDEX_ROOT, "$I30");
  root.content = indexRoot([], geometry);
  if (fitsInRoot(folder, geometry)) {
    root.content = indexRoot(entries, geometry);
    return;
  }
  const { blocks, top } = indexBlocks(entries, geometry);
  const bytes = Buffer.concat(blocks);
  const allocation = storage.stream(folder, INDEX_ALLOCATION, "$I30");
  root.content = indexRoot(top, geometry);
  storage.allocate(allocation, bytes.length);
  const used = bitmap(blocks.length, [[0, blocks.length]]);
  storage.store(folder, storage.stream(folder, BITMAP, "$I30"), used);
  write(allocation, bytes);
}

/** Ends the volume a little past its last cluster in use, fills `$Bitmap`, and gives the count. */
function mapClusters(storage: Storage): number {
  const stream = storage.stream(storage.system("$Bitmap"), DATA);
  if (!stream.runs) storage.allocate(stream, roundUp(storage.nextCluster * 1.01 + 128, 64) / 8);
  const clusters = roundUp(storage.nextCluster + 1, 8);
  const runs = storage.files.filter((file) => file.inUse).flatMap((file) => file.streams)
    .flatMap((other) => other.runs ?? []).filter((run) => run.lcn !== null);
  stream.content = bitmap(clusters, runs.map((run) => [run.lcn!, run.length]));
  return clusters;
}

function bitmap(bits: number, set: [first: number, count: number][]): Buffer {
  const bytes = Buffer.alloc(roundUp(bits, 64) / 8);
  for (const [first, count] of set) {
    for (let bit = first; bit < first + count; bit++) bytes[bit >> 3] |= 1 << (bit & 7);
  }
  return bytes;
}

function bootFile(pc: Machine, clusters: number, mftLcn: number, mirrorLcn: number): Buffer {
  const { clusterSize, recordSize } = pc.driver.format;
  // A size is a count of clusters or, when it is less than one, minus its logarithm.
  const sized = (size: number): number =>
    size < clusterSize ? -Math.log2(size) : size / clusterSize;
  return new Layout(BOOT_LENGTH).ascii(0, "\xeb\x52\x90NTFS    ").u16(0xb, SECTOR)
    .u8(0xd, clusterSize / SECTOR).u8(0x15, 0xf8).u16(0x18, 63).u16(0x1a, 255).u32(0x24, 0x800080)
    .u64(0x28, clusters * clusterSize / SECTOR).u64(0x30, mftLcn).u64(0x38, mirrorLcn)
    .u8(0x40, sized(recordSize)).u8(0x44, sized(4096)).put(0x48, pc.serial).u16(0x1fe, 0xaa55)
    .bytes;
}
