// https://winreg-kb.readthedocs.io/en/latest/sources/system-keys/Application-compatibility-cache.html
import { EvidenceError, UnsupportedError } from "../../evidence/byte_source.ts";
import { salvage } from "../salvage.ts";
import { bufferOf, Struct } from "../bytes.ts";
import type { Damage } from "../damage.ts";
import { utf16, utf16z } from "../text.ts";
import { formatOptionalTime } from "../time.ts";
import { type Layout, layoutOf } from "./layout.ts";

const DAMAGED = "a Shimcache entry is damaged";

export interface ShimcacheEntry {
  /** Its place in the cache, from 0 for the most recent. */
  position: number;
  path: string;
  /** The file's modification time, which is not when it was cached. */
  modified: string | null;
  /** Only Windows XP records these. */
  size?: number;
  cached?: string | null;
  /** The bytes that hold it. */
  ranges: Struct[];
}

type Reader = () => Omit<ShimcacheEntry, "position">;

/** The entries of an AppCompatCache value, from Windows XP to 11. */
export function parseShimcache(bytes: Uint8Array, damage: Damage): ShimcacheEntry[] {
  const cache = new Struct(bytes, "Shimcache");
  const layout = layoutOf(bytes);
  if (!layout) {
    // A cache that was flushed is its header alone.
    if (bytes.length <= 128) return [];
    throw new UnsupportedError("the Shimcache has a layout that is not known");
  }
  const entries: ShimcacheEntry[] = [];
  salvage(damage, "the Shimcache is cut short", () => {
    let position = 0;
    for (const read of readers(cache, layout)) {
      const entry = salvage(damage, DAMAGED, read, `position ${position}`);
      if (entry) entries.push({ position, ...entry });
      position++;
    }
  });
  return entries;
}

function readers(cache: Struct, layout: Layout): Iterable<Reader> {
  if (layout === "xp") return slots(cache);
  if (layout === "vista") return table(cache, 8, 0);
  if (layout === "7") return table(cache, 128, 1);
  return layout === "8" ? chain(cache, 128, true) : chain(cache, cache.u32(0), false);
}

/** Fixed slots, and a list of those in use. */
function* slots(cache: Struct): Iterable<Reader> {
  const order = cache.struct(0, 400, "header");
  for (let i = 0; i < cache.u32(8); i++) {
    const at = 400 + 552 * order.u32(16 + 4 * i);
    yield () => {
      const slot = cache.struct(at, 552, "entry");
      return {
        path: utf16z(slot.slice(0, 528)),
        modified: formatOptionalTime(slot.u64(528)),
        size: slot.size64(536),
        cached: formatOptionalTime(slot.u64(544)),
        ranges: [slot],
      };
    };
  }
}

/** Fixed entries that point to their paths. Windows 7 adds a size and a pointer for more data. */
function* table(cache: Struct, start: number, hasData: 0 | 1): Iterable<Reader> {
  for (let i = 0; i < cache.u32(4); i++) {
    // Where a 32-bit entry has its pointer, a 64-bit one has padding.
    const pointer = cache.u32(start + 4) === 0 ? 8 : 4;
    const size = 2 * pointer + 16 + 2 * pointer * hasData;
    const entry = cache.struct(start + i * size, size, "entry");
    yield () => {
      const path = cache.struct(entry.u32(pointer), entry.u16(0), "path");
      const modified = formatOptionalTime(entry.u64(2 * pointer));
      return { path: utf16(path.bytes), modified, ranges: [entry, path] };
    };
  }
}

/** Tagged entries, one after another. The tag finds the next one after damage. */
function* chain(cache: Struct, start: number, hasPackage: boolean): Iterable<Reader> {
  const tag = bufferOf(cache.slice(start, 4));
  for (let at = start; at >= 0 && cache.bytes.subarray(at).some(Boolean);) {
    const from = at;
    at = bufferOf(cache.bytes).indexOf(tag, from + 4);
    yield () => {
      const entry = cache.struct(from, 12 + cache.u32(from + 8), "entry");
      if (!tag.equals(entry.slice(0, 4))) throw new EvidenceError("the entry has no tag");
      const end = 14 + entry.u16(12);
      const timeAt = hasPackage ? end + 2 + entry.u16(end) + 8 : end;
      const modified = formatOptionalTime(entry.u64(timeAt));
      if (timeAt + 12 + entry.u32(timeAt + 8) > entry.length) {
        throw new EvidenceError("its data overruns it");
      }
      at = from + entry.length;
      // Windows 8.1 names a Store app by its package, in the field after the empty path.
      const name = hasPackage && end === 14
        ? entry.slice(16, entry.u16(14))
        : entry.slice(14, end - 14);
      const path = utf16(name);
      return { path, modified, ranges: [entry.struct(0, timeAt + 8, "entry")] };
    };
  }
}
