// [MS-CFB]: https://learn.microsoft.com/openspecs/windows_protocols/ms-cfb
// The cfb package follows a sector chain that loops until memory runs out, which nothing can catch.
import { Buffer } from "node:buffer";
import { EvidenceError } from "../evidence/byte_source.ts";
import { hasMagic, Struct } from "./bytes.ts";
import type { Damage } from "./damage.ts";
import { utf16z } from "./text.ts";

const HEADER = 512;
const MINI_SECTOR = 64;
const MINI_CUTOFF = 4096;
const DIRECTORY_ENTRY = 128;
const STORAGE = 1;
const STREAM = 2;
const NO_STREAM = 0xffffffff;

/** A folder in a compound file. */
export interface Storage {
  streams: Map<string, Uint8Array>;
  storages: Map<string, Storage>;
}

export function parseCompound(bytes: Uint8Array, damage: Damage): Storage {
  if (!hasMagic(bytes, "\xd0\xcf\x11\xe0")) throw new EvidenceError("it is not a compound file");
  const file = new Struct(bytes, "compound file");
  const size = file.u16(30) === 12 ? 4096 : 512;
  const chain = chainsIn(bytes.subarray(size), size, fatOf(file, size));
  const directory = new Struct(chain(file.u32(48)), "directory");
  const miniChain = chainsIn(chain(directory.u32(116)), MINI_SECTOR, chain(file.u32(60)));

  const root: Storage = { streams: new Map(), storages: new Map() };
  const pending: [number, Storage][] = [[directory.u32(76), root]];
  const seen = new Set<number>();
  for (const [id, parent] of pending) {
    if (id === NO_STREAM) continue;
    if (seen.has(id) || (id + 1) * DIRECTORY_ENTRY > directory.length) {
      damage.add("its directory is damaged");
      continue;
    }
    seen.add(id);
    const entry = directory.struct(id * DIRECTORY_ENTRY, DIRECTORY_ENTRY, "directory entry");
    const name = utf16z(entry.slice(0, 64));
    pending.push([entry.u32(68), parent], [entry.u32(72), parent]);
    if (entry.u8(66) === STORAGE) {
      const storage: Storage = { streams: new Map(), storages: new Map() };
      parent.storages.set(name, storage);
      pending.push([entry.u32(76), storage]);
    } else if (entry.u8(66) === STREAM) {
      const length = entry.u32(120);
      const follow = length < MINI_CUTOFF ? miniChain : chain;
      const stream = length === 0 ? new Uint8Array() : follow(entry.u32(116));
      if (stream.length < length) damage.add("a stream is cut short", name);
      parent.streams.set(name, stream.subarray(0, length));
    } else damage.add("its directory is damaged");
  }
  return root;
}

/** The header lists the first sectors of the allocation table, and a chain of lists the rest. */
function fatOf(file: Struct, size: number): Uint8Array {
  const sector = (id: number): Uint8Array => file.bytes.subarray((id + 1) * size, (id + 2) * size);
  const count = Math.min(file.u32(44), file.length / size);
  const sectors: Uint8Array[] = [];
  let list = file.struct(76, HEADER - 76, "list of sectors");
  for (let next = file.u32(68);;) {
    for (let at = 0; at < list.length && sectors.length < count; at += 4) {
      sectors.push(sector(list.u32(at)));
    }
    if (sectors.length >= count || sector(next).length < size) return Buffer.concat(sectors);
    list = file.struct((next + 1) * size, size - 4, "list of sectors");
    next = file.u32((next + 2) * size - 4);
  }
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
