import { isDeepStrictEqual } from "node:util";
import { inflateSync } from "node:zlib";
import { type ByteSource, EvidenceError, fromBytes, read } from "../../evidence/byte_source.ts";
import { concat, fromBlocks, missing } from "../../evidence/stitch.ts";
import { viewOf } from "../bytes.ts";
import { segmentName } from "./names.ts";
import { type ChunkTable, isSound, type Media, readSegment, type Segment } from "./segment.ts";

const COMPRESSED = 0x8000_0000;
const CACHED_TABLES = 16;
const CACHED_BYTES = 2 * 1024 * 1024;
/** How many names are tried past a missing segment before the rest are taken to be missing too. */
const MAX_GAP = 200;

export interface EwfImage {
  /** The acquired bytes. Those in a lost segment or a damaged chunk throw when read. */
  media: ByteSource;
  hashes: Segment["hashes"];
  problems: string[];
}

/** Opens the image that starts with the segment `name`. `find` opens a file beside it. */
export async function openEwf(
  name: string,
  bytes: ByteSource,
  find: (name: string) => Promise<ByteSource | undefined>,
): Promise<EwfImage> {
  const first = readSegment(name, bytes, 1);
  const { media } = first;
  if (!media) throw new EvidenceError(first.damage ?? "it has no volume section");
  const segments = await allSegments(first, media, find);
  const problems = segments.flatMap(({ damage }) => damage ?? []);
  const { hashes, unreadRuns } = segments.at(-1)!;
  const image = assemble(segments, media, problems);
  if (unreadRuns > 0) problems.push(`${unreadRuns} runs of sectors were unreadable when acquired`);
  return { media: image, hashes, problems };
}

async function allSegments(
  first: Segment,
  media: Media,
  find: (name: string) => Promise<ByteSource | undefined>,
): Promise<Segment[]> {
  const segments = [first];
  const lost = (name: string, damage: string): Segment => (
    { ...first, name, tables: [], hashes: {}, last: false, damage }
  );
  const absent = (name: string): Segment =>
    lost(name, `segment ${name} is missing: put all segments in one folder`);
  for (let number = 2; !segments.at(-1)!.last && number - segments.length < MAX_GAP; number++) {
    const name = segmentName(first.name, number);
    const bytes = name === first.name ? undefined : await find(name);
    if (!bytes) continue;
    while (segments.length < number - 1) {
      segments.push(absent(segmentName(first.name, segments.length + 1)));
    }
    const segment = readSegment(name, bytes, number);
    const foreign = segment.media && !isDeepStrictEqual(segment.media, media);
    segments.push(foreign ? lost(name, `segment ${name} belongs to another image`) : segment);
  }
  const { last, damage } = segments.at(-1)!;
  return last || damage
    ? segments
    : [...segments, absent(segmentName(first.name, segments.length + 1))];
}

/**
 * A segment does not say which chunks it holds. Those before the first damage are counted from the
 * start of the media, and those after the last damage from its end.
 */
function assemble(segments: Segment[], media: Media, problems: string[]): ByteSource {
  const caches = {
    tables: cache<DataView>(CACHED_TABLES),
    chunks: cache<ByteSource>(CACHED_BYTES / media.chunkSize),
  };
  const chunksIn = (some: Segment[]): number =>
    some.flatMap(({ tables }) => tables).reduce((sum, { count }) => sum + count, 0);
  const place = (some: Segment[], start: number): ByteSource => {
    let next = start;
    return concat(some.flatMap((segment) =>
      segment.tables.map((table) => {
        const chunks = chunksOf(segment, table, next, media, caches);
        next += table.count;
        return chunks;
      })
    ));
  };
  const firstDamaged = segments.findIndex(({ damage }) => damage);
  const front = firstDamaged < 0 ? segments : segments.slice(0, firstDamaged + 1);
  const back = firstDamaged < 0 ? [] : segments.slice(segments.findLastIndex((s) => s.damage) + 1);
  const backStart = Math.ceil(media.size / media.chunkSize) - chunksIn(back);
  const [before, after] = [
    place(front, 0),
    place(backStart < chunksIn(front) ? [] : back, backStart),
  ];
  const gap = media.size - before.size - after.size;
  if (gap > 0 && problems.length === 0) problems.push(`its tables leave out ${gap} bytes`);
  return concat([before, missing(gap, problems[0]), after]);
}

type Cache<V> = (key: number, make: () => V) => V;

/** Keeps the newest values, so that memory does not grow with the image. */
function cache<V>(capacity: number): Cache<V> {
  const kept = new Map<number, V>();
  return (key, make) => {
    if (kept.size > capacity && !kept.has(key)) kept.delete(kept.keys().next().value!);
    return kept.getOrInsertComputed(key, make);
  };
}

function chunksOf(
  segment: Segment,
  table: ChunkTable,
  firstChunk: number,
  { size, chunkSize }: Media,
  caches: { tables: Cache<DataView>; chunks: Cache<ByteSource> },
): ByteSource {
  const length = Math.max(0, Math.min(table.count * chunkSize, size - firstChunk * chunkSize));
  const chunk = (index: number): ByteSource => {
    const entries = caches.tables(firstChunk, () => entriesOf(segment, table));
    const entry = entries.getUint32(index * 4, true);
    const start = entry % COMPRESSED;
    const wanted = Math.min(chunkSize, length - index * chunkSize);
    // Nothing marks the end of a table's last chunk, but zlib knows where its own stream ends.
    const end = index + 1 < table.count
      ? entries.getUint32(index * 4 + 4, true) % COMPRESSED
      : 2 ** 32;
    const stored = (most: number): Uint8Array =>
      read(segment.bytes, table.base + start, Math.min(end - start, most));
    const bytes = entry >= COMPRESSED
      ? inflated(stored(2 * chunkSize), chunkSize)
      : verified(stored(wanted + 4));
    if (bytes && bytes.length >= wanted) return fromBytes(bytes);
    throw new EvidenceError(
      `segment ${segment.name} is damaged: the chunk at offset ${
        table.base + start
      } fails its checksum`,
    );
  };
  return fromBlocks(length, chunkSize, (i) => caches.chunks(firstChunk + i, () => chunk(i)));
}

function entriesOf(segment: Segment, { count, copies }: ChunkTable): DataView {
  for (const { offset, checksummed } of copies) {
    const entries = read(segment.bytes, offset, count * 4 + 4);
    if (entries.length > count * 4 && (!checksummed || verified(entries))) return viewOf(entries);
  }
  throw new EvidenceError(`segment ${segment.name} is damaged: a table fails its checksum`);
}

function verified(stored: Uint8Array): Uint8Array | undefined {
  return stored.length > 4 && isSound(stored) ? stored.subarray(0, -4) : undefined;
}

function inflated(stored: Uint8Array, chunkSize: number): Uint8Array | undefined {
  try {
    // With room to spare, zlib finishes in one step and one buffer.
    return inflateSync(stored, { chunkSize: chunkSize + 64, maxOutputLength: chunkSize });
  } catch {
    return undefined;
  }
}
