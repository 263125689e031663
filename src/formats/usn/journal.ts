import type { Span } from "../../guard/coverage.ts";
import { bisect } from "../../evidence/bisect.ts";
import { utf16 } from "../text.ts";
import { formatOptionalTime } from "../time.ts";
import { usnAt, widening } from "./record.ts";

interface UsnRecord {
  /** A multiple of 8, so a number holds it exactly up to 2^56. */
  usn: number;
  entry: number;
  sequence: number;
  parent: number;
  parentSequence: number;
  time: bigint;
  reasons: number;
  attributes: number;
  /** `USN_SOURCE_*`: a service says that the change is its own housekeeping. */
  sourceInfo?: number;
  /** Where its source has it: a byte offset, or the index of a record of `$LogFile`. */
  place: number;
  size: number;
}

const FIRST_ROOM = 1024;

/** USN records as columns, in the order in which they were added. */
export class Journal {
  length = 0;
  /** False when the source cut its times short. */
  hasFractions = true;
  usn: Float64Array = new Float64Array(FIRST_ROOM);
  entry: Uint32Array = new Uint32Array(FIRST_ROOM);
  sequence: Uint16Array = new Uint16Array(FIRST_ROOM);
  parent: Uint32Array = new Uint32Array(FIRST_ROOM);
  parentSequence: Uint16Array = new Uint16Array(FIRST_ROOM);
  time: BigUint64Array = new BigUint64Array(FIRST_ROOM);
  reasons: Uint32Array = new Uint32Array(FIRST_ROOM);
  attributes: Uint32Array = new Uint32Array(FIRST_ROOM);
  sourceInfo: Uint8Array = new Uint8Array(FIRST_ROOM);
  place: Float64Array = new Float64Array(FIRST_ROOM);
  size: Uint16Array = new Uint16Array(FIRST_ROOM);
  #nameEnd: Uint32Array = new Uint32Array(FIRST_ROOM);
  #names: Uint16Array = new Uint16Array(FIRST_ROOM);

