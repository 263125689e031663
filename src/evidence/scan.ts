import { setImmediate } from "node:timers/promises";
import { startDigest } from "../crypto/digest.ts";
import type { ByteSource } from "./byte_source.ts";

/** Every chunk of a scan but the last has this size, a multiple of any record or page size. */
export const CHUNK_SIZE = 4 * 1024 * 1024;

/** Below this, starting a worker takes longer than the hashing that it would take over. */
const WORKER_SIZE = 96 * 1024 * 1024;
const RING_SIZE = 8;

/** Lets long work be stopped and followed. */
export interface Watch {
  readonly signal: AbortSignal;
  progress(done: number, total: number): void;
}

/**
 * Reads a source once, start to end, and returns its SHA-256. `visit` must not change a chunk or
 * keep it after it returns: another thread may be hashing the same memory.
 */
export async function scan(
  source: ByteSource,
  visit?: (chunk: Uint8Array, offset: number) => void,
  watch?: Watch,
): Promise<string> {
  using hasher = source.size < WORKER_SIZE ? hashHere(source.size) : hashInWorker();
  for (let offset = 0; offset < source.size; offset += CHUNK_SIZE) {
    if (offset > 0) await setImmediate();
    watch?.signal.throwIfAborted();
    watch?.progress(offset, source.size);
    const buffer = await hasher.buffer();
    const chunk = buffer.subarray(0, source.readInto(buffer, offset));
    hasher.update(chunk);
    visit?.(chunk, offset);
  }
  return await hasher.digest();
}

interface Hasher extends Disposable {
  /** Memory for the next chunk, which nothing is reading any more. */
  buffer(): Uint8Array | Promise<Uint8Array>;
  update(chunk: Uint8Array): void;
  digest(): string | Promise<string>;
}

function hashHere(size: number): Hasher {
  const digest = startDigest();
  const buffer = new Uint8Array(Math.min(CHUNK_SIZE, size));
  return {
    buffer: () => buffer,
    update: (chunk) => digest.update(chunk),
    digest: () => digest.digest("hex"),
    [Symbol.dispose](): void {},
  };
}

/** Hashes on another core, out of a ring of shared buffers. The worker lasts for one scan. */
function hashInWorker(): Hasher {
  const worker = new Worker(new URL("./hash_worker.ts", import.meta.url), { type: "module" });
  const waiting: ((answer: string) => void)[] = [];
  const broken = Promise.withResolvers<never>();
  broken.promise.catch(() => {});
  worker.onmessage = ({ data }) => waiting.shift()!(data);
  worker.onerror = (event) => {
    event.preventDefault();
    broken.reject(new Error(`the hashing thread failed: ${event.message}`));
  };
  const send = (chunk: Uint8Array | null): Promise<string> => {
    worker.postMessage(chunk);
    return new Promise((resolve) => waiting.push(resolve));
  };

  const ring: { memory: ArrayBufferLike; hashed: Promise<string> }[] = [];
  return {
    async buffer(): Promise<Uint8Array> {
      if (ring.length < RING_SIZE) return new Uint8Array(new SharedArrayBuffer(CHUNK_SIZE));
      const { memory, hashed } = ring.shift()!;
      await Promise.race([hashed, broken.promise]);
      return new Uint8Array(memory);
    },
    update: (chunk) => ring.push({ memory: chunk.buffer, hashed: send(chunk) }),
    digest: () => Promise.race([send(null), broken.promise]),
    [Symbol.dispose]: () => worker.terminate(),
  };
}
