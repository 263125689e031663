// Writes event logs as Windows does: each record is a template for `System`, with a second one
// nested in it for the data, and each chunk defines a template or a name where it first uses it.
import { Buffer } from "node:buffer";
import { crc32 } from "node:zlib";
import { sha256 } from "../../src/crypto/digest.ts";
import { CHUNK_BYTES, CHUNK_MAGIC } from "../../src/formats/evtx/chunk.ts";
import { nameHash } from "../../src/formats/evtx/template.ts";
import { parseTime } from "../../src/formats/time.ts";

export interface CaseEvent {
  channel: string;
  provider: string;
  id: number;
  /** ISO 8601 with a zone. */
  time: string;
  computer?: string;
  /** A string is written as text, a number as UInt32 and a bigint as HexInt64. */
  data: Record<string, string | number | bigint>;
  /** Writes the data as `UserData`, in an element of this name. */
  userData?: string;
}

export interface LogOptions {
  /** Leaves this many of the last records out of every header, as when Windows has the log open. */
  unflushed?: number;
  /** Leaves this many of the last chunk's last records in its slack, no longer in use. */
  abandoned?: number;
}

type Element = [name: string, attributes: Record<string, string | Slot>, content: Element[] | Slot];
type Slot = { index: number; type: number };
type Value = { type: number; write(chunk: ChunkWriter): void };

const XMLNS = "http://schemas.microsoft.com/win/2004/08/events/event";

/** One `.evtx` file that holds these events, numbered from 1 in the order given. */
export function writeLog(events: CaseEvent[], options: LogOptions = {}): Uint8Array {
  const { unflushed = 0, abandoned = 0 } = options;
  const chunks = [new ChunkWriter(1)];
  events.forEach((event, index) => {
    if (chunks.at(-1)!.add(event)) return;
    chunks.push(new ChunkWriter(index + 1));
    if (!chunks.at(-1)!.add(event)) throw new RangeError(`event ${event.id} does not fit a chunk`);
  });
  const last = events.length - unflushed - abandoned;
  const counted = chunks.filter((chunk, index) => index === 0 || chunk.first <= last).length;
  const sealed = chunks.map((chunk) => chunk.seal(last));
  return Buffer.concat([fileHeader(counted, last + 1, unflushed > 0), ...sealed]);
}

/** One file a channel, by the name that Windows gives it, with the events in order of time. */
export function writeLogs(events: CaseEvent[]): Map<string, Uint8Array> {
  const ordered = events.toSorted((a, b) => Number(parseTime(a.time) - parseTime(b.time)));
  return new Map(
    [...Map.groupBy(ordered, (event) => event.channel)]
      .map(([channel, own]) => [`${channel.replace("/", "%4")}.evtx`, writeLog(own)]),
  );
}

export function fileHeader(chunks: number, nextRecord: number, dirty: boolean): Uint8Array {
  const header = Buffer.alloc(4096);
  header.write("ElfFile\0");
  header.writeUInt32LE(chunks - 1, 16);
  header.writeUInt32LE(nextRecord, 24);
  header.writeUInt32LE(128, 32);
  [2, 3, 4096, chunks].forEach((value, i) => header.writeUInt16LE(value, 36 + 2 * i));
  header.writeUInt32LE(Number(dirty), 120);
  header.writeUInt32LE(crc32(header.subarray(0, 120)), 124);
  return header;
}

const integer = (type: number, size: number, value: number | bigint): Value => ({
  type,
  write: (chunk) => void chunk.integer(size, value),
});
const string = (value: string): Value => ({ type: 0x01, write: (chunk) => chunk.text(value) });

function valueOf(value: string | number | bigint): Value {
  if (typeof value === "string") return string(value);
  return typeof value === "number" ? integer(0x08, 4, value) : integer(0x15, 8, value);
}

function dataOf({ data, userData }: CaseEvent): Value {
  const values = Object.values(data).map(valueOf);
  const items = Object.keys(data).map((name, index): Element => {
    const slot = { index, type: values[index].type };
    return userData || name === "Data" ? [name, {}, slot] : ["Data", { Name: name }, slot];
  });
  const root: Element = userData
    ? ["UserData", {}, [[userData, {}, items]]]
    : ["EventData", {}, items];
  return { type: 0x21, write: (chunk) => chunk.instance(root, values) };
}

function recordOf(event: CaseEvent, number: number): [Element, Value[]] {
  const values: Value[] = [];
  const slot = (value: Value): Slot => ({ index: values.push(value) - 1, type: value.type });
  const system: Element = ["System", {}, [
    ["Provider", { Name: slot(string(event.provider)) }, []],
    ["EventID", {}, slot(integer(0x06, 2, event.id))],
    ["Level", {}, slot(integer(0x04, 1, 4))],
    ["TimeCreated", { SystemTime: slot(integer(0x11, 8, parseTime(event.time))) }, []],
    ["EventRecordID", {}, slot(integer(0x0a, 8, number))],
    ["Channel", {}, slot(string(event.channel))],
    ["Computer", {}, slot(string(event.computer ?? "WS01"))],
  ]];
  // An element without a name stands for its content alone.
  return [["Event", { xmlns: XMLNS }, [system, ["", {}, slot(dataOf(event))]]], values];
}

