import { type ByteSource, EvidenceError, read } from "../../evidence/byte_source.ts";
import { scanAhead, type Watch } from "../../evidence/scan.ts";
import { hasMagic, Struct } from "../bytes.ts";
import { CHUNK_BYTES, CHUNK_MAGIC, ChunkReader, openChunk, type Visit } from "./chunk.ts";
import type { EvtxRecord } from "./record.ts";
import type { Chunk } from "./templates.ts";

const FILE_HEADER = 4096;
const DIRTY = 1;

export interface Log {
  sha256: Promise<string>;
  /** Windows had it open, so its headers may lag behind its records. */
  dirty: boolean;
  live: number;
  recovered: number;
  /** Records in slack that cannot be decoded, because their template is gone. */
  remnants: number;
  problems: string[];
  /** Moves the log's one cursor back to a record that was visited. */
  recordAt(offset: number, recovered: boolean): EvtxRecord;
}

/** Reads and hashes an event log, or bare chunks, in one pass. Recovered records come last. */
export async function readLog(source: ByteSource, visit: Visit, watch?: Watch): Promise<Log> {
  const reader = new ChunkReader(visit);
  const { start, chunks, dirty } = readHeader(source, reader);
  const { sha256 } = await scanChunks(source, start, watch, (bytes, base) => {
    const counted = base < start + chunks * CHUNK_BYTES;
    // The header of a dirty log does not count its newest chunks.
    if (counted || hasMagic(bytes, CHUNK_MAGIC)) reader.read(bytes, base, dirty);
    else reader.readUnused(bytes, base);
  });

  let last: [chunk: Chunk, base: number] | undefined;
  const chunkAt = (offset: number): [Chunk, number] => {
    const base = offset - (offset - start) % CHUNK_BYTES;
    if (last?.[1] !== base) last = [openChunk(read(source, base, CHUNK_BYTES)), base];
    return last;
  };
  reader.recover(chunkAt);
  const { live, recovered, remnants, record, damage: { problems } } = reader;
  if (live + recovered === 0 && problems.length > 0) {
    throw new EvidenceError(`no event could be read: ${problems.join("; ")}`);
  }
  const recordAt = (offset: number, isRecovered: boolean): EvtxRecord => {
    const [chunk, base] = chunkAt(offset);
    record.moveTo(chunk, base, offset - base, isRecovered);
    return record;
  };
  return { sha256, dirty, live, recovered, remnants, problems, recordAt };
}

function readHeader(
  source: ByteSource,
  { damage }: ChunkReader,
): { start: number; chunks: number; dirty: boolean } {
  const bytes = read(source, 0, 128);
  if (hasMagic(bytes, CHUNK_MAGIC)) return { start: 0, chunks: 0, dirty: true };
  if (bytes.length < 128 || !hasMagic(bytes, "ElfFile\0")) {
    damage.add("the file has no event log header");
    return { start: FILE_HEADER, chunks: 0, dirty: true };
  }
  const header = new Struct(bytes, "event log header");
  const chunks = header.u16(42);
  const size = FILE_HEADER + chunks * CHUNK_BYTES;
  if (source.size < size || (source.size - FILE_HEADER) % CHUNK_BYTES !== 0) {
    const whole = FILE_HEADER + Math.ceil((source.size - FILE_HEADER) / CHUNK_BYTES) * CHUNK_BYTES;
    damage.add(`the file is cut short: it has ${source.size} of ${Math.max(size, whole)} bytes`);
  }
  return { start: FILE_HEADER, chunks, dirty: (header.u32(120) & DIRTY) !== 0 };
}

/** Cuts a scan into chunks. Only one that straddles two of the scan's blocks is copied. */
function scanChunks(
  source: ByteSource,
  start: number,
  watch: Watch | undefined,
  visit: (bytes: Uint8Array, base: number) => void,
): ReturnType<typeof scanAhead> {
  const carried = new Uint8Array(CHUNK_BYTES);
  let base = start;
  return scanAhead(source, (block, offset) => {
    const blockEnd = offset + block.length;
    while (base < blockEnd) {
      const end = Math.min(base + CHUNK_BYTES, source.size);
      const part = block.subarray(Math.max(0, base - offset), end - offset);
      const isWhole = part.length === end - base;
      if (!isWhole) carried.set(part, Math.max(0, offset - base));
      if (end > blockEnd) return;
      visit(isWhole ? part : carried.subarray(0, end - base), base);
      base = end;
    }
  }, watch);
}
