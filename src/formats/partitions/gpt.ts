// https://uefi.org/specs/UEFI/2.10/05_GUID_Partition_Table_Format.html
import { crc32 } from "node:zlib";
import { type ByteSource, read } from "../../evidence/byte_source.ts";
import { hasMagic, Struct } from "../bytes.ts";
import { utf16z } from "../text.ts";
import type { Extent, Partition } from "./partition.ts";
import { GPT_MAGIC, isZero } from "./signature.ts";

const HEADER_SIZE = 92;
const MAX_ENTRIES_SIZE = 1024 * 1024;

/** One of a disk's two copies of its GPT. */
export interface GptCopy {
  /** Zeroed, overwritten with something else, or still a GPT that fails its checksums. */
  state: "intact" | "zeroed" | "overwritten" | "corrupt" | "missing";
  /** Where the header lies or, when only they are at fault, the entries. */
  place: Extent;
  /** The sector of the other copy. */
  alternate?: number;
  partitions: Partition[];
}

export function readGptCopy(disk: ByteSource, sector: number, sectorSize: number): GptCopy {
  const place = { offset: sector * sectorSize, length: 512 };
  const bytes = read(disk, place.offset, place.length);
  if (bytes.length < place.length) return { state: "missing", place, partitions: [] };
  if (!hasMagic(bytes, GPT_MAGIC)) {
    return { state: isZero(bytes) ? "zeroed" : "overwritten", place, partitions: [] };
  }
  const header = new Struct(bytes, "GPT header", place.offset);
  const [count, entrySize] = [header.u32(80), header.u32(84)];
  const sound = checksumHolds(header) && header.size64(24) === sector && entrySize >= 128 &&
    count * entrySize <= MAX_ENTRIES_SIZE;
  if (!sound) return { state: "corrupt", place, partitions: [] };

  const alternate = header.size64(32);
  const offset = header.size64(72) * sectorSize;
  const entries = new Struct(read(disk, offset, count * entrySize), "GPT entries", offset);
  if (entries.length < count * entrySize || crc32(entries.bytes) !== header.u32(88)) {
    const state = entries.length > 0 && isZero(entries.bytes) ? "zeroed" : "corrupt";
    return { state, place: { offset, length: entries.length }, alternate, partitions: [] };
  }
  const partitions = Array.from(
    { length: count },
    (_, i) => entries.struct(i * entrySize, entrySize, "GPT entry"),
  )
    .filter((entry) => !isZero(entry.slice(0, 16)))
    .map((entry, index) => ({
      name: `p${index + 1}`,
      offset: entry.size64(32) * sectorSize,
      length: Math.max(0, entry.size64(40) - entry.size64(32) + 1) * sectorSize,
      type: entry.guid(0),
      label: utf16z(entry.slice(56, 72)) || null,
      entry: { offset: entry.base, length: entry.length },
    }));
  return { state: "intact", place, alternate, partitions };
}

function checksumHolds(header: Struct): boolean {
  const size = header.u32(12);
  return size >= HEADER_SIZE &&
    crc32(header.bytes.slice(0, size).fill(0, 16, 20)) === header.u32(16);
}