class ChunkWriter {
  /** Twice the size, so that a record can be written before it is known to fit. */
  readonly #bytes = Buffer.alloc(2 * CHUNK_BYTES);
  readonly #defined = new Map<string, number>();
  /** Where each record starts, and where the last one ends. */
  readonly #bounds = [512];
  #at = 512;

  constructor(readonly first: number) {}

  add(event: CaseEvent): boolean {
    const start = this.#at;
    const tables = Buffer.from(this.#bytes.subarray(0, 512));
    const number = this.first + this.#bounds.length - 1;
    this.integer(4, 0x2a2a);
    this.integer(4, 0);
    this.integer(8, number);
    this.integer(8, parseTime(event.time));
    this.instance(...recordOf(event, number));
    const length = Math.ceil((this.#at + 4 - start) / 8) * 8;
    if (start + length > CHUNK_BYTES) {
      this.#bytes.fill(0, start).set(tables);
      return false;
    }
    for (const at of [start + 4, start + length - 4]) this.#bytes.writeUInt32LE(length, at);
    this.#bounds.push(this.#at = start + length);
    return true;
  }

  /** The chunk, with a header that counts the records up to number `last`. */
  seal(last: number): Uint8Array {
    const bytes = this.#bytes.subarray(0, CHUNK_BYTES);
    const count = Math.max(0, Math.min(this.#bounds.length - 1, last - this.first + 1));
    bytes.write(CHUNK_MAGIC);
    for (const at of [8, 24]) {
      bytes.writeUInt32LE(this.first, at);
      bytes.writeUInt32LE(this.first + count - 1, at + 8);
    }
    bytes.writeUInt32LE(128, 40);
    bytes.writeUInt32LE(this.#bounds[count - 1] ?? 0, 44);
    bytes.writeUInt32LE(this.#bounds[count], 48);
    bytes.writeUInt32LE(crc32(bytes.subarray(512, this.#bounds[count])), 52);
    bytes.writeUInt32LE(1, 120);
    bytes.writeUInt32LE(crc32(bytes.subarray(128, 512), crc32(bytes.subarray(0, 120))), 124);
    return bytes;
  }

  /** Writes a little-endian integer, and returns where. */
  integer(size: number, value: number | bigint): number {
    if (size === 8) this.#bytes.writeBigUInt64LE(BigInt(value), this.#at);
    else this.#bytes.writeUIntLE(Number(value), this.#at, size);
    return (this.#at += size) - size;
  }

  text(value: string): void {
    this.#at += this.#bytes.write(value, this.#at, "utf16le");
  }

  instance(root: Element, values: Value[]): void {
    const guid = sha256(JSON.stringify(root)).slice(0, 32);
    this.#hex(`0f0101000c01${guid.slice(0, 8)}`);
    this.#define(`template ${guid}`, 384 + 4 * (parseInt(guid.slice(0, 2), 16) % 32), () => {
      this.#hex(guid);
      this.#sized(() => {
        this.#hex("0f010100");
        this.#element(root);
        this.#hex("00");
      });
    });
    this.integer(4, values.length);
    const descriptors = values.map(({ type }) => this.integer(4, type << 16));
    values.forEach((value, index) => {
      const start = this.#at;
      value.write(this);
      this.#bytes.writeUInt16LE(this.#at - start, descriptors[index]);
    });
    this.#hex("00");
  }

  #element([name, attributes, content]: Element): void {
    const entries = Object.entries(attributes);
    if (!name) return this.#content(content);
    this.#hex(entries.length > 0 ? "41ffff" : "01ffff");
    this.#sized(() => {
      this.#name(name);
      if (entries.length > 0) {
        this.#sized(() =>
          entries.forEach(([key, value], index) => {
            this.#hex(index < entries.length - 1 ? "46" : "06");
            this.#name(key);
            this.#content(value);
          })
        );
      }
      if (Array.isArray(content) && content.length === 0) return this.#hex("03");
      this.#hex("02");
      this.#content(content);
      this.#hex("04");
    });
  }

  #content(content: string | Slot | Element[]): void {
    if (Array.isArray(content)) return content.forEach((child) => this.#element(child));
    if (typeof content !== "string") {
      return void this.integer(4, 0x0d | content.index << 8 | content.type << 24);
    }
    this.#hex("0501");
    this.integer(2, content.length);
    this.text(content);
  }

  #name(name: string): void {
    this.#define(`name ${name}`, 128 + 4 * (nameHash(name) % 64), () => {
      this.integer(2, nameHash(name));
      this.integer(2, name.length);
      this.text(`${name}\0`);
    });
  }

  /** Writes the offset of a definition and, the first time, the definition, chained in its bucket. */
  #define(key: string, bucket: number, write: () => void): void {
    const offset = this.#defined.getOrInsert(key, this.#at + 4);
    this.integer(4, offset);
    if (offset !== this.#at) return;
    this.integer(4, this.#bytes.readUInt32LE(bucket));
    this.#bytes.writeUInt32LE(offset, bucket);
    write();
  }

  #sized(write: () => void): void {
    const at = this.integer(4, 0);
    write();
    this.#bytes.writeUInt32LE(this.#at - at - 4, at);
  }

  #hex(digits: string): void {
    this.#at += this.#bytes.write(digits, this.#at, "hex");
  }
}
