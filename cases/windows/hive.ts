import { Buffer } from "node:buffer";
import { Struct } from "../../src/formats/bytes.ts";
import { BINS, checksum } from "../../src/formats/registry/base_block.ts";
import { roundUp } from "../ntfs/layout.ts";
import { bytesOf, type Field, filetime, struct, u16, wide } from "./fields.ts";

const NONE = 0xffffffff;
const SEGMENT = 16344;
/** When a key with no time of its own was written. */
const INSTALLED = "2019-12-07T09:00:00Z";

/** A string is REG_SZ, a number REG_DWORD, a bigint REG_QWORD, and bytes REG_BINARY. */
export type Data = Field | { type: number; bytes: Uint8Array };

export interface KeySpec {
  path: string;
  time?: string;
  values?: Record<string, Data>;
}

interface Node extends Omit<KeySpec, "path"> {
  name: string;
  children: Map<string, Node>;
}

/** A clean hive that holds these keys. Two at one path are merged, and the later time stands. */
export function writeHive(fileName: string, keys: KeySpec[]): Uint8Array {
  const cells: Buffer[] = [];
  let end = 32;
  const add = (content: Uint8Array): number => {
    const size = roundUp(4 + content.length, 8);
    cells.push(struct(size, { 0: -size, 4: content }));
    return (end += size) - size;
  };

  // One empty security descriptor serves every key, in a ring of its own.
  const security = add(bytesOf("sk\0\0", end, end, 1, 20, struct(20, { 0: 0x80000001 })));

  function addValue([name, data]: [string, Data]): number {
    const { type, bytes } = typed(data);
    const stored = bytes.length <= 4
      ? bytesOf(bytes.length + 0x80000000, struct(4, { 0: bytes }))
      : bytesOf(bytes.length, bytes.length > SEGMENT ? addBigData(bytes) : add(bytes));
    const [text, compressed] = nameOf(name);
    return add(bytesOf("vk", u16(text.length), stored, type, compressed ? 1 : 0, text));
  }

  function addBigData(bytes: Uint8Array): number {
    // Some readers want the record before its segments, as Windows has it.
    const offset = add(Buffer.alloc(8));
    const cell = cells.at(-1)!;
    const segments = Array.from(
      { length: Math.ceil(bytes.length / SEGMENT) },
      (_, i) => add(struct(SEGMENT, { 0: bytes.subarray(i * SEGMENT, (i + 1) * SEGMENT) })),
    );
    cell.set(bytesOf("db", u16(segments.length), add(bytesOf(...segments))), 4);
    return offset;
  }

  function addKey(key: Node, parent?: number): number {
    const [name, compressed] = nameOf(key.name);
    const offset = add(Buffer.alloc(76 + name.length));
    const cell = cells.at(-1)!;
    const values = Object.entries(key.values ?? {}).map(addValue);
    const children = [...key.children].sort(([a], [b]) => a < b ? -1 : 1).flatMap((
      [upper, child],
    ) => [
      addKey(child, offset),
      [...upper].reduce((sum, c) => (sum * 37 + c.charCodeAt(0)) >>> 0, 0),
    ]);
    const count = key.children.size;
    cell.set(
      struct(76 + name.length, {
        0: bytesOf("nk", u16((compressed ? 0x20 : 0) | (parent === undefined ? 0x0c : 0))),
        4: filetime(key.time ?? INSTALLED),
        16: bytesOf(parent ?? NONE, count, 0),
        28: bytesOf(count ? add(bytesOf("lh", u16(count), ...children)) : NONE, NONE),
        36: bytesOf(values.length, values.length ? add(bytesOf(...values)) : NONE, security, NONE),
        72: bytesOf(name.length, name),
      }),
      4,
    );
    return offset;
  }

  const root = addKey(treeOf(keys));
  const size = roundUp(end + 8, BINS);
  const hive = struct(BINS + size, {
    0: bytesOf(
      "regf",
      1,
      1,
      filetime(INSTALLED),
      1,
      5,
      0,
      1,
      root,
      size,
      1,
      wide(fileName.slice(-31)),
    ),
    [BINS]: bytesOf("hbin", 0, size),
    [BINS + 32]: Buffer.concat([...cells, bytesOf(size - end)]),
  });
  hive.writeUInt32LE(checksum(new Struct(hive, "base block")), 508);
  return hive;
}

function treeOf(keys: KeySpec[]): Node {
  const root: Node = { name: "ROOT", children: new Map() };
  for (const { path, time, values } of keys) {
    const node = path.split("\\").reduce(
      (parent, name) =>
        parent.children.getOrInsert(name.toUpperCase(), { name, children: new Map() }),
      root,
    );
    if (filetime(time) > filetime(node.time)) node.time = time;
    node.values = { ...node.values, ...values };
  }
  return root;
}

function typed(data: Data): { type: number; bytes: Uint8Array } {
  if (typeof data === "string") return { type: 1, bytes: wide(`${data}\0`) };
  if (typeof data !== "object") {
    return { type: typeof data === "number" ? 4 : 11, bytes: bytesOf(data) };
  }
  return data instanceof Uint8Array ? { type: 3, bytes: data } : data;
}

function nameOf(name: string): [bytes: Uint8Array, compressed: boolean] {
  return /\P{ASCII}/u.test(name) ? [wide(name), false] : [bytesOf(name), true];
}
