// The value types of binary XML ([MS-EVEN6] 2.2.12), rendered as Event Viewer renders them.
import type { Buffer } from "node:buffer";
import { Struct } from "../bytes.ts";
import { utf16 } from "../text.ts";
import { formatTime } from "../time.ts";

export const STRING = 0x01;
export const UINT16 = 0x06;
export const FILETIME = 0x11;
export const BINARY_XML = 0x21;
const ANSI = 0x02;
const SID = 0x13;
const ARRAY = 0x80;

type Render = (bytes: Buffer, at: number) => string | number | bigint | boolean;

const hex32: Render = (bytes, at) => `0x${bytes.readUInt32LE(at).toString(16)}`;
const hex64: Render = (bytes, at) => `0x${bytes.readBigUInt64LE(at).toString(16)}`;

/** The types of fixed width. */
const FIXED: Record<number, [width: number, render: Render]> = {
  0x03: [1, (bytes, at) => bytes.readInt8(at)],
  0x04: [1, (bytes, at) => bytes[at]],
  0x05: [2, (bytes, at) => bytes.readInt16LE(at)],
  [UINT16]: [2, (bytes, at) => bytes.readUInt16LE(at)],
  0x07: [4, (bytes, at) => bytes.readInt32LE(at)],
  0x08: [4, (bytes, at) => bytes.readUInt32LE(at)],
  0x09: [8, (bytes, at) => bytes.readBigInt64LE(at)],
  0x0a: [8, (bytes, at) => bytes.readBigUInt64LE(at)],
  0x0b: [4, (bytes, at) => Number(bytes.readFloatLE(at).toPrecision(7))],
  0x0c: [8, (bytes, at) => bytes.readDoubleLE(at)],
  0x0d: [4, (bytes, at) => [false, true][bytes.readInt32LE(at)] ?? bytes.readInt32LE(at)],
  0x0f: [16, (bytes, at) => `{${new Struct(bytes, "GUID").guid(at)}}`],
  0x10: [8, hex64],
  [FILETIME]: [8, (bytes, at) => formatTime(bytes.readBigUInt64LE(at))],
  0x12: [16, systemTime],
  0x14: [4, hex32],
  0x15: [8, hex64],
};

/**
 * One value as text, with the items of an array on lines of their own. A value that does not fit
 * its type is given in hex, as binary data is, so nothing is lost and nothing throws.
 */
export function renderValue(bytes: Buffer, type: number, start: number, end: number): string {
  if (type === STRING) return text(bytes, start, end);
  if (type === 0 || start === end) return "";
  const item = type & ~ARRAY;
  if (item === STRING) return text(bytes, start, end).replaceAll("\0", "\n");
  if (item === ANSI) {
    const decoded = new TextDecoder("windows-1252").decode(bytes.subarray(start, end));
    return decoded.split("\0").filter(Boolean).join("\n");
  }
  // A pointer-sized value is as wide as the program that logged it.
  const [width, render] = FIXED[item === 0x10 && (end - start) % 8 ? 0x14 : item] ?? [];
  if (width === end - start) return String(render(bytes, start));
  const items: unknown[] = [];
  let at = start;
  while (at < end) {
    const size = item === SID ? 8 + 4 * bytes[at + 1] : width;
    if (!(at + size <= end)) return bytes.toString("hex", start, end).toUpperCase();
    items.push(item === SID ? sid(bytes, at) : render(bytes, at));
    at += size;
  }
  return items.join("\n");
}

/** UTF-16 text without the NULs that end it. */
export function text(bytes: Buffer, start: number, end: number): string {
  end -= (end - start) % 2;
  while (end > start && (bytes[end - 1] | bytes[end - 2]) === 0) end -= 2;
  const plain = bytes.toString("utf16le", start, end);
  return plain.isWellFormed() && !plain.includes("<U+") ? plain : utf16(bytes.subarray(start, end));
}

function sid(bytes: Buffer, at: number): string {
  let spelled = `S-${bytes[at]}-${bytes.readUIntBE(at + 2, 6)}`;
  for (let i = 0; i < bytes[at + 1]; i++) spelled += `-${bytes.readUInt32LE(at + 8 + 4 * i)}`;
  return spelled;
}

function systemTime(bytes: Buffer, at: number): string {
  const part = (index: number, digits = 2): string =>
    String(bytes.readUInt16LE(at + 2 * index)).padStart(digits, "0");
  return `${part(0, 4)}-${part(1)}-${part(3)}T${part(4)}:${part(5)}:${part(6)}.${part(7, 3)}0000Z`;
}
