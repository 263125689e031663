// The layout is described in libevtx's "Windows XML Event Log (EVTX) format".
import { crc32 } from "node:zlib";
import { EvidenceError } from "../../evidence/byte_source.ts";
import { bufferOf, hasMagic, viewOf } from "../bytes.ts";
import { Damage } from "../damage.ts";
import { EvtxRecord, RECORD_HEADER } from "./record.ts";
import { Series } from "./series.ts";
import type { Chunk } from "./templates.ts";

export const CHUNK_BYTES = 65536;
export const CHUNK_MAGIC = "ElfChnk\0";
const FIRST_RECORD = 512;
const NO_CHECKSUM = 4;
const SIGNATURE = 0x2a2a;

/** The record is a cursor: it moves on when the visit returns. */
export type Visit = (record: EvtxRecord) => void;

export function openChunk(bytes: Uint8Array): Chunk {
  return { bytes: bufferOf(bytes), view: viewOf(bytes), templates: new Map(), intact: false };
}

/** Reads the chunks of one log, or chunks that were carved without their log. */
export class ChunkReader {
  readonly damage = new Damage();
  readonly record = new EvtxRecord();
  live = 0;
  recovered = 0;
  /** Records in slack whose template is gone. */
  remnants = 0;
  /** The offsets of records in slack, by identity. */
  readonly #slack = new Map<number, number>();
  #identities = new Series();

  constructor(readonly visit: Visit) {}

  /**
   * Visits the records in use in the chunk at `base`, and notes those in its slack. Windows writes
   * records before headers, so in an `open` log those that carry on the numbering are in use too.
   */
  read(bytes: Uint8Array, base: number, open: boolean): void {
    const chunk = openChunk(bytes);
    const { view } = chunk;
    const headed = bytes.length >= FIRST_RECORD && hasMagic(bytes, CHUNK_MAGIC);
    const free = headed ? view.getUint32(48, true) : 0;
    chunk.intact = free >= FIRST_RECORD && free <= bytes.length &&
      ((view.getUint32(120, true) & NO_CHECKSUM) !== 0 ||
        crc32(bytes.subarray(FIRST_RECORD, free)) === view.getUint32(52, true));
    // Where the header cannot be believed, every record is taken to be in use.
    const trusted = chunk.intact || (headed && headerIsIntact(bytes));
    const used = trusted ? Math.min(free, bytes.length) : bytes.length;
    let expected = headed ? view.getUint32(24, true) : -1;
    let at = FIRST_RECORD;
    while (at < bytes.length) {
      const length = recordLength(view, at);
      if (at >= used && !(open && length && view.getUint32(at + 8, true) === expected)) break;
      if (length) {
        expected = view.getUint32(at + 8, true) + 1;
        this.#readRecord(chunk, base, at, length);
        at += length;
      } else {
        const next = Math.min(findRecord(chunk, at, used), used);
        // An archived log's last chunk counts its padding as used.
        if (next < used || (trusted && bytes.subarray(at, next).some(Boolean))) {
          this.damage.add("bytes between records are no record", `offset ${base + at}`);
        }
        at = next;
      }
    }
    const isStale = open && trusted && at > used;
    if (!chunk.intact && !isStale) {
      const cause = headed ? "chunk fails its checksum" : "chunk has no header";
      this.damage.add(cause, `offset ${base}`);
    }
    this.#noteSlack(chunk, base, at, bytes.length);
  }

  /** Notes the records in space that the log has reserved and does not use. */
  readUnused(bytes: Uint8Array, base: number): void {
    this.#noteSlack(openChunk(bytes), base, 0, bytes.length);
  }

  /**
   * Visits the records in slack that are no copy of one already visited. They come last because
   * their templates often survive only in other chunks.
   */
  recover(chunkAt: (offset: number) => [chunk: Chunk, base: number]): void {
    for (let i = 0; i < this.#identities.length && this.#slack.size > 0; i++) {
      this.#slack.delete(this.#identities.at(i));
    }
    this.#identities = new Series();
    for (const offset of this.#slack.values()) {
      const [chunk, base] = chunkAt(offset);
      try {
        this.record.moveTo(chunk, base, offset - base, true);
      } catch (error) {
        if (!(error instanceof EvidenceError)) throw error;
        this.remnants++;
        continue;
      }
      this.recovered++;
      this.visit(this.record);
    }
    this.#slack.clear();
  }

  #readRecord(chunk: Chunk, base: number, at: number, length: number): void {
    let end: number;
    try {
      end = this.record.moveTo(chunk, base, at, false);
    } catch (error) {
      if (!(error instanceof EvidenceError)) throw error;
      return this.damage.add(error.message, `offset ${base + at}`);
    }
    this.live++;
    this.#identities.push(identity(chunk.view, at));
    this.visit(this.record);
    // A record can be hidden by stretching the one before it.
    if (at + length - end > RECORD_HEADER) this.#noteSlack(chunk, base, end, at + length, true);
  }

  #noteSlack(chunk: Chunk, base: number, from: number, to: number, hidden = false): void {
    for (let at = findRecord(chunk, from, to, hidden); at < to;) {
      this.#slack.getOrInsert(identity(chunk.view, at), base + at);
      at = findRecord(chunk, at + chunk.view.getUint32(at + 4, true), to, hidden);
    }
  }
}

/** Visits every record of a chunk that was found without its log, at `base` in its source. */
export function readLoneChunk(bytes: Uint8Array, base: number, visit: Visit): ChunkReader {
  const reader = new ChunkReader(visit);
  reader.read(bytes, base, true);
  const chunk = openChunk(bytes);
  reader.recover(() => [chunk, base]);
  return reader;
}

/**
 * The length of the record at `at`, or 0 where there is none. A record ends with a copy of its
 * length, unless it is `hidden` and shares its end with the one that was stretched over it.
 */
function recordLength(view: DataView, at: number, hidden = false): number {
  if (at + RECORD_HEADER > view.byteLength || view.getUint32(at, true) !== SIGNATURE) return 0;
  const length = view.getUint32(at + 4, true);
  if (length <= RECORD_HEADER + 4 || at + length > view.byteLength) return 0;
  return hidden || view.getUint32(at + length - 4, true) === length ? length : 0;
}

function findRecord({ bytes, view }: Chunk, from: number, to: number, hidden = false): number {
  for (let at = from; at < to; at++) {
    if (bytes[at] === 0x2a && recordLength(view, at, hidden)) return at;
  }
  return to;
}

function headerIsIntact(bytes: Uint8Array): boolean {
  const sum = crc32(bytes.subarray(128, FIRST_RECORD), crc32(bytes.subarray(0, 120)));
  return sum === viewOf(bytes).getUint32(124, true);
}

/** The low bits of a record's number and of the time it was written: 53, so that they fit. */
function identity(view: DataView, at: number): number {
  return (view.getUint32(at + 8, true) & 0x1fffff) * 2 ** 32 + view.getUint32(at + 16, true);
}
