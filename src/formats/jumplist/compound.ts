// [MS-CFB]: https://learn.microsoft.com/openspecs/windows_protocols/ms-cfb
// The cfb package follows a sector chain that loops until memory runs out, which nothing can catch.
import { Buffer } from "node:buffer";
import { EvidenceError } from "../../evidence/byte_source.ts";
import { hasMagic, Struct } from "../bytes.ts";
import type { Damage } from "../damage.ts";
import { utf16z } from "../text.ts";

const HEADER_FAT_SECTORS = 109;
const MINI_SECTOR = 64;
const MINI_CUTOFF = 4096;
const DIRECTORY_ENTRY = 128;
const STREAM = 2;

/** The streams of a compound file that has no folders, by name. */
export function streamsOf(bytes: Uint8Array, damage: Damage): Map<string, Uint8Array> {
  if (!hasMagic(bytes, "\xd0\xcf\x11\xe0")) throw new EvidenceError("it is not a compound file");
  const file = new Struct(bytes, "compound file");
  const size = file.u16(30) === 12 ? 4096 : 512;
  if (file.u32(44) > HEADER_FAT_SECTORS) throw new EvidenceError("it is too large for a jump list");
  const fat = Buffer.concat(Array.from(
    { length: file.u32(44) },
    (_, i) => bytes.subarray((file.u32(76 + 4 * i) + 1) * size).subarray(0, size),
  ));
  const chain = chainsIn(bytes.subarray(size), size, fat);
  const directory = new Struct(chain(file.u32(48)), "directory");
  const miniChain = chainsIn(chain(directory.u32(116)), MINI_SECTOR, chain(file.u32(60)));

  const streams = new Map<string, Uint8Array>();
  if (directory.length % size !== 0) damage.add("its directory is cut short");
  for (let at = 0; at + DIRECTORY_ENTRY <= directory.length; at += DIRECTORY_ENTRY) {
    if (directory.u8(at + 66) !== STREAM) continue;
    const name = utf16z(directory.slice(at, 64));
    const length = directory.u32(at + 120);
    const follow = length < MINI_CUTOFF ? miniChain : chain;
    const stream = length === 0 ? new Uint8Array() : follow(directory.u32(at + 116));
    if (stream.length < length) damage.add("a stream is cut short", name);
    streams.set(name, stream.subarray(0, length));
  }
  return streams;
}

/** Follows chains of sectors. A sector is given once, so chains that loop or merge end there. */
function chainsIn(
  area: Uint8Array,
  size: number,
  table: Uint8Array,
): (start: number) => Uint8Array {
  const next = new Struct(table, "allocation table");
  const given = new Set<number>();
  return (start) => {
    const sectors: Uint8Array[] = [];
    for (let at = start; 4 * at + 4 <= next.length && !given.has(at); at = next.u32(4 * at)) {
      given.add(at);
      sectors.push(area.subarray(at * size, (at + 1) * size));
    }
    return Buffer.concat(sectors);
  };
}
