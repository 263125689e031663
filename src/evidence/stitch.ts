import { bisect } from "./bisect.ts";
import { type ByteSource, type DiskPlace, EvidenceError } from "./byte_source.ts";

/** Bytes that an image does not store, because they are all zero. */
export function zeros(size: number): ByteSource {
  return {
    size,
    readInto: (target, offset) => target.subarray(0, Math.max(0, size - offset)).fill(0).length,
  };
}

/** Bytes that should be there and are not. Reading any of them names the cause. */
export function missing(size: number, cause: string): ByteSource {
  return {
    size,
    readInto(): number {
      throw new EvidenceError(cause);
    },
  };
}

/** Sources end to end. */
export function concat(parts: ByteSource[]): ByteSource {
  const starts = [0];
  for (const { size } of parts) starts.push(starts.at(-1)! + size);
  return stitch(starts[parts.length], (offset) => {
    const index = bisect(parts.length, (at) => starts[at] <= offset) - 1;
    return [parts[index], offset - starts[index]];
  });
}

/** Blocks of one size, each found only when it is read. */
export function fromBlocks(
  size: number,
  blockSize: number,
  blockAt: (index: number) => ByteSource,
): ByteSource {
  return stitch(size, (offset) => [blockAt(Math.floor(offset / blockSize)), offset % blockSize]);
}

function stitch(size: number, locate: (offset: number) => [ByteSource, number]): ByteSource {
  return {
    size,
    readInto(target: Uint8Array, offset: number): number {
      const wanted = Math.max(0, Math.min(target.length, size - offset));
      for (let filled = 0; filled < wanted;) {
        const [part, at] = locate(offset + filled);
        const count = part.readInto(target.subarray(filled, wanted), at);
        if (count === 0) {
          throw new EvidenceError(`the image is cut short: its byte ${offset + filled} is missing`);
        }
        filled += count;
      }
      return wanted;
    },
    onDisk(offset: number, length: number): DiskPlace | undefined {
      if (offset >= size) return undefined;
      const [part, at] = locate(offset);
      return part.onDisk?.(at, Math.min(length, size - offset));
    },
  };
}
