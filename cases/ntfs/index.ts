// A folder's `$I30`: a B-tree of `$FILE_NAME` values.
import { Buffer } from "node:buffer";
import { type File, FILE_NAME, type Geometry, type Name, namesOf } from "./file.ts";
import { Layout, protect, roundUp } from "./layout.ts";
import { duplicatedInformation, fileName, roomIn } from "./record.ts";

export const INDEX_BLOCK = 4096;
/** Leaves room for one more entry of any length, so that no block is left empty. */
const BLOCK_FILL = 3200;
const HAS_CHILD = 1;
const LAST = 2;

export function indexEntry(file: File, name: Name, geometry: Geometry): Buffer {
  const key = fileName(file, name).put(8, duplicatedInformation(file, geometry)).bytes;
  const length = entryLength(name);
  return new Layout(length).reference(0, file).u16(8, length).u16(0xa, key.length)
    .put(0x10, key).bytes;
}

export function entryLength([text]: Name): number {
  return roundUp(0x52 + 2 * text.length, 8);
}

/** Whether the entries fit in the folder's own record, beside an empty root. */
export function fitsInRoot(folder: File, geometry: Geometry): boolean {
  return folder.index!.length <= roomIn(folder, geometry);
}

/** The value of `$INDEX_ROOT`: the entries themselves, or the VCN of the block that is on top. */
export function indexRoot(content: Buffer[] | number, geometry: Geometry): Buffer {
  const large = typeof content === "number";
  const entries = Buffer.concat(large ? [lastEntry(content)] : [...content, lastEntry()]);
  return new Layout(0x20 + entries.length).u32(0, FILE_NAME).u32(4, 1).u32(8, INDEX_BLOCK)
    .u8(0xc, vcnsPerBlock(geometry)).u32(0x10, 0x10).u32(0x14, 0x10 + entries.length)
    .u32(0x18, 0x10 + entries.length).u8(0x1c, large ? 1 : 0).put(0x20, entries).bytes;
}

export function sortedEntries(folder: File, geometry: Geometry): Buffer[] {
  return [...folder.index!.files.values()]
    .flatMap((file) => namesOf(file).map((name) => ({ file, name, key: name[0].toUpperCase() })))
    .sort((a, b) => a.key < b.key ? -1 : 1)
    .map(({ file, name }) => indexEntry(file, name, geometry));
}

/** Packs entries into INDX blocks from the leaves up. `top` is the VCN of the last one. */
export function indexBlocks(
  sorted: Buffer[],
  geometry: Geometry,
): { blocks: Buffer[]; top: number } {
  const blocks: Buffer[] = [];
  const add = (entries: Buffer[], child: number | undefined): number => {
    const vcn = blocks.length * vcnsPerBlock(geometry);
    blocks.push(
      indexBlock(vcn, Buffer.concat([...entries, lastEntry(child)]), child !== undefined),
    );
    return vcn;
  };
  let level: { entry: Buffer; child?: number }[] = sorted.map((entry) => ({ entry }));
  let top: number | undefined;
  do {
    const promoted: typeof level = [];
    let entries: Buffer[] = [];
    let used = 0;
    for (const [i, { entry, child }] of level.entries()) {
      used += entry.length + 8;
      if (used > BLOCK_FILL && i < level.length - 1) {
        promoted.push({ entry, child: add(entries, child) });
        [entries, used] = [[], 0];
      } else entries.push(withChild(entry, child));
    }
    top = add(entries, top);
    level = promoted;
  } while (level.length > 0);
  return { blocks, top };
}

function indexBlock(vcn: number, entries: Buffer, hasChildren: boolean): Buffer {
  const block = new Layout(INDEX_BLOCK).ascii(0, "INDX").u16(4, 0x28).u16(6, 9).u64(0x10, vcn)
    .u32(0x18, 0x28).u32(0x1c, 0x28 + entries.length).u32(0x20, INDEX_BLOCK - 0x18)
    .u8(0x24, hasChildren ? 1 : 0).put(0x40, entries);
  return protect(block.bytes, 1);
}

function lastEntry(child?: number): Buffer {
  return withChild(new Layout(0x10).u16(8, 0x10).u16(0xc, LAST).bytes, child);
}

function withChild(entry: Buffer, child: number | undefined): Buffer {
  if (child === undefined) return entry;
  return new Layout(entry.length + 8).put(0, entry).u16(8, entry.length + 8)
    .u16(0xc, entry[0xc] | HAS_CHILD).u64(entry.length, child).bytes;
}

/** A block that is smaller than a cluster is addressed in units of 512 bytes. */
function vcnsPerBlock({ clusterSize }: Geometry): number {
  return INDEX_BLOCK / (clusterSize > INDEX_BLOCK ? 512 : clusterSize);
}
