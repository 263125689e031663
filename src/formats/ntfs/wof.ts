// Files that Windows 10 and 11 compress with the Windows Overlay Filter, as `compact /exe` does.
// https://learn.microsoft.com/windows-hardware/drivers/ddi/ntifs/ns-ntifs-_file_provider_external_info_v1
import {
  type ByteSource,
  EvidenceError,
  fromBytes,
  read,
  readExactly,
  UnsupportedError,
} from "../../evidence/byte_source.ts";
import { fromBlocks } from "../../evidence/stitch.ts";
import { Struct } from "../bytes.ts";
import { decompress } from "../xpress/huffman.ts";

export const WOF_TAG = 0x80000017;
export const WOF_STREAM = "WofCompressedData";
const FILE_PROVIDER = 2;
/** By algorithm: XPRESS4K, LZX, XPRESS8K and XPRESS16K. */
const CHUNK_SIZES = [4096, undefined, 8192, 16384];
/** The decoder reads a little ahead of the bits that it uses. */
const LOOKAHEAD = 4;

/** A file of `size` bytes, from its reparse point and its {@link WOF_STREAM}. */
export function openWof(reparse: ByteSource, stream: () => ByteSource, size: number): ByteSource {
  const point = new Struct(read(reparse, 0, 24), "its reparse point");
  const chunkSize = point.u32(12) === FILE_PROVIDER && CHUNK_SIZES[point.u32(20)];
  if (!chunkSize) {
    throw new UnsupportedError(
      "Windows keeps it in a WIM or compressed with LZX. Copy it out of the volume mounted on Windows.",
    );
  }
  const stored = stream();
  // A table gives where each chunk but the first starts, counted from the table's end.
  const count = Math.ceil(size / chunkSize);
  const width = size < 2 ** 32 ? 4 : 8;
  const startOf = (index: number): number => {
    if (index === count) return stored.size;
    if (index === 0) return (count - 1) * width;
    const entry = new Struct(read(stored, (index - 1) * width, width), "its table of chunks");
    return startOf(0) + (width === 4 ? entry.u32(0) : entry.size64(0));
  };
  return fromBlocks(size, chunkSize, (index) => {
    const [start, whole] = [startOf(index), Math.min(chunkSize, size - index * chunkSize)];
    const length = startOf(index + 1) - start;
    if (length > whole) throw new EvidenceError("its table of compressed chunks is damaged");
    const chunk = readExactly(stored, start, length, "a compressed chunk");
    if (length === whole) return fromBytes(chunk);
    const padded = new Uint8Array(length + LOOKAHEAD);
    padded.set(chunk);
    return fromBytes(decompress(padded, whole));
  });
}
