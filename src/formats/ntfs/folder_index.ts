import { EvidenceError, read } from "../../evidence/byte_source.ts";
import { attempt } from "../attempt.ts";
import { hasMagic, Struct } from "../bytes.ts";
import type { Damage } from "../damage.ts";
import { applyFixups } from "./fixup.ts";
import {
  BITMAP,
  extentsOf,
  type FileName,
  type FileRecord,
  holdsFileName,
  INDEX_ALLOCATION,
  INDEX_ROOT,
  parseFileName,
  parseReference,
  type Reference,
} from "./record.ts";
import { parseRuns, type Place, placeOf } from "./runs.ts";
import { type Clusters, openAttribute, validLength } from "./stream.ts";

const I30 = "$I30";
const ENTRY_HEADER = 0x10;
const LAST_ENTRY = 2;

/** A folder's own copy of a file's name, times and size. */
export interface IndexEntry extends FileName {
  /** Null where a later entry has overwritten it. */
  file: Reference | null;
  /** A leftover, from before the file was deleted or the index rearranged. */
  slack: boolean;
  place: Place;
}

/** Whether some of a folder's index lies outside `$MFT`. */
export function hasIndexBlocks(folder: FileRecord): boolean {
  return extentsOf(folder, INDEX_ALLOCATION, I30).length > 0;
}

/** The entries of a folder's `$I30`: those of its root and, given the clusters, of its blocks. */
export function readIndex(
  folder: FileRecord,
  clusters: Clusters | undefined,
  damage: Damage,
): IndexEntry[] {
  const entries: IndexEntry[] = [];
  const failed = (cause: string): void => damage.add(cause, `entry ${folder.entry}`);
  const root = extentsOf(folder, INDEX_ROOT, I30)[0]?.value;
  if (root) {
    attempt(() => {
      for (const entry of nodeEntries(root, 0x10, folder, true)) entries.push(entry);
    }, failed);
  }
  if (clusters && hasIndexBlocks(folder)) {
    attempt(() => readBlocks(folder, clusters, entries, failed), failed);
  }
  return entries;
}

function readBlocks(
  folder: FileRecord,
  clusters: Clusters,
  entries: IndexEntry[],
  failed: (cause: string) => void,
): void {
  const { clusterSize, indexSize } = clusters.boot;
  const extents = extentsOf(folder, INDEX_ALLOCATION, I30);
  const blocks = openAttribute(extents, clusters);
  const runs = parseRuns(extents, clusterSize);
  if (runs.some(({ offset }) => offset === null)) return failed("the folder's index has a hole");
  const count = Math.floor(Math.min(validLength(extents[0]), clusters.bytes.size) / indexSize);
  const bits = extentsOf(folder, BITMAP, I30);
  const bitmap = bits[0] ? read(openAttribute(bits, clusters), 0, Math.ceil(count / 8)) : [];
  for (let block = 0; block < count; block++) {
    const inUse = folder.inUse && (bitmap[block >> 3] >> (block & 7) & 1) === 1;
    const bytes = read(blocks, block * indexSize, indexSize);
    if (!hasMagic(bytes, "INDX") || !applyFixups(bytes)) {
      if (inUse) failed("an index block is damaged");
      continue;
    }
    const node = new Struct(bytes, "index block", block * indexSize);
    attempt(() => {
      for (const entry of nodeEntries(node, 0x18, folder, inUse)) {
        entries.push({ ...entry, place: placeOf(runs, entry.place.offset, entry.place.length)! });
      }
    }, failed);
  }
}

/** `header` is where the node's index header starts. All of a node that is not in use is slack. */
function* nodeEntries(
  node: Struct,
  header: number,
  folder: FileRecord,
  inUse: boolean,
): Generator<IndexEntry> {
  const entryAt = (at: number, slack: boolean): IndexEntry => {
    const size = 0x42 + node.u8(at + ENTRY_HEADER + 0x40) * 2;
    return {
      ...parseFileName(node.struct(at + ENTRY_HEADER, size, "index entry")),
      file: node.u16(at + 0x0a) === size ? parseReference(node, at) : null,
      slack,
      place: { within: "mft", offset: node.base + at, length: ENTRY_HEADER + size },
    };
  };

  let at = header + node.u32(header);
  while (inUse && !(node.u16(at + 0x0c) & LAST_ENTRY)) {
    if (node.u16(at + 8) < ENTRY_HEADER) throw new EvidenceError("an index entry has no length");
    yield entryAt(at, false);
    at += node.u16(at + 8);
  }
  // A leftover is known by its reference to this folder, and by a name that fits.
  for (; at + ENTRY_HEADER + 0x42 < node.length; at += 8) {
    const key = at + ENTRY_HEADER;
    const fits = parseReference(node, key).entry === folder.entry && node.u16(key + 6) !== 0 &&
      node.u8(key + 0x40) > 0 && node.u8(key + 0x41) <= 3 &&
      holdsFileName(node.struct(key, node.length - key, "index entry")) &&
      node.u16(key + 0x42) !== 0 && node.u64(key + 8) >> 32n !== 0n;
    if (fits) yield entryAt(at, true);
  }
}