  /** Adds the version 2 or 3 record at `at`, which `recordLength` has passed. */
  addBytes(view: DataView, at: number, place: number): void {
    const shift = widening(view.getUint16(at + 4, true));
    const parent = at + 16 + shift / 2;
    const body = at + 24 + shift;
    const units = view.getUint16(body + 32, true) / 2;
    const start = this.#add({
      usn: usnAt(view, at),
      entry: view.getUint32(at + 8, true),
      sequence: view.getUint16(at + 14, true),
      parent: view.getUint32(parent, true),
      parentSequence: view.getUint16(parent + 6, true),
      time: view.getBigUint64(body + 8, true),
      reasons: view.getUint32(body + 16, true),
      attributes: view.getUint32(body + 28, true),
      sourceInfo: view.getUint8(body + 20),
      place,
      size: view.getUint16(at, true),
    }, units);
    const names = this.#names;
    for (let i = 0; i < units; i++) names[start + i] = view.getUint16(body + 36 + i * 2, true);
  }

  add(record: UsnRecord, name: string): void {
    const start = this.#add(record, name.length);
    for (let i = 0; i < name.length; i++) this.#names[start + i] = name.charCodeAt(i);
  }

  record(index: number): UsnRecord {
    return {
      usn: this.usn[index],
      entry: this.entry[index],
      sequence: this.sequence[index],
      parent: this.parent[index],
      parentSequence: this.parentSequence[index],
      time: this.time[index],
      reasons: this.reasons[index],
      attributes: this.attributes[index],
      sourceInfo: this.sourceInfo[index],
      place: this.place[index],
      size: this.size[index],
    };
  }

  name(index: number): string {
    const start = this.#nameStart(index);
    return utf16(new Uint8Array(this.#names.buffer, start * 2, (this.#nameEnd[index] - start) * 2));
  }

  /** The indexes of the records with one of these names, in any case. */
  named(names: string[]): number[] {
    const wanted = new Set(names.map((name) => name.toLowerCase()));
    // Most records are told apart by length alone. An escape, `<U+D800>`, stands for one unit.
    const lengths = new Set(names.map((name) => name.replace(/<U\+\w{4}>/gi, "?").length));
    const found: number[] = [];
    for (let index = 0; index < this.length; index++) {
      const fits = lengths.has(this.#nameEnd[index] - this.#nameStart(index));
      if (fits && wanted.has(this.name(index).toLowerCase())) found.push(index);
    }
    return found;
  }

  /** Of a record's folder and name, blind to case: letters beyond ASCII all hash alike. */
  linkHash(index: number): number {
    let hash = this.parent[index];
    for (let at = this.#nameStart(index); at < this.#nameEnd[index]; at++) {
      hash = Math.imul(hash, 31) + (this.#names[at] < 0x80 ? this.#names[at] | 0x20 : 0) | 0;
    }
    return hash >>> 1;
  }

  /** Whether two records have one folder and one name, in any case. */
  isSameLink(a: number, b: number): boolean {
    const [start, shift] = [this.#nameStart(a), this.#nameStart(b) - this.#nameStart(a)];
    const end = this.#nameEnd[a];
    if (this.parent[a] !== this.parent[b] || end + shift !== this.#nameEnd[b]) return false;
    let at = start;
    while (at < end && this.#names[at] === this.#names[at + shift]) at++;
    return at === end || this.name(a).toLowerCase() === this.name(b).toLowerCase();
  }

  /** The index of the record with this USN, or -1. */
  find(usn: number): number {
    const index = bisect(this.length, (at) => this.usn[at] < usn);
    return index < this.length && this.usn[index] === usn ? index : -1;
  }

  /** Whether a USN lies between the first record and the last. */
  spans(usn: number): boolean {
    return this.length > 0 && usn >= this.usn[0] && usn <= this.usn[this.length - 1];
  }

  get span(): Span {
    const at = (index: number): string | null =>
      this.length > 0 ? formatOptionalTime(this.time[index]) : null;
    return { first: at(0), last: at(this.length - 1) };
  }

  #nameStart(index: number): number {
    return index > 0 ? this.#nameEnd[index - 1] : 0;
  }

  /** Returns where the record's name goes. */
  #add(record: UsnRecord, nameUnits: number): number {
    const index = this.length++;
    if (index === this.usn.length) this.reserve(index * 2);
    this.usn[index] = record.usn;
    this.entry[index] = record.entry;
    this.sequence[index] = record.sequence;
    this.parent[index] = record.parent;
    this.parentSequence[index] = record.parentSequence;
    this.time[index] = record.time;
    this.reasons[index] = record.reasons;
    this.attributes[index] = record.attributes;
    this.sourceInfo[index] = record.sourceInfo ?? 0;
    this.place[index] = record.place;
    this.size[index] = record.size;
    const start = this.#nameStart(index);
    this.#nameEnd[index] = start + nameUnits;
    const end = start + nameUnits;
    if (end > this.#names.length) this.#names = grown(this.#names, end * 2);
    return start;
  }

  /** Makes room for this many records. Memory that is never written costs nothing. */
  reserve(records: number): void {
    if (records <= this.usn.length) return;
    this.usn = grown(this.usn, records);
    this.entry = grown(this.entry, records);
    this.sequence = grown(this.sequence, records);
    this.parent = grown(this.parent, records);
    this.parentSequence = grown(this.parentSequence, records);
    this.time = grown(this.time, records);
    this.reasons = grown(this.reasons, records);
    this.attributes = grown(this.attributes, records);
    this.sourceInfo = grown(this.sourceInfo, records);
    this.place = grown(this.place, records);
    this.size = grown(this.size, records);
    this.#nameEnd = grown(this.#nameEnd, records);
    this.#names = grown(this.#names, Math.max(this.#names.length, records * 16));
  }
}

function grown<T extends { length: number; set(values: T): void }>(column: T, length: number): T {
  const larger = new (column.constructor as new (length: number) => T)(length);
  larger.set(column);
  return larger;
}
