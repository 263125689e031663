// [MS-VHDX]: https://learn.microsoft.com/openspecs/windows_protocols/ms-vhdx/
import {
  type ByteSource,
  EvidenceError,
  read,
  readExactly,
  slice,
} from "../../evidence/byte_source.ts";
import { fromBlocks, zeros } from "../../evidence/stitch.ts";
import { hasMagic, Struct } from "../bytes.ts";
import { differencingError, type VirtualDisk } from "./vhd.ts";

const KiB = 1024;
const MiB = 1024 * KiB;
const MAX_DISK = 64 * MiB * MiB;
const GUIDS = {
  "BAT": "2dc27766-f623-4200-9d64-115e9bfd4a08",
  "metadata": "8b7ca206-4790-4b9a-b8fe-575f050f886e",
  "File Parameters": "caa16737-fa36-4d43-b3b6-33f0aa44e76b",
  "Virtual Disk Size": "2fa54224-cd1b-4876-b211-5dbed83bf4b8",
  "Logical Sector Size": "8141bf1d-a96f-4709-ba47-f233a8faab5f",
};
const HAS_PARENT = 2;
const PAYLOAD_BLOCK_FULLY_PRESENT = 6;

/** The disk in a fixed or dynamic VHDX. */
export function openVhdx(file: ByteSource): VirtualDisk {
  const [regions] = soundCopies(file, [192 * KiB, 256 * KiB], 64 * KiB, "regi");
  const region = (name: keyof typeof GUIDS): ByteSource => {
    const entry = entryOf(regions, 16, regions.u32(8), name);
    return slice(file, entry.size64(16), entry.u32(24));
  };
  const [bat, metadata] = [region("BAT"), region("metadata")];
  const items = structAt(metadata, 0, 64 * KiB, "the metadata table");
  const item = (name: keyof typeof GUIDS): Struct =>
    structAt(metadata, entryOf(items, 32, items.u16(10), name).u32(16), 8, name);

  const parameters = item("File Parameters");
  if (parameters.u32(4) & HAS_PARENT) throw differencingError();
  const [blockSize, size] = [parameters.u32(0), item("Virtual Disk Size").size64(0)];
  const chunkRatio = 2 ** 23 * item("Logical Sector Size").u32(0) / blockSize;
  if (blockSize < MiB || size > MAX_DISK || !Number.isInteger(chunkRatio) || chunkRatio === 0) {
    throw new EvidenceError(`it claims ${size} bytes in blocks of ${blockSize}`);
  }
  const disk = fromBlocks(size, blockSize, (index) => {
    // After every `chunkRatio` blocks the table has an entry for a sector bitmap.
    const entry = structAt(bat, (index + Math.floor(index / chunkRatio)) * 8, 8, "the BAT");
    const offset = blockOffset(entry, 0);
    return offset === undefined ? zeros(blockSize) : slice(file, offset, blockSize);
  });
  const problems = [];
  if (lastBlock(bat) + (size % blockSize || blockSize) > file.size) {
    problems.push("it is cut short: some of its blocks lie past its end");
  }
  if (hasLogEntries(file)) {
    problems.push(
      "it was not closed cleanly, so its newest blocks may be missed: " +
        "replay its log on a copy with `qemu-img check -r all`",
    );
  }
  return { disk, problems };
}

function structAt(region: ByteSource, offset: number, length: number, what: string): Struct {
  return new Struct(readExactly(region, offset, length, what), what, offset);
}

function blockOffset(entries: Struct, at: number): number | undefined {
  const present = (entries.u8(at) & 7) === PAYLOAD_BLOCK_FULLY_PRESENT;
  return present ? Math.floor(entries.size64(at) / MiB) * MiB : undefined;
}

function lastBlock(table: ByteSource): number {
  let last = -Infinity;
  for (let start = 0; start < table.size; start += MiB) {
    const entries = new Struct(read(table, start, MiB), "the BAT");
    for (let at = 0; at < entries.length; at += 8) {
      last = Math.max(last, blockOffset(entries, at) ?? last);
    }
  }
  return last;
}

function hasLogEntries(file: ByteSource): boolean {
  const header = soundCopies(file, [64 * KiB, 128 * KiB], 4 * KiB, "head")
    .reduce((newest, other) => other.u64(8) > newest.u64(8) ? other : newest);
  if (header.slice(48, 16).every((byte) => byte === 0)) return false;
  const log = slice(file, header.size64(72), header.u32(68));
  for (let at = 0; at + 64 <= log.size; at += 4 * KiB) {
    const entry = new Struct(read(log, at, 64), "log entry");
    if (hasMagic(entry.bytes, "loge") && entry.guid(32) === header.guid(48)) return true;
  }
  return false;
}

function entryOf(table: Struct, start: number, count: number, name: keyof typeof GUIDS): Struct {
  for (let i = 0; i < count; i++) {
    const entry = table.struct(start + i * 32, 32, name);
    if (entry.guid(0) === GUIDS[name]) return entry;
  }
  throw new EvidenceError(`it has no ${name} entry`);
}

/** Those copies of a structure that pass their checksum. There is at least one. */
function soundCopies(file: ByteSource, at: number[], length: number, signature: string): Struct[] {
  const sound = at.map((offset) => new Struct(read(file, offset, length), signature, offset))
    .filter((copy) =>
      copy.length === length && hasMagic(copy.bytes, signature) &&
      copy.u32(4) === crc32c(copy.bytes.slice().fill(0, 4, 8))
    );
  if (sound.length > 0) return sound;
  throw new EvidenceError(`both copies of its "${signature}" structure are damaged or cut off`);
}

export function crc32c(bytes: Uint8Array): number {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (-(crc & 1) & 0x82f63b78);
  }
  return ~crc >>> 0;
}
