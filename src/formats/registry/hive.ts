import { EvidenceError } from "../../evidence/byte_source.ts";
import { salvage } from "../salvage.ts";
import { bufferOf, hasMagic, Struct, viewOf } from "../bytes.ts";
import type { Damage } from "../damage.ts";
import { utf16 } from "../text.ts";
import { formatOptionalTime } from "../time.ts";
import { type BaseBlock, BINS, parseBaseBlock } from "./base_block.ts";
import type { Value } from "./value.ts";

const KEY_COMP_NAME = 0x20;
const VALUE_COMP_NAME = 0x01;
const INLINE_DATA = 0x80000000;
const SEGMENT_SIZE = 16344;
const BIN_HEADER = 32;

interface Hive extends BaseBlock {
  file: Struct;
  damage: Damage;
  /** Bytes of cells still to be read. Cells that many keys share would otherwise take forever. */
  budget: number;
}

/** The root of a hive. Keys are read on demand, and what cannot be read is counted in `damage`. */
export function openHive(bytes: Uint8Array, damage: Damage): Key {
  const file = new Struct(bytes, "hive");
  // No cell of a sound hive is read more than twice.
  const hive = { ...parseBaseBlock(bytes), file, damage, budget: 2 * file.length };
  return new Key(hive, hive.rootCell);
}

export class Key {
  readonly name: string;
  /** From the hive's root, whose own path is empty. */
  readonly path: string;
  /** The key node, up to the end of its name. */
  readonly node: Struct;
  readonly #hive: Hive;
  #subkeys?: Key[];
  #values?: Value[];

  constructor(hive: Hive, offset: number, parent?: Key) {
    const node = cell(hive, offset, "nk");
    this.#hive = hive;
    this.node = node.struct(0, 76 + node.u16(72), "key node");
    this.name = nameOf(node.slice(76, node.u16(72)), node.u16(2) & KEY_COMP_NAME);
    this.path = !parent ? "" : parent.path ? `${parent.path}\\${this.name}` : this.name;
  }

  get written(): string | null {
    return formatOptionalTime(this.node.u64(4));
  }

  get subkeys(): Key[] {
    return this.#subkeys ??= this.node.u32(20) === 0 ? [] : this.#readSubkeys();
  }

  get values(): Value[] {
    return this.#values ??= this.node.u32(36) === 0 ? [] : this.#readValues();
  }

  /** The key at a path below this one, in any case. */
  key(path: string): Key | undefined {
    const names = path.split("\\").filter(Boolean);
    return names.reduce<Key | undefined>((key, name) => key && named(key.subkeys, name), this);
  }

  value(name: string): Value | undefined {
    return named(this.values, name);
  }

  #readSubkeys(): Key[] {
    const offsets = new Set<number>();
    const addLeaf = (list: Struct): void => {
      const step = hasMagic(list.bytes, "li") ? 4 : 8;
      for (let i = 0; i < list.u16(2); i++) offsets.add(list.u32(4 + step * i));
    };
    const cause = "a list of subkeys is damaged";
    this.#salvage(cause, () => {
      const list = cell(this.#hive, this.node.u32(28), "");
      if (!hasMagic(list.bytes, "ri")) return addLeaf(cell(this.#hive, this.node.u32(28), "l"));
      for (const leaf of new Set(offsetsIn(list, 4, list.u16(2)))) {
        this.#salvage(cause, () => addLeaf(cell(this.#hive, leaf, "l")));
      }
    });
    if (offsets.size < this.node.u32(20)) this.#hive.damage.add("subkeys are missing", this.path);
    return [...offsets].flatMap((offset) =>
      this.#salvage("a subkey is damaged", () => new Key(this.#hive, offset, this)) ?? []
    );
  }

  #readValues(): Value[] {
    const offsets = this.#salvage(
      "a list of values is damaged",
      () => offsetsIn(cell(this.#hive, this.node.u32(40), ""), 0, this.node.u32(36)),
    );
    return [...new Set(offsets)].flatMap((offset) =>
      this.#salvage("a value is damaged", () => readValue(this.#hive, offset)) ?? []
    );
  }

  #salvage<T>(cause: string, read: () => T): T | undefined {
    return salvage(this.#hive.damage, cause, read, this.path || "the root key");
  }
}

/** Counts the keys by walking every cell, which also finds damage away from the keys we read. */
export function countKeys(bytes: Uint8Array, damage: Damage): number {
  const view = viewOf(bytes);
  const claimed = BINS + parseBaseBlock(bytes).binsSize;
  const end = Math.min(claimed, bytes.length);
  if (end < claimed) damage.add(`it has ${end} of its ${claimed} bytes`);
  let keys = 0;
  for (let bin = BINS; bin + BIN_HEADER <= end;) {
    const size = view.getUint32(bin + 8, true);
    const valid = hasMagic(bytes, "hbin", bin) && size > 0 && size % BINS === 0;
    const next = valid ? Math.min(end, bin + size) : bin + BINS;
    let at = bin + BIN_HEADER;
    while (valid && at + 8 <= next) {
      const length = view.getInt32(at, true);
      if (length === 0 || length % 8 !== 0) break;
      if (length <= -80 && hasMagic(bytes, "nk", at + 4)) keys++;
      at += Math.abs(length);
    }
    if (at !== next) damage.add("a hive bin is damaged", `offset ${bin}`);
    bin = next;
  }
  return keys;
}

function readValue(hive: Hive, offset: number): Value {
  const node = cell(hive, offset, "vk");
  return {
    name: nameOf(node.slice(20, node.u16(2)), node.u16(16) & VALUE_COMP_NAME),
    type: node.u32(12),
    node: node.struct(0, 20 + node.u16(2), "key value"),
    pieces: dataPieces(hive, node),
  };
}

function dataPieces(hive: Hive, node: Struct): Struct[] {
  const size = node.u32(4);
  if (size === 0) return [];
  if (size >= INLINE_DATA) return [node.struct(8, Math.min(4, size - INLINE_DATA), "data")];
  const data = cell(hive, node.u32(8), "");
  if (size <= data.length) return [data.struct(0, size, "data")];
  const big = cell(hive, node.u32(8), "db");
  if (size > hive.file.length) throw new EvidenceError("a value is larger than its hive");
  return offsetsIn(cell(hive, big.u32(4), ""), 0, Math.ceil(size / SEGMENT_SIZE)).map((at, i) =>
    cell(hive, at, "").struct(0, Math.min(SEGMENT_SIZE, size - i * SEGMENT_SIZE), "data")
  );
}

function cell(hive: Hive, offset: number, signature: string): Struct {
  const { file } = hive;
  const found = file.struct(BINS + offset + 4, Math.abs(file.i32(BINS + offset)) - 4, "cell");
  if (!hasMagic(found.bytes, signature)) {
    throw new EvidenceError(`the cell at offset ${found.base} lacks its signature "${signature}"`);
  }
  if (found.length > hive.budget) throw new EvidenceError("its keys share their cells");
  hive.budget -= found.length;
  return found;
}

function offsetsIn(list: Struct, start: number, count: number): number[] {
  const offsets = list.struct(start, 4 * count, "list");
  return Array.from({ length: count }, (_, i) => offsets.u32(4 * i));
}

function nameOf(bytes: Uint8Array, compressed: number): string {
  return compressed ? bufferOf(bytes).toString("latin1") : utf16(bytes);
}

function named<T extends { name: string }>(items: T[], name: string): T | undefined {
  const wanted = name.toLowerCase();
  return items.find((item) => item.name.toLowerCase() === wanted);
}
