// One file of an Expert Witness image, as libyal documents it:
// https://github.com/libyal/libewf/tree/main/documentation
import { type ByteSource, EvidenceError, read, readExactly } from "../../evidence/byte_source.ts";
import { hasMagic, hex, Struct } from "../bytes.ts";

const EWF_SIGNATURE = "EVF\t\r\n\xff\0";
const FILE_HEADER = 13;
const DESCRIPTOR = 76;
const TABLE_HEADER = 24;
const MAX_CHUNK = 64 * 1024 * 1024;
const MAX_TABLE_ENTRIES = 4 * 1024 * 1024;

/** What the `volume` section, and its copy in each later segment, says of the whole image. */
export interface Media {
  size: number;
  chunkSize: number;
  /** The same in every segment of one acquisition. */
  setIdentifier: string;
}

/** Where a run of chunks is listed. Its entries are read only when a chunk is wanted. */
export interface ChunkTable {
  count: number;
  base: number;
  /** The entries in the `table` section, then those in its mirror, `table2`. */
  copies: { offset: number; checksummed: boolean }[];
}

export interface Segment {
  name: string;
  bytes: ByteSource;
  media?: Media;
  tables: ChunkTable[];
  hashes: { md5?: string; sha1?: string };
  /** Runs of sectors that the acquisition could not read, and filled with zeros. */
  unreadRuns: number;
  /** Whether it ends the image. */
  last: boolean;
  /** Why its sections could not be followed to their end. */
  damage?: string;
}

/** Follows a segment's sections, as far as they are sound. */
export function readSegment(name: string, bytes: ByteSource, number: number): Segment {
  const segment: Segment = { name, bytes, tables: [], hashes: {}, unreadRuns: 0, last: false };
  try {
    if (segmentNumber(bytes) !== number) throw new EvidenceError(`it is not segment ${number}`);
    readSections(segment);
  } catch (error) {
    if (!(error instanceof EvidenceError)) throw error;
    segment.damage = `segment ${name} is damaged: ${error.message}`;
  }
  return segment;
}

export function segmentNumber(bytes: ByteSource): number {
  const header = new Struct(readExactly(bytes, 0, FILE_HEADER, "its header"), "EWF header");
  if (!hasMagic(header.bytes, EWF_SIGNATURE)) throw new EvidenceError("it has no EWF signature");
  return header.u16(9);
}

function readSections(segment: Segment): void {
  const { bytes, tables, hashes } = segment;
  let hasSectors = false;
  let lostTable = false;
  for (let offset = FILE_HEADER;;) {
    const descriptor = checked(bytes, offset, DESCRIPTOR, "a section");
    const type = String.fromCharCode(...descriptor.slice(0, 16)).replace(/\0.*/s, "");
    const [start, next] = [offset + DESCRIPTOR, descriptor.size64(16)];
    if (lostTable && type !== "table2") throw new EvidenceError("a table fails its checksum");
    if (type === "next" || type === "done") return void (segment.last = type === "done");
    if (next < start) throw new EvidenceError(`the section at offset ${offset} points backwards`);
    if (type === "sectors") hasSectors = true;
    else if (type === "table" || type === "table2") {
      // Only formats that keep chunks in a section of their own always checksum the entries.
      const table = tableAt(bytes, start, hasSectors);
      if (type === "table2" && !lostTable) tables.at(-1)?.copies.push(...table?.copies ?? []);
      else if (table) tables.push(table);
      lostTable = !table && (type === "table" || lostTable);
    } else if (["volume", "disk", "data"].includes(type)) {
      segment.media ??= mediaAt(bytes, start, next - start);
    } else if (type === "hash") hashes.md5 = storedHash(bytes, start, 16);
    else if (type === "digest") hashes.sha1 = storedHash(bytes, start + 16, 20);
    else if (type === "error2") segment.unreadRuns = checked(bytes, start, 520, "error2").u32(0);
    offset = next;
  }
}

function mediaAt(bytes: ByteSource, offset: number, length: number): Media {
  const early = length < 1052;
  const volume = checked(bytes, offset, early ? 94 : 1052, "the volume section");
  const chunkSize = volume.u32(8) * volume.u32(12);
  if (chunkSize < 512 || chunkSize > MAX_CHUNK) {
    throw new EvidenceError(`it claims chunks of ${chunkSize} bytes`);
  }
  const size = (early ? volume.u32(16) : volume.size64(16)) * volume.u32(12);
  return { size, chunkSize, setIdentifier: early ? "" : hex(volume.slice(64, 16)) };
}

function tableAt(bytes: ByteSource, offset: number, checksummed: boolean): ChunkTable | undefined {
  const header = new Struct(readExactly(bytes, offset, TABLE_HEADER, "a table"), "table");
  const count = header.u32(0);
  if (!isSound(header.bytes) || count > MAX_TABLE_ENTRIES) return undefined;
  return {
    count,
    base: header.size64(8),
    copies: [{ offset: offset + TABLE_HEADER, checksummed }],
  };
}

function storedHash(bytes: ByteSource, offset: number, length: number): string | undefined {
  const hash = read(bytes, offset, length);
  return hash.some((byte) => byte !== 0) ? hex(hash) : undefined;
}

function checked(bytes: ByteSource, offset: number, length: number, what: string): Struct {
  const struct = new Struct(readExactly(bytes, offset, length, what), what, offset);
  // Some Logicube imagers leave a checksum at zero.
  if (isSound(struct.bytes) || (struct.u32(length - 4) === 0 && length > DESCRIPTOR)) return struct;
  throw new EvidenceError(`${what} at offset ${offset} fails its checksum`);
}

/** Whether bytes end in the Adler-32 of all that comes before it. */
export function isSound(bytes: Uint8Array): boolean {
  const end = bytes.length - 4;
  let [low, high] = [1, 0];
  for (let at = 0; at < end;) {
    // The most bytes whose sums stay within 31 bits.
    for (const stop = Math.min(end, at + 3800); at < stop; at++) {
      low = (low + bytes[at]) | 0;
      high = (high + low) | 0;
    }
    low %= 65521;
    high %= 65521;
  }
  return new Struct(bytes, "checksum").u32(end) === high * 65536 + low;
}
