// A Volatility symbol table (ISF) for an x86-64 kernel, from its BTF types and its System.map.
// https://docs.kernel.org/bpf/btf.html
import { Buffer } from "node:buffer";

const [INT, POINTER, ARRAY, STRUCT, UNION, ENUM, FORWARD, PROTOTYPE, FLOAT, ENUM64] = [
  1,
  2,
  3,
  4,
  5,
  6,
  7,
  13,
  16,
  19,
];
/** By kind: the bytes that follow a type once, and those that follow for each of its items. */
const ONCE = { 1: 4, 3: 12, 14: 4, 17: 4 };
const EACH = { 4: 12, 5: 12, 6: 8, 13: 8, 15: 12, 19: 12 };
/** BTF gives no types for globals. These are the ones that Volatility asks for by name alone. */
const GLOBALS = {
  init_task: "task_struct",
  init_net: "net",
  net_namespace_list: "list_head",
  init_mm: "mm_struct",
  init_pid_ns: "pid_namespace",
  socket_file_ops: "file_operations",
  sockfs_dentry_operations: "dentry_operations",
  iomem_resource: "resource",
};

function readTypes(btf) {
  const start = btf.readUInt32LE(4);
  const strings = start + btf.readUInt32LE(16);
  const nameAt = (at) => {
    const from = strings + btf.readUInt32LE(at);
    return btf.toString("latin1", from, btf.indexOf(0, from));
  };
  const types = [undefined];
  const first = start + btf.readUInt32LE(8);
  for (let at = first; at < first + btf.readUInt32LE(12);) {
    const info = btf.readUInt32LE(at + 4);
    const [kind, count, flag] = [info >> 24 & 31, info & 0xffff, info >>> 31];
    const words = (from) => [0, 4, 8].map((step) => btf.readUInt32LE(from + step));
    const items = Array.from({ length: EACH[kind] ? count : 0 }, (_, i) => {
      const from = at + 12 + i * EACH[kind];
      return { name: nameAt(from), words: words(from) };
    });
    const name = nameAt(at) || `unnamed_${types.length}`;
    types.push({ kind, flag, name, value: btf.readUInt32LE(at + 8), rest: words(at + 12), items });
    at += 12 + (ONCE[kind] ?? 0) + items.length * (EACH[kind] ?? 0);
  }
  return types;
}

export function symbolTable(btf, systemMap, banner) {
  const types = readTypes(btf);
  const base = (size, kind, signed = false) => ({ size, kind, signed, endian: "little" });
  const base_types = { void: base(0, "void"), pointer: base(8, "int") };
  const [user_types, enums, symbols] = [{}, {}, {}];

  function describe(id) {
    const { kind, name, value, rest, flag } = types[id] ?? {};
    if (!kind) return { kind: "base", name: "void" };
    if (kind === INT || kind === FLOAT) return { kind: "base", name };
    if (kind === POINTER) return { kind: "pointer", subtype: describe(value) };
    if (kind === ARRAY) return { kind: "array", count: rest[2], subtype: describe(rest[0]) };
    if (kind === STRUCT || (kind === FORWARD && !flag)) return { kind: "struct", name };
    if (kind === UNION || kind === FORWARD) return { kind: "union", name };
    if (kind === ENUM || kind === ENUM64) return { kind: "enum", name };
    return kind === PROTOTYPE ? { kind: "function" } : describe(value);
  }

  function field({ name, words: [, id, place] }, index, hasBitfields) {
    const [bit, bits] = hasBitfields ? [place & 0xffffff, place >>> 24] : [place, 0];
    const type = describe(id);
    if (!bits) {
      const anonymous = name ? {} : { anonymous: true };
      return [name || `unnamed_field_${index}`, { type, offset: bit / 8, ...anonymous }];
    }
    const size = base_types[type.name]?.size ?? 4;
    const bitfield = { kind: "bitfield", bit_position: bit % (size * 8), bit_length: bits, type };
    return [name, { type: bitfield, offset: Math.floor(bit / 8 / size) * size }];
  }

  for (const { kind, name, value, rest } of types.slice(1)) {
    if (kind === FLOAT) base_types[name] = base(value, "float", true);
    if (kind !== INT) continue;
    const what = name === "_Bool" ? "bool" : name.endsWith("char") ? "char" : "int";
    base_types[name] = base(value, what, (rest[0] >> 24 & 1) === 1);
  }
  for (const { kind, name, value: size, items, flag } of types.slice(1)) {
    if (kind === STRUCT || kind === UNION) {
      const fields = Object.fromEntries(items.map((item, i) => field(item, i, flag)));
      user_types[name] ??= { kind: kind === UNION ? "union" : "struct", size, fields };
    } else if (kind === ENUM || kind === ENUM64) {
      const constants = Object.fromEntries(items.map(({ name, words }) => [name, words[1] | 0]));
      enums[name] ??= {
        size,
        base: { 1: "unsigned char", 8: "long int" }[size] ?? "int",
        constants,
      };
    }
  }
  for (const [, address, name] of systemMap.matchAll(/^([\da-f]+) . (\S+)$/gm)) {
    const type = Object.hasOwn(GLOBALS, name) ? { kind: "struct", name: GLOBALS[name] } : undefined;
    symbols[name] = { address: JSON.rawJSON(String(BigInt(`0x${address}`))), type };
  }
  symbols.linux_banner.constant_data = Buffer.from(banner, "latin1").toString("base64");
  const metadata = {
    format: "6.2.0",
    producer: { name: "probative", version: "0.1.0" },
    linux: {},
  };
  return JSON.stringify({ metadata, base_types, user_types, enums, symbols });
}
