import { Buffer } from "node:buffer";
import { hex, Struct } from "../bytes.ts";
import { utf16, utf16z } from "../text.ts";
import { formatOptionalTime } from "../time.ts";

const TYPES = [
  "REG_NONE",
  "REG_SZ",
  "REG_EXPAND_SZ",
  "REG_BINARY",
  "REG_DWORD",
  "REG_DWORD_BIG_ENDIAN",
  "REG_LINK",
  "REG_MULTI_SZ",
  "REG_RESOURCE_LIST",
  "REG_FULL_RESOURCE_DESCRIPTOR",
  "REG_RESOURCE_REQUIREMENTS_LIST",
  "REG_QWORD",
];

export interface Value {
  /** Empty for a key's default value. */
  name: string;
  type: number;
  /** The key value record, up to the end of its name. */
  node: Struct;
  /** Its data, where that lies in the hive. A large value is in several pieces. */
  pieces: Struct[];
}

export function typeName({ type }: Value): string {
  return TYPES[type] ?? `0x${type.toString(16)}`;
}

export function bytesOf({ pieces }: Value): Uint8Array {
  return pieces.length === 1 ? pieces[0].bytes : Buffer.concat(pieces.map(({ bytes }) => bytes));
}

/** Strings as they are, one a line; numbers in decimal; anything else in hex. */
export function textOf(value: Value): string {
  const bytes = bytesOf(value);
  const type = typeName(value);
  if (type === "REG_MULTI_SZ") return utf16(bytes).split("\0").filter(Boolean).join("\n");
  if (type.endsWith("_SZ") || type === "REG_LINK") return utf16z(bytes);
  if (type === "REG_DWORD" && bytes.length === 4) return String(new Struct(bytes, type).u32(0));
  if (type === "REG_QWORD" && bytes.length === 8) return String(new Struct(bytes, type).u64(0));
  return hex(bytes);
}

/** The FILETIME that a value's data starts with. */
export function timeOf(value: Value | undefined): string | null {
  const data = value?.pieces[0];
  return data && data.length >= 8 ? formatOptionalTime(data.u64(0)) : null;
}

/** Where a range of a value's data lies in the hive. */
export function locate({ pieces }: Value, range: Struct): Struct[] {
  let position = 0;
  return pieces.flatMap((piece) => {
    const from = Math.max(0, range.base - position);
    const to = Math.min(piece.length, range.base + range.length - position);
    position += piece.length;
    return from < to ? [piece.struct(from, to - from, range.what)] : [];
  });
}
