import { bisect } from "../../evidence/bisect.ts";
import { type ByteSource, type DiskPlace, EvidenceError } from "../../evidence/byte_source.ts";
import type { Attribute } from "./record.ts";

/** A stretch of a stream, in bytes. */
export interface Run {
  /** Where it starts in the stream. */
  start: number;
  length: number;
  /** Where it lies in the volume; null for a sparse run. */
  offset: number | null;
}

/** The mapping pairs of a non-resident attribute's extents. Runs stop where the pairs are damaged. */
export function parseRuns(extents: Attribute[], clusterSize: number): Run[] {
  const runs: Run[] = [];
  for (const { raw, firstVcn } of extents) {
    const pairs = raw.bytes.subarray(raw.u16(0x20));
    let start = firstVcn * clusterSize;
    if (start < endOf(runs.at(-1))) continue;
    for (let at = 0, lcn = 0; pairs[at];) {
      const [countSize, lcnSize] = [pairs[at] & 15, pairs[at] >> 4];
      const next = at + 1 + countSize + lcnSize;
      const length = signed(pairs.subarray(at + 1, next - lcnSize)) * clusterSize;
      lcn += signed(pairs.subarray(next - lcnSize, next));
      if (next > pairs.length || length <= 0 || lcn < 0) break;
      runs.push({ start, length, offset: lcnSize === 0 ? null : lcn * clusterSize });
      start += length;
      at = next;
    }
  }
  return runs;
}

function signed(bytes: Uint8Array): number {
  return bytes.reduceRight((value, byte) => value * 256 + byte, bytes.at(-1)! >= 0x80 ? -1 : 0);
}

export function endOf(run: Run | undefined): number {
  return run ? run.start + run.length : 0;
}

/** The run that holds a byte of the stream. */
export function runAt(runs: Run[], position: number): Run {
  const run = runs[bisect(runs.length, (at) => endOf(runs[at]) <= position)];
  if (run?.start <= position) return run;
  throw new EvidenceError(`the file's record does not say where its byte ${position} lies`);
}

/** Where bytes lie: a resident attribute's in `$MFT`, and another's elsewhere in the volume. */
export interface Place {
  within: "mft" | "volume";
  offset: number;
  length: number;
}

/** Where a stream's bytes from `position` lie, as far as their run goes. A hole lies nowhere. */
export function placeOf(runs: Run[], position: number, length: number): Place | undefined {
  const run = runAt(runs, position);
  if (run.offset === null) return undefined;
  const offset = run.offset + position - run.start;
  return { within: "volume", offset, length: Math.min(length, endOf(run) - position) };
}

/** The first `size` bytes that runs map. */
export function mapRuns(volume: ByteSource, runs: Run[], size: number): ByteSource {
  return {
    size,
    readInto(target: Uint8Array, position: number): number {
      const wanted = Math.max(0, Math.min(target.length, size - position));
      for (let filled = 0; filled < wanted;) {
        const run = runAt(runs, position + filled);
        const skip = position + filled - run.start;
        const part = target.subarray(filled, Math.min(wanted, filled + run.length - skip));
        if (run.offset === null) part.fill(0);
        else if (
          run.offset + skip >= volume.size || volume.readInto(part, run.offset + skip) < part.length
        ) throw new EvidenceError("the file's content lies past the end of the image");
        filled += part.length;
      }
      return wanted;
    },
    onDisk(position: number, length: number): DiskPlace | undefined {
      const place = placeOf(runs, position, Math.min(length, size - position));
      return place && volume.onDisk?.(place.offset, place.length);
    },
  };
}

/** The runs that hold data, joined end to end, as far as `size` of the stream. */
export function withoutHoles(runs: Run[], size: number): Run[] {
  const joined: Run[] = [];
  for (const { start, length, offset } of runs) {
    if (offset === null || start >= size) continue;
    joined.push({ start: endOf(joined.at(-1)), length: Math.min(length, size - start), offset });
  }
  return joined;
}
