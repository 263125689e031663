import { setImmediate } from "node:timers/promises";
import { startDigest } from "../crypto/digest.ts";
import { type ByteSource, type DiskPlace, EvidenceError } from "./byte_source.ts";
import { digestOnThread, type ThreadDigest } from "./hash_thread.ts";

/** Every chunk of a scan but the last has this size, a multiple of any record or page size. */
export const CHUNK_SIZE = 1024 * 1024;
const RING_SIZE = 8;
/** A stream in more pieces than this is hashed as it is read. */
const MAX_PLACES = 65_536;

/** Lets long work be stopped and followed. */
export interface Watch {
  readonly signal: AbortSignal;
  progress(done: number, total: number): void;
}

/** It must not change a chunk or keep it after it returns: another thread may be hashing it. */
type Visit = (chunk: Uint8Array, offset: number) => void;

/** Reads a source once, start to end, and returns its SHA-256. */
export async function scan(source: ByteSource, visit?: Visit, watch?: Watch): Promise<string> {
  using thread = digestOnThread(source.size);
  const hasher = thread ? throughRing(thread) : here(source.size);
  await pass(source, hasher, visit, watch);
  return await hasher.digest();
}

/**
 * As {@link scan}, but it does not wait for the hash. Where the bytes lie in plain files, the hashing
 * thread reads them for itself, so that the caller's further work hides the time that it takes.
 */
export async function scanAhead(
  source: ByteSource,
  visit: Visit,
  watch?: Watch,
): Promise<{ sha256: Promise<string> }> {
  const places = placesOf(source);
  const thread = places && digestOnThread(source.size);
  if (!thread) return { sha256: Promise.resolve(await scan(source, visit, watch)) };
  thread.update(places);
  const digest = thread.digest();
  try {
    const buffer = new Uint8Array(CHUNK_SIZE);
    await pass(source, { buffer: () => buffer, update(): void {} }, visit, watch);
  } catch (error) {
    thread[Symbol.dispose]();
    throw error;
  }
  // No second try if the file shrank: a lenient source would give zeros for what was parsed.
  const sha256 = digest.finally(thread[Symbol.dispose]);
  sha256.catch(() => {});
  return { sha256 };
}

interface Hasher {
  /** Memory for the next chunk, which nothing is reading any more. */
  buffer(): Uint8Array | Promise<Uint8Array>;
  update(chunk: Uint8Array): void;
  digest(): string | Promise<string>;
}

async function pass(
  source: ByteSource,
  hasher: Omit<Hasher, "digest">,
  visit?: Visit,
  watch?: Watch,
): Promise<void> {
  for (let offset = 0; offset < source.size; offset += CHUNK_SIZE) {
    if (offset > 0) await setImmediate();
    watch?.signal.throwIfAborted();
    watch?.progress(offset, source.size);
    const buffer = await hasher.buffer();
    const chunk = buffer.subarray(0, source.readInto(buffer, offset));
    hasher.update(chunk);
    visit?.(chunk, offset);
  }
}

function placesOf(source: ByteSource): DiskPlace[] | undefined {
  const places: DiskPlace[] = [];
  try {
    for (let offset = 0; offset < source.size; offset += places.at(-1)!.length) {
      const place = source.onDisk?.(offset, source.size - offset);
      if (!place || place.length <= 0 || places.push(place) > MAX_PLACES) return undefined;
    }
    return places;
  } catch (error) {
    // Reading will meet the same damage, and report it.
    if (!(error instanceof EvidenceError)) throw error;
  }
}

function here(size: number): Hasher {
  const digest = startDigest();
  const buffer = new Uint8Array(Math.min(CHUNK_SIZE, size));
  return {
    buffer: () => buffer,
    update: (chunk) => digest.update(chunk),
    digest: () => digest.digest("hex"),
  };
}

/** Hands chunks to the thread in a ring of shared buffers. */
function throughRing(thread: ThreadDigest): Hasher {
  const ring: { memory: ArrayBufferLike; hashed: Promise<unknown> }[] = [];
  return {
    async buffer(): Promise<Uint8Array> {
      if (ring.length < RING_SIZE) return new Uint8Array(new SharedArrayBuffer(CHUNK_SIZE));
      const { memory, hashed } = ring.shift()!;
      await hashed;
      return new Uint8Array(memory);
    },
    update: (chunk) => ring.push({ memory: chunk.buffer, hashed: thread.update(chunk) }),
    digest: thread.digest,
  };
}
