// https://github.com/libyal/libscca/tree/main/documentation
import { EvidenceError, UnsupportedError } from "../../evidence/byte_source.ts";
import { bufferOf, hasMagic, Struct } from "../bytes.ts";
import { salvage } from "../salvage.ts";
import type { Damage } from "../damage.ts";
import { hex32 } from "../windows_values.ts";
import { utf16, utf16z } from "../text.ts";
import { formatOptionalTime, formatTime } from "../time.ts";
import { decompress } from "../xpress/huffman.ts";

/** Real files stay under 2 MiB. */
const MAX_SIZE = 16 * 1024 * 1024;
const HAS_CHECKSUM = 0x80;

const WINDOWS_10 = { times: 128, runs: 8, count: 208, volume: 96 };
const LAYOUTS: Record<number, typeof WINDOWS_10> = {
  17: { times: 120, runs: 1, count: 144, volume: 40 },
  23: { times: 128, runs: 1, count: 152, volume: 104 },
  26: { ...WINDOWS_10, volume: 104 },
  30: WINDOWS_10,
  31: WINDOWS_10,
};
/** Later builds of Windows 10 shortened the header to this, and kept the version. */
const SHORT_HEADER = 296;

export interface Prefetch {
  version: number;
  /** Cut to 29 characters. */
  executable: string;
  hash: string;
  runCount: number;
  /** Newest first. */
  runTimes: string[];
  files: string[];
  volumes: { path: string; serial: string; created: string | null }[];
  /** The bytes that hold the name, times and count. */
  header: Struct;
  /** Where each of `files` starts, and then where the last ends. */
  fileOffsets: number[];
}

export function isCompressed(bytes: Uint8Array): boolean {
  return hasMagic(bytes, "MAM") && (bytes[3] & ~HAS_CHECKSUM) === 4;
}

/** The plain file inside the MAM container of Windows 10 and later. */
export function unpack(bytes: Uint8Array): Uint8Array {
  const size = new Struct(bytes, "MAM header").u32(4);
  if (size > MAX_SIZE) throw new EvidenceError(`it claims ${size} bytes, too many for prefetch`);
  return decompress(bytes.subarray(bytes[3] & HAS_CHECKSUM ? 12 : 8), size);
}

/** Parses a plain prefetch file. Its runs survive damage to its lists. */
export function parsePrefetch(bytes: Uint8Array, damage: Damage): Prefetch {
  if (!hasMagic(bytes, "SCCA", 4)) throw new EvidenceError("it has no prefetch signature");
  const file = new Struct(bytes, "prefetch file");
  const version = file.u32(0);
  const layout = LAYOUTS[version];
  if (!layout) {
    throw new UnsupportedError(`prefetch version ${version} is unknown; 17 to 31 are read`);
  }
  if (file.u32(12) > file.length) damage.add(`it has ${file.length} of its ${file.u32(12)} bytes`);
  const countAt = file.u32(84) === SHORT_HEADER ? layout.count - 8 : layout.count;
  const names = salvage(
    damage,
    "its list of files is unreadable",
    () => file.struct(file.u32(100), file.u32(104), "file names"),
  );
  const listed = names ? fileNames(names) : { files: [], fileOffsets: [] };
  // The format has no checksum. Each file has one entry of metrics, which tells a list that was wiped.
  if (names && (listed.files.length !== file.u32(88) || listed.files.includes(""))) {
    damage.add(`its list of files is damaged: it should name ${file.u32(88)}`);
  }
  return {
    version,
    executable: utf16z(file.slice(16, 60)),
    hash: hex32(file.u32(76)),
    runCount: file.u32(countAt),
    runTimes: Array.from({ length: layout.runs }, (_, run) => file.u64(layout.times + 8 * run))
      .filter((time) => time !== 0n).map(formatTime),
    ...listed,
    volumes: salvage(damage, "its volumes are unreadable", () => volumes(file, layout.volume)) ??
      [],
    header: file.struct(0, countAt + 4, "header"),
  };
}

function fileNames(names: Struct): Pick<Prefetch, "files" | "fileOffsets"> {
  const fileOffsets = [names.base];
  const units = bufferOf(names.bytes).toString("utf16le");
  for (let end = units.indexOf("\0"); end >= 0; end = units.indexOf("\0", end + 1)) {
    fileOffsets.push(names.base + 2 * end + 2);
  }
  return { files: utf16(names.bytes).split("\0").slice(0, -1), fileOffsets };
}

function volumes(file: Struct, entrySize: number): Prefetch["volumes"] {
  const section = file.struct(file.u32(108), file.u32(116), "volumes");
  const found: Prefetch["volumes"] = [];
  for (let at = 0; found.length < file.u32(112); at += entrySize) {
    found.push({
      path: utf16(section.slice(section.u32(at), 2 * Math.min(section.u32(at + 4), 260))),
      serial: hex32(section.u32(at + 16)),
      created: formatOptionalTime(section.u64(at + 8)),
    });
  }
  return found;
}
