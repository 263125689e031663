import { Buffer } from "node:buffer";
import { baseName } from "../../src/formats/text.ts";
import { hex32 } from "../../src/formats/windows_values.ts";
import { roundUp } from "../ntfs/layout.ts";
import { bytesOf, filetime, struct, u16, wide } from "./fields.ts";

const VOLUME = "\\VOLUME{01d5ad2b3c4d5e6f-1a2b3c4d}";
const HEADER = 296;
const BLOCK = 65536;

export interface PrefetchSpec {
  /** `C:\Windows\notepad.exe`. */
  path: string;
  /** In any order. The newest eight are kept. */
  runs: string[];
  runCount?: number;
  /** Other files that it loaded. */
  loaded?: string[];
}

/** A compressed prefetch file of Windows 10, and the name that Windows gives it. */
export function writePrefetch(spec: PrefetchSpec): { name: string; bytes: Uint8Array } {
  const rooted = (path: string): string => path.replace(/^.:/, "").toUpperCase();
  const executable = baseName(spec.path).toUpperCase().slice(0, 29);
  const hash = wide(`\\DEVICE\\HARDDISKVOLUME2${rooted(spec.path)}`)
    .reduce((sum, byte) => (sum * 37 + byte) >>> 0, 314159);
  const names = ["\\Windows\\System32\\ntdll.dll", spec.path, ...spec.loaded ?? []]
    .map((path) => wide(`${VOLUME}${rooted(path)}\0`));
  const metrics = bytesOf(
    ...names.map((name, i) =>
      struct(32, { 12: bytesOf(...names.slice(0, i)).length, 16: name.length / 2 - 1 })
    ),
  );
  const strings = bytesOf(...names);
  const volume = struct(96 + 2 * VOLUME.length + 2, {
    0: bytesOf(96, VOLUME.length, 0x01d5ad2b3c4d5e6fn, 0x1a2b3c4d),
    96: wide(VOLUME),
  });
  const stringsAt = HEADER + metrics.length;
  const volumeAt = roundUp(stringsAt + strings.length, 8);
  const size = volumeAt + volume.length;
  const runs = spec.runs.map(filetime).sort((a, b) => Number(b - a)).slice(0, 8);
  const plain = struct(size, {
    0: bytesOf(30, "SCCA", 17, size, wide(executable)),
    76: hash,
    84: bytesOf(HEADER, names.length, stringsAt, 0, stringsAt, strings.length),
    108: bytesOf(volumeAt, 1, volume.length),
    128: bytesOf(...runs),
    200: spec.runCount ?? spec.runs.length,
    [HEADER]: bytesOf(metrics, strings),
    [volumeAt]: volume,
  });
  return {
    name: `${executable}-${hex32(hash)}.pf`,
    bytes: bytesOf("MAM\x04", size, compress(plain)),
  };
}

/** LZ77+Huffman with no matches: a zero takes one bit, and any other byte or the end mark nine. */
function compress(plain: Uint8Array): Uint8Array {
  const lengths = struct(256, { 0: Buffer.alloc(128, 0x99).fill(0x91, 0, 1), 128: 9 });
  const blocks: Uint8Array[] = [];
  for (let at = 0; at < plain.length; at += BLOCK) {
    const symbols = [...plain.subarray(at, at + BLOCK), ...at + BLOCK >= plain.length ? [256] : []];
    const bits = symbols.map((symbol) => symbol === 0 ? "0" : (255 + symbol).toString(2)).join("");
    // The decoder reads one word ahead.
    const words = bits.padEnd(roundUp(bits.length, 16) + 16, "0").match(/.{16}/g) ?? [];
    blocks.push(lengths, Buffer.concat(words.map((word) => u16(parseInt(word, 2)))));
  }
  return Buffer.concat(blocks);
}
