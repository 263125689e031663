import { Buffer } from "node:buffer";
import { parseTime } from "../../src/formats/time.ts";

/** Text and bytes are written as they are, a number as 32 bits and a bigint as 64. */
export type Field = string | Uint8Array | number | bigint;

export function bytesOf(...fields: Field[]): Buffer {
  return Buffer.concat(fields.map((field) => {
    if (typeof field === "string") return Buffer.from(field, "latin1");
    if (typeof field === "object") return field;
    const bytes = Buffer.alloc(8);
    bytes.writeBigUInt64LE(BigInt.asUintN(64, BigInt(field)));
    return bytes.subarray(0, typeof field === "number" ? 4 : 8);
  }));
}

/** A structure of `size` bytes, with fields at these offsets and zeros elsewhere. */
export function struct(size: number, fields: Record<number, Field>): Buffer {
  const bytes = Buffer.alloc(size);
  for (const [at, field] of Object.entries(fields)) bytes.set(bytesOf(field), Number(at));
  return bytes;
}

export function u16(value: number): Buffer {
  return bytesOf(value).subarray(0, 2);
}

export function wide(text: string): Buffer {
  return Buffer.from(text, "utf16le");
}

/** An ISO 8601 time as a FILETIME. No time is zero. */
export function filetime(time?: string): bigint {
  return time ? parseTime(time) : 0n;
}
