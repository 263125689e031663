import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { constants, createGunzip, gunzipSync } from "node:zlib";
import { type ByteSource, EvidenceError, read } from "../../evidence/byte_source.ts";
import { Struct } from "../bytes.ts";

const STEP = 1024 * 1024;

/** The first bytes that a gzip file holds. */
export function gzipHead(source: ByteSource, length: number): Uint8Array {
  try {
    const start = read(source, 0, length + 4096);
    return gunzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH }).subarray(0, length);
  } catch (error) {
    return explain(error);
  }
}

/** The least that it can hold: gzip keeps only the low 32 bits of the size. */
export function gzipSize(source: ByteSource): number {
  const low = new Struct(read(source, source.size - 4, 4), "gzip trailer").u32(0);
  return low + Math.max(0, Math.ceil((source.size * 0.99 - 4096 - low) / 2 ** 32)) * 2 ** 32;
}

/** Gives `write` all that a gzip file holds, in order, and checks it. */
export async function gunzip(
  source: ByteSource,
  write: (chunk: Uint8Array) => void,
): Promise<void> {
  function* stored(): Generator<Uint8Array> {
    for (let offset = 0; offset < source.size; offset += STEP) yield read(source, offset, STEP);
  }
  const inflating = createGunzip({ chunkSize: STEP });
  // A failure on either side also ends the loop below, which is where it is reported.
  pipeline(Readable.from(stored()), inflating).catch(() => {});
  try {
    for await (const chunk of inflating) write(chunk);
  } catch (error) {
    explain(error);
  }
}

function explain(error: unknown): never {
  const { code, message } = error as NodeJS.ErrnoException;
  if (!code?.startsWith("Z_")) throw error;
  throw new EvidenceError(`the gzip file is damaged or cut short: ${message}`);
}
