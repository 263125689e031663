// POSIX ustar and pax, with GNU's long names and large sizes.
import { type ByteSource, read, slice } from "../../evidence/byte_source.ts";
import { bufferOf } from "../bytes.ts";
import type { Damage } from "../damage.ts";

const BLOCK = 512;
const STEP = 1024 * 1024;
const MAX_EXTENSION = 64 * 1024;

/** The plain files of a tar archive. Links and devices hold nothing, and are passed over. */
export function* listTar(source: ByteSource, damage: Damage): Generator<[string, ByteSource]> {
  let extended: Record<string, string> = {};
  let offset = 0;
  while (offset < source.size) {
    const header = read(source, offset, BLOCK);
    if (header.every((byte) => byte === 0)) {
      if (isBlankFrom(source, offset)) return;
      return damage.add(
        "zeros hide the rest of the archive: unpack it with `tar xi`",
        `offset ${offset}`,
      );
    }
    const sum = header.reduce((total, byte, i) => total + (i >= 148 && i < 156 ? 32 : byte), 0);
    const size = Number(extended.size ?? numberIn(header.subarray(124, 136)));
    if (sum !== numberIn(header.subarray(148, 156)) || !Number.isSafeInteger(size) || size < 0) {
      return damage.add("a damaged header hides the rest of the archive", `offset ${offset}`);
    }
    const data = slice(source, offset + BLOCK, size);
    const type = textIn(header.subarray(156, 157));
    const prefix = header[262] === 0 ? textIn(header.subarray(345, 500)) : "";
    const name = extended.path ?? `${prefix}/${textIn(header.subarray(0, 100))}`;
    if (data.size < size) damage.add("the archive is cut short", name);
    if (type === "S" || Object.keys(extended).some((key) => key.startsWith("GNU.sparse"))) {
      damage.add("a sparse member is not read: unpack it with `tar x`", name);
    } else if (["", "0", "7"].includes(type)) yield [name, data];
    extended = type === "L" || type === "x" ? extensionIn(type, data) : {};
    offset += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
  if (damage.problems.length === 0) damage.add("the archive is cut short: it has no end mark");
}

function isBlankFrom(source: ByteSource, offset: number): boolean {
  for (let at = offset; at < source.size; at += STEP) {
    if (read(source, at, STEP).some((byte) => byte !== 0)) return false;
  }
  return true;
}

function extensionIn(type: "L" | "x", data: ByteSource): Record<string, string> {
  const text = textIn(read(data, 0, MAX_EXTENSION));
  if (type === "L") return { path: text };
  return Object.fromEntries([...text.matchAll(/^\d+ ([^=\n]+)=(.*)$/gm)].map(([, k, v]) => [k, v]));
}

function textIn(field: Uint8Array): string {
  return bufferOf(field).toString().split("\0", 1)[0];
}

/** Octal text or, with the top bit set, base 256. */
function numberIn(field: Uint8Array): number {
  if (field[0] < 0x80) return parseInt(textIn(field), 8);
  return field.subarray(1).reduce((value, byte) => value * 256 + byte, 0);
}
