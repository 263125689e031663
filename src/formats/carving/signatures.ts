import { setImmediate } from "node:timers/promises";
import type { ByteSource } from "../../evidence/byte_source.ts";
import { CHUNK_SIZE, type Watch } from "../../evidence/scan.ts";
import { attempt } from "../attempt.ts";
import { bufferOf } from "../bytes.ts";
import { Damage } from "../damage.ts";
import { CHUNK_MAGIC } from "../evtx/chunk.ts";
import type { Extent } from "../partitions/partition.ts";
import { programAt, type ProgramHeader } from "../pe/pe.ts";

const SECTOR = 512;
const MAX_FOUND = 100_000;

export interface Signatures {
  programs: (ProgramHeader & { offset: number })[];
  /** The offsets of event log chunks. */
  chunks: number[];
  problems: string[];
}

/**
 * Finds, in one pass, where programs and event log chunks start. A file starts at a sector. A chunk
 * is sought at any byte, since the headers of a memory image shift its pages.
 */
export async function findSignatures(
  source: ByteSource,
  extents: Extent[],
  watch?: Watch,
): Promise<Signatures> {
  const found: Omit<Signatures, "problems"> = { programs: [], chunks: [] };
  const damage = new Damage();
  const memory = new Uint8Array(CHUNK_SIZE + CHUNK_MAGIC.length - 1);
  let sincePause = 0;
  for (const { offset: start, length } of extents) {
    for (let base = start; base < start + length; base += CHUNK_SIZE) {
      const wanted = memory.subarray(0, start + length - base);
      if ((sincePause += wanted.length) >= CHUNK_SIZE) sincePause = await setImmediate(0);
      watch?.signal.throwIfAborted();
      watch?.progress(base, source.size);
      const count = attempt(
        () => source.readInto(wanted, base),
        () => damage.add("a stretch cannot be read", `offset ${base}`),
      );
      const block = bufferOf(wanted.subarray(0, count ?? 0));
      for (let at = 0; at < Math.min(block.length, CHUNK_SIZE); at += SECTOR) {
        const header = block[at] === 0x4d && block[at + 1] === 0x5a && programAt(source, base + at);
        if (header) found.programs.push({ offset: base + at, ...header });
      }
      for (let at = -1; (at = block.indexOf(CHUNK_MAGIC, at + 1, "latin1")) >= 0;) {
        found.chunks.push(base + at);
      }
      if (found.programs.length + found.chunks.length > MAX_FOUND) {
        damage.add(`the search ended after ${MAX_FOUND} finds`, `offset ${base}`);
        return { ...found, problems: damage.problems };
      }
    }
  }
  return { ...found, problems: damage.problems };
}
