// A machine's volume as evidence: a raw volume, a partitioned disk, or a collection of streams.
import { Buffer } from "node:buffer";
import { closeSync, ftruncateSync, mkdirSync, openSync, writeFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { crc32 } from "node:zlib";
import { Layout } from "./layout.ts";
import type { Machine } from "./machine.ts";
import { layOut, mftChunks, type Put, SECTOR } from "./volume.ts";

export const FIRST_SECTOR = 2048;
const GPT_SECTORS = 33;
const BASIC_DATA = Buffer.from("a2a0d0ebe5b9334487c068b6b72699c7", "hex");

/** A raw image: the volume alone, or on a disk where it starts at {@link FIRST_SECTOR}. */
export function writeImage(pc: Machine, path: string, table?: "mbr" | "gpt"): void {
  writeSparse(path, (put) => {
    const start = table ? FIRST_SECTOR * SECTOR : 0;
    const { length } = layOut(pc, (offset, bytes) => put(start + offset, bytes));
    if (!table) return length;
    const sectors = length / SECTOR;
    const total = FIRST_SECTOR + sectors + FIRST_SECTOR;
    if (table === "mbr") put(0, masterBootRecord(pc, 0x07, FIRST_SECTOR, sectors));
    else putGpt(pc, put, sectors, total);
    return total * SECTOR;
  });
}

/** `$MFT`, `$LogFile`, `$Boot` and `$Extend/$J`, as KAPE collects them. */
export function writeStreams(pc: Machine, folder: string): void {
  const { storage, log, journal } = pc.driver;
  const { boot } = layOut(pc, () => {});
  writeSparse(join(folder, "$MFT"), (put) => {
    let length = 0;
    for (const [at, chunk] of mftChunks(storage)) {
      put(at, chunk);
      length += chunk.length;
    }
    return length;
  });
  writeFileSync(join(folder, "$Boot"), boot);
  writeFileSync(join(folder, "$LogFile"), log.bytes());
  if (!journal) return;
  mkdirSync(join(folder, "$Extend"), { recursive: true });
  writeFileSync(join(folder, "$Extend", "$J"), journal.bytes());
}

/** `fill` puts bytes where it likes, and gives the file's length. */
function writeSparse(path: string, fill: (put: Put) => number): void {
  mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, "w");
  try {
    ftruncateSync(file, fill((offset, bytes) => writeSync(file, bytes, 0, bytes.length, offset)));
  } finally {
    closeSync(file);
  }
}

function masterBootRecord(pc: Machine, type: number, first: number, sectors: number): Buffer {
  return new Layout(SECTOR).put(0x1b8, pc.serial.subarray(0, 4)).u8(0x1c2, type)
    .u32(0x1c6, first).u32(0x1ca, sectors).u16(0x1fe, 0xaa55).bytes;
}

function putGpt(pc: Machine, put: Put, sectors: number, total: number): void {
  const { bytes: entries } = new Layout(128 * 128).put(0, BASIC_DATA).put(0x10, pc.serial)
    .u64(0x20, FIRST_SECTOR).u64(0x28, FIRST_SECTOR + sectors - 1).utf16(
      0x38,
      "Basic data partition",
    );
  const last = total - 1;
  put(0, masterBootRecord(pc, 0xee, 1, last));
  for (const [own, other, entriesAt] of [[1, last, 2], [last, 1, total - GPT_SECTORS]]) {
    const header = new Layout(0x5c).ascii(0, "EFI PART").u32(8, 0x10000).u32(0xc, 0x5c)
      .u64(0x18, own).u64(0x20, other).u64(0x28, GPT_SECTORS + 1).u64(0x30, last - GPT_SECTORS)
      .put(0x40, pc.serial).u64(0x48, entriesAt).u32(0x50, 128).u32(0x54, 128)
      .u32(0x58, crc32(entries));
    put(own * SECTOR, header.u32(0x10, crc32(header.bytes)).bytes);
    put(entriesAt * SECTOR, entries);
  }
}
