import { Buffer } from "node:buffer";
import { EvidenceError } from "../evidence/byte_source.ts";

/** Little-endian fields at fixed offsets of a structure, checked against its bounds. */
export class Struct {
  readonly #view: DataView;

  /** `what` names the structure in errors, and `base` is its offset in the source. */
  constructor(readonly bytes: Uint8Array, readonly what: string, readonly base: number = 0) {
    this.#view = viewOf(bytes);
  }

  get length(): number {
    return this.bytes.length;
  }

  u8(at: number): number {
    return this.bytes[this.#need(at, 1)];
  }

  u16(at: number): number {
    return this.#view.getUint16(this.#need(at, 2), true);
  }

  u32(at: number): number {
    return this.#view.getUint32(this.#need(at, 4), true);
  }

  i32(at: number): number {
    return this.#view.getInt32(this.#need(at, 4), true);
  }

  u64(at: number): bigint {
    return this.#view.getBigUint64(this.#need(at, 8), true);
  }

  /** A 64-bit size or offset. Past 2^53 it rounds, and is past the end of any source. */
  size64(at: number): number {
    return this.u32(at) + this.u32(at + 4) * 2 ** 32;
  }

  slice(at: number, length: number): Uint8Array {
    return this.bytes.subarray(this.#need(at, length), at + length);
  }

  /** A structure nested in this one. */
  struct(at: number, length: number, what: string): Struct {
    return new Struct(this.slice(at, length), what, this.base + at);
  }

  /** A GUID in its usual lower-case spelling, without braces. */
  guid(at: number): string {
    const swapped = (from: number, length: number): string =>
      hex(this.slice(at + from, length).toReversed());
    const tail = `${hex(this.slice(at + 8, 2))}-${hex(this.slice(at + 10, 6))}`;
    return `${swapped(0, 4)}-${swapped(4, 2)}-${swapped(6, 2)}-${tail}`;
  }

  #need(at: number, length: number): number {
    if (at >= 0 && length >= 0 && at + length <= this.bytes.length) return at;
    throw new EvidenceError(
      `${this.what} at offset ${this.base} has ${this.length} bytes, ` +
        `and needs ${length} at its byte ${at}`,
    );
  }
}

/** A `DataView` of exactly these bytes, for loops too hot for a {@link Struct}. */
export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** The same memory as a `Buffer`, for its searching and decoding. */
export function bufferOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function hex(bytes: Uint8Array): string {
  return bufferOf(bytes).toString("hex");
}

/** Whether `bytes` hold `magic`, one byte a character, at `at`. */
export function hasMagic(bytes: Uint8Array, magic: string, at = 0): boolean {
  for (let i = 0; i < magic.length; i++) {
    if (bytes[at + i] !== magic.charCodeAt(i)) return false;
  }
  return true;
}
