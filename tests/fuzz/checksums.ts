// Makes a mutated file's checksums hold again, so that the parser reads on into the damage.
// NTFS needs nothing: its fixups guard only the last two bytes of each sector.
import { Buffer } from "node:buffer";
import { crc32, deflateSync } from "node:zlib";
import { Struct } from "../../src/formats/bytes.ts";
import { checksum } from "../../src/formats/registry/base_block.ts";
import { marvin32 } from "../../src/formats/registry/logs.ts";
import { crc32c } from "../../src/formats/vhd/vhdx.ts";

/** Mends the structure that `bytes` starts with. `was` is the same place before the mutation. */
type Mend = (bytes: Buffer, was: Buffer) => unknown;

const sum = (bytes: Buffer): number => bytes.reduce((total, byte) => total + byte, 0);

/** Follows `length` bytes with their Adler-32, which is also how a zlib stream ends. */
function adler(bytes: Buffer, length: number): void {
  bytes.set(Buffer.from(deflateSync(bytes.subarray(0, length)).subarray(-4)).reverse(), length);
}

const ewf = (...lengths: (number | ((was: Buffer) => number))[]): Mend => (bytes, was) => {
  let at = 0;
  for (const given of [72, ...lengths]) {
    const length = typeof given === "number" ? given : given(was);
    adler(bytes.subarray(at), length);
    at += length + 4;
  }
};

const vhd = (size: number, at: number): Mend => (bytes) =>
  bytes.writeInt32BE(~sum(bytes.subarray(0, size).fill(0, at, at + 4)), at);

const vhdx = (size: number): Mend => (bytes) =>
  bytes.writeUInt32LE(crc32c(bytes.subarray(0, size).fill(0, 4, 8)), 4);

/** By the signature that a structure starts with. */
export const CHECKSUMS: Record<string, Mend> = {
  "conectix": vhd(512, 64),
  "cxsparse": vhd(1024, 36),
  "head": (bytes, was) => was[66] === 1 && was[67] === 0 && vhdx(4096)(bytes, was),
  "regi": vhdx(65536),
  "volume\0": ewf(1048),
  "sectors\0": ewf(),
  "table": ewf(20, (was) => 4 * was.readUInt32LE(76)),
  "data\0": ewf(1048),
  "next\0": ewf(),
  "done\0": ewf(),
  "regf": (bytes) => bytes.writeUInt32LE(checksum(new Struct(bytes, "hive")), 508),
  "HvLE"(bytes, was) {
    bytes.writeBigUInt64LE(marvin32(bytes.subarray(40, was.readUInt32LE(4))), 24);
    bytes.writeBigUInt64LE(marvin32(bytes.subarray(0, 32)), 32);
  },
  "ElfChnk"(bytes) {
    bytes.writeUInt32LE(crc32(bytes.subarray(512, bytes.readUInt32LE(48))), 52);
    bytes.writeUInt32LE(crc32(bytes.subarray(128, 512), crc32(bytes.subarray(0, 120))), 124);
  },
  "EFI PART"(bytes, was) {
    const entries = 512 * (was.readInt32LE(72) - was.readInt32LE(24));
    const length = Math.min(bytes.readUInt32LE(80) * bytes.readUInt32LE(84), 128 * 128);
    const disk = Buffer.from(bytes.buffer);
    bytes.writeUInt32LE(crc32(disk.subarray(bytes.byteOffset + entries).subarray(0, length)), 88);
    bytes.writeUInt32LE(crc32(bytes.subarray(0, 92).fill(0, 16, 20)), 16);
  },
  "ustar"(bytes) {
    const header = Buffer.from(bytes.buffer, bytes.byteOffset - 257, 512).fill(" ", 148, 156);
    header.write(`${sum(header).toString(8).padStart(6, "0")}\0`, 148);
  },
};
