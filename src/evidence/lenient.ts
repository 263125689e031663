import { type ByteSource, EvidenceError } from "./byte_source.ts";

/** How finely the readable part of a damaged stretch is sought. */
const RETRY_SIZE = 4096;
/** A damaged record can claim terabytes that are not there. */
const MAX_LOST = 1024 * 1024 * 1024;

export interface Lenient extends ByteSource {
  /** What could not be read, of all that has been asked for. */
  problems(): string[];
}

/** Gives zeros for what cannot be read, so that one bad stretch does not cost the whole stream. */
export function lenient(source: ByteSource): Lenient {
  const lost = new Set<number>();
  let first = { offset: Infinity, cause: "" };

  const faultIn = (target: Uint8Array, offset: number): EvidenceError | undefined => {
    try {
      source.readInto(target, offset);
    } catch (error) {
      if (error instanceof EvidenceError) return error;
      throw error;
    }
  };

  return {
    size: source.size,
    readInto(target: Uint8Array, offset: number): number {
      const wanted = Math.max(0, Math.min(target.length, source.size - offset));
      if (!faultIn(target, offset)) return wanted;
      for (let start = offset - offset % RETRY_SIZE; start < offset + wanted; start += RETRY_SIZE) {
        const from = Math.max(start, offset);
        const part = target.subarray(from - offset, Math.min(wanted, start + RETRY_SIZE - offset));
        const fault = faultIn(part, from);
        if (!fault) continue;
        if (lost.add(start).size * RETRY_SIZE > MAX_LOST) throw fault;
        if (start < first.offset) first = { offset: start, cause: fault.message };
        part.fill(0);
      }
      return wanted;
    },
    onDisk: source.onDisk,
    problems: () =>
      lost.size === 0 ? [] : [
        `${lost.size * RETRY_SIZE / 1024} KiB, the first at offset ${first.offset}, ` +
        `were read and hashed as zeros: ${first.cause}`,
      ],
  };
}
