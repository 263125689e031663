import {
  type ByteSource,
  EvidenceError,
  fromBytes,
  read,
  UnsupportedError,
} from "../../evidence/byte_source.ts";
import type { Boot } from "./boot.ts";
import { decompressLznt1 } from "./lznt1.ts";
import type { Attribute } from "./record.ts";
import { endOf, mapRuns, parseRuns, type Run, runAt } from "./runs.ts";

const COMPRESSED = 0x00ff;
const ENCRYPTED = 0x4000;
/** NTFS compresses sixteen clusters at a time, and only clusters of up to 4 KiB. */
const MAX_UNIT = 65536;

/** The clusters that non-resident attributes point into. */
export interface Clusters {
  bytes: ByteSource;
  boot: Boot;
}

/** The content of an attribute. Without the volume's clusters, only a resident one can be read. */
export function openAttribute(extents: Attribute[], clusters?: Clusters): ByteSource {
  const [first] = extents;
  if (first.flags & ENCRYPTED) {
    throw new UnsupportedError("it is encrypted with EFS. Decrypt a copy with its owner's key.");
  }
  if (first.value) return fromBytes(first.value.bytes);
  if (!clusters) {
    throw new UnsupportedError("its content is not in $MFT. Give an image of the volume.");
  }
  if (first.firstVcn !== 0) throw new EvidenceError("the record that starts its content is lost");
  const { bytes, boot: { clusterSize } } = clusters;
  const runs = parseRuns(extents, clusterSize);
  const stored = mapRuns(bytes, runs, Infinity);
  const content = first.flags & COMPRESSED
    ? decompressed(stored, runs, clusterSize * 2 ** first.raw.u8(0x22))
    : stored;
  return zeroedPast(content, validLength(first), first.size);
}

/** How much of a non-resident attribute has been written. */
export function validLength(first: Attribute): number {
  return Math.min(first.size, first.raw.size64(0x38));
}

/** Past the valid length, clusters hold what an earlier file left, and NTFS reads zeros. */
function zeroedPast(content: ByteSource, valid: number, size: number): ByteSource {
  return {
    size,
    readInto(target: Uint8Array, offset: number): number {
      const wanted = Math.max(0, Math.min(target.length, size - offset));
      const written = Math.max(0, Math.min(wanted, valid - offset));
      content.readInto(target.subarray(0, written), offset);
      target.fill(0, written, wanted);
      return wanted;
    },
    onDisk: (offset, length) =>
      offset < valid ? content.onDisk?.(offset, Math.min(length, valid - offset)) : undefined,
  };
}

function decompressed(stored: ByteSource, runs: Run[], unitSize: number): ByteSource {
  if (unitSize > MAX_UNIT) throw new EvidenceError("its compression unit is impossibly large");
  let cached: { start: number; bytes: Uint8Array } | undefined;

  // A unit that shrank is padded with a sparse run. One that did not is stored as it is.
  const readUnit = (start: number): Uint8Array => {
    let end = start;
    while (end < start + unitSize && runAt(runs, end).offset !== null) {
      end = endOf(runAt(runs, end));
    }
    if (end >= start + unitSize) return read(stored, start, unitSize);
    const unit = new Uint8Array(unitSize);
    decompressLznt1(read(stored, start, end - start), unit);
    return unit;
  };

  return {
    size: stored.size,
    readInto(target: Uint8Array, offset: number): number {
      for (let filled = 0; filled < target.length;) {
        const skip = (offset + filled) % unitSize;
        const start = offset + filled - skip;
        if (cached?.start !== start) cached = { start, bytes: readUnit(start) };
        const part = cached.bytes.subarray(skip, skip + target.length - filled);
        target.set(part, filled);
        filled += part.length;
      }
      return target.length;
    },
  };
}
