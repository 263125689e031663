import { setImmediate } from "node:timers/promises";
import { startDigest } from "../crypto/digest.ts";
import type { ByteSource } from "./byte_source.ts";

/** Every chunk of a scan but the last has this size, a multiple of any record or page size. */
export const CHUNK_SIZE = 4 * 1024 * 1024;

/** Lets long work be stopped and followed. */
export interface Watch {
  readonly signal: AbortSignal;
  progress(done: number, total: number): void;
}

/**
 * Reads a source once, start to end, and returns its SHA-256. `visit` must not change a chunk or
 * keep it after it returns.
 */
export async function scan(
  source: ByteSource,
  visit?: (chunk: Uint8Array, offset: number) => void,
  watch?: Watch,
): Promise<string> {
  const digest = startDigest();
  const buffer = new Uint8Array(Math.min(CHUNK_SIZE, source.size));
  for (let offset = 0; offset < source.size; offset += CHUNK_SIZE) {
    if (offset > 0) await setImmediate();
    watch?.signal.throwIfAborted();
    watch?.progress(offset, source.size);
    const chunk = buffer.subarray(0, source.readInto(buffer, offset));
    digest.update(chunk);
    visit?.(chunk, offset);
  }
  return digest.digest("hex");
}
