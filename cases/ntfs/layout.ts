import { Buffer } from "node:buffer";

const WIDE = new BigUint64Array(1);
const HALVES = new Uint32Array(WIDE.buffer);

/** A structure being written: zeros, and little-endian fields at fixed offsets. */
export class Layout {
  readonly bytes: Buffer;

  constructor(length: number) {
    this.bytes = Buffer.allocUnsafe(length).fill(0);
  }

  u8(at: number, value: number): this {
    this.bytes[at] = value;
    return this;
  }

  u16(at: number, value: number): this {
    return this.u8(at, value).u8(at + 1, value >>> 8);
  }

  u32(at: number, value: number): this {
    return this.u16(at, value).u16(at + 2, value >>> 16);
  }

  u64(at: number, value: number | bigint): this {
    if (typeof value === "number") return this.u32(at, value).u32(at + 4, value / 2 ** 32);
    WIDE[0] = value;
    return this.u32(at, HALVES[0]).u32(at + 4, HALVES[1]);
  }

  reference(at: number, file: { entry: number; sequence: number }): this {
    return this.u32(at, file.entry).u16(at + 6, file.sequence);
  }

  ascii(at: number, text: string): this {
    this.bytes.write(text, at, "latin1");
    return this;
  }

  utf16(at: number, text: string): this {
    for (let i = 0; i < text.length; i++) this.u16(at + 2 * i, text.charCodeAt(i));
    return this;
  }

  put(at: number, bytes: Uint8Array): this {
    this.bytes.set(bytes, at);
    return this;
  }
}

export function roundUp(value: number, step: number): number {
  return Math.ceil(value / step) * step;
}

/** Moves the last two bytes of every 512 into the update sequence array, as a write to disk does. */
export function protect(block: Buffer, updateNumber: number): Buffer {
  const array = block.readUInt16LE(4);
  block.writeUInt16LE(updateNumber, array);
  for (let sector = 1; sector * 512 <= block.length; sector++) {
    block.writeUInt16LE(block.readUInt16LE(sector * 512 - 2), array + 2 * sector);
    block.writeUInt16LE(updateNumber, sector * 512 - 2);
  }
  return block;
}
