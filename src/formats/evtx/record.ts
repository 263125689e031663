import { EvidenceError } from "../../evidence/byte_source.ts";
import { viewOf } from "../bytes.ts";
import { formatOptionalTime, parseTime } from "../time.ts";
import { type EventType, EventTypes, type LogEvent } from "./event.ts";
import { compile, FRAGMENT, type Parts, type Template, TEMPLATE_INSTANCE } from "./template.ts";
import { type Chunk, DEFINITION_HEADER, sameBytes, Templates } from "./templates.ts";
import { BINARY_XML, FILETIME, renderValue, STRING, UINT16 } from "./values.ts";

export const RECORD_HEADER = 24;
const MAX_FRAGMENTS = 64;
/** A value takes a descriptor of four bytes, so a chunk has room for no more. */
const MAX_VALUES = 16384 + MAX_FRAGMENTS;

/** A template with its values. A record is one, and its `EventData` is usually another inside it. */
interface Fragment {
  template: Template;
  /** Where its values' sizes and types are in the chunk. */
  descriptors: number;
  count: number;
  /** Where its values' offsets begin in `#starts`. */
  first: number;
}

/** The parts of `System` that every record is asked for, and what they last came to. */
interface Heading {
  template: Template;
  id?: Parts;
  time?: Parts;
  channel: Repeated;
  provider: Repeated;
  family?: Map<number, EventType>;
}

interface Repeated {
  parts: Parts;
  text?: string;
  bytes?: DataView;
}

/**
 * A cursor on one record at a time. Moving it checks the record's structure and finds its type and
 * time. No other value is decoded until it is asked for.
 */
export class EvtxRecord implements LogEvent {
  type!: EventType;
  instant = NaN;
  recovered = false;
  /** Of the record in its source. */
  offset = 0;
  length = 0;

  readonly #templates = new Templates();
  readonly #types = new EventTypes();
  readonly #headings = new WeakMap<Template, Heading>();
  readonly #starts = new Int32Array(MAX_VALUES);
  readonly #fragments: Fragment[] = [];
  #heading?: Heading;
  #depth = 0;
  #values = 0;
  #chunk!: Chunk;
  #at = 0;
  /** Where the record's time is in the chunk, or -1 where it is spelled out as text. */
  #timeAt = 0;

  /**
   * Moves to the record at `at` of a chunk that lies at `base`, and returns where in the chunk its
   * XML ends. Throws an `EvidenceError` for a record that cannot be decoded.
   */
  moveTo(chunk: Chunk, base: number, at: number, recovered: boolean): number {
    this.#chunk = chunk;
    this.#at = at;
    this.offset = base + at;
    this.length = chunk.view.getUint32(at + 4, true);
    this.recovered = recovered;
    this.#depth = this.#values = 0;
    const end = this.#bind(at + RECORD_HEADER, at + this.length - 4);
    this.#readHeading(this.#fragments[0]);
    return end;
  }

  get time(): string | null {
    return formatOptionalTime(this.#filetime());
  }

  system(name: string): string | undefined {
    const [root] = this.#fragments;
    const parts = root.template.system.get(name);
    return parts && this.#render(root, parts);
  }

  field(name: string): string | undefined {
    for (let i = this.#depth - 1; i >= 0; i--) {
      const fragment = this.#fragments[i];
      const parts = fragment.template.data.get(name);
      if (parts) return this.#render(fragment, parts);
      for (const [label, value] of fragment.template.named) {
        if (this.#render(fragment, label) === name) return this.#render(fragment, value);
      }
    }
  }

  fields(): Record<string, string> {
    const entries: [string, string][] = [];
    for (const fragment of this.#fragments.slice(0, this.#depth)) {
      const { data, named } = fragment.template;
      for (const [name, parts] of data) entries.push([name, this.#render(fragment, parts)]);
      for (const [label, parts] of named) {
        entries.push([this.#render(fragment, label), this.#render(fragment, parts)]);
      }
    }
    return Object.fromEntries(entries);
  }

  #bind(at: number, end: number): number {
    const { bytes, view } = this.#chunk;
    if (this.#depth === MAX_FRAGMENTS) throw new EvidenceError("record has too many fragments");
    if (bytes[at] === FRAGMENT) at += 4;
    if (bytes[at] !== TEMPLATE_INSTANCE) {
      return this.#push(compile(bytes, at, end, this.recovered), at, 0).template.end;
    }
    if (at + 14 > end) throw overrun();
    const definition = view.getUint32(at + 6, true);
    const id = view.getInt32(at + 2, true);
    const template = this.#templates.find(this.#chunk, id, definition, this.recovered);
    at += 10;
    if (definition === at) {
      if (at + DEFINITION_HEADER > end) throw overrun();
      at += DEFINITION_HEADER + view.getUint32(at + 20, true);
    }
    if (at + 4 > end) throw overrun();
    const count = view.getUint32(at, true);
    const descriptors = at + 4;
    at = descriptors + 4 * count;
    if (at > end) throw overrun();

    const { first } = this.#push(template, descriptors, count);
    const starts = this.#starts;
    for (let i = 0; i < count; i++) {
      const descriptor = view.getInt32(descriptors + 4 * i, true);
      const next = at + (descriptor & 0xffff);
      if (next > end) throw overrun();
      starts[first + i] = at;
      if ((descriptor >> 16 & 0xff) === BINARY_XML && next > at) this.#bind(at, next);
      at = next;
    }
    return at;
  }

  #push(template: Template, descriptors: number, count: number): Fragment {
    const first = this.#values;
    this.#values += count;
    // Written over for each record, which spares the collector millions of objects.
    const fragment = this.#fragments[this.#depth++] ??= { template, descriptors, count, first };
    fragment.template = template;
    fragment.descriptors = descriptors;
    fragment.count = count;
    fragment.first = first;
    return fragment;
  }

  #readHeading(root: Fragment): void {
    const { view } = this.#chunk;
    if (this.#heading?.template !== root.template) {
      this.#heading = this.#headings.get(root.template) ?? this.#addHeading(root.template);
    }
    const heading = this.#heading;
    const { channel, provider } = heading;
    const moved = Number(this.#refresh(root, channel)) + Number(this.#refresh(root, provider));
    if (moved) heading.family = this.#types.family(channel.text!, provider.text!);

    const idAt = this.#locate(root, heading.id, UINT16, 2);
    const id = idAt >= 0
      ? view.getUint16(idAt, true)
      : parseInt(this.#render(root, heading.id ?? []));
    if (Number.isNaN(id)) throw new EvidenceError("record has no event id");
    this.type = heading.family!.get(id) ?? this.#types.of(channel.text!, provider.text!, id);

    const at = this.#timeAt = heading.time
      ? this.#locate(root, heading.time, FILETIME, 8)
      : this.#at + 16;
    const ticks = at >= 0
      ? view.getUint32(at + 4, true) * 2 ** 32 + view.getUint32(at, true)
      : Number(this.#filetime());
    this.instant = ticks === 0 ? NaN : ticks / 10_000 - 11_644_473_600_000;
  }

  #addHeading(template: Template): Heading {
    const { system } = template;
    return this.#headings.getOrInsert(template, {
      template,
      id: system.get("EventID"),
      time: system.get("TimeCreated_SystemTime"),
      channel: { parts: system.get("Channel") ?? [] },
      provider: { parts: system.get("Provider_Name") ?? [] },
    });
  }

  /** Decodes a value only if its bytes differ from the last record's, and says whether they did. */
  #refresh(root: Fragment, repeated: Repeated): boolean {
    const { parts, bytes: last } = repeated;
    const { bytes, view } = this.#chunk;
    if (repeated.text !== undefined && parts.length === 1 && typeof parts[0] === "string") {
      return false;
    }
    const lastAt = last ? this.#locate(root, parts, STRING, last.byteLength) : -1;
    if (lastAt >= 0 && sameBytes(last!, 0, view, lastAt, last!.byteLength)) return false;
    repeated.text = this.#render(root, parts);
    const size = 2 * repeated.text.length;
    const at = this.#locate(root, parts, STRING, size);
    repeated.bytes = at < 0 ? undefined : viewOf(new Uint8Array(bytes.subarray(at, at + size)));
    return true;
  }

  /** Where the value is, if `parts` are just one value of this type and size. Otherwise -1. */
  #locate(fragment: Fragment, parts: Parts | undefined, type: number, size: number): number {
    const index = parts?.length === 1 ? parts[0] : undefined;
    if (typeof index !== "number" || index >= fragment.count) return -1;
    const descriptor = this.#chunk.view.getInt32(fragment.descriptors + 4 * index, true);
    return (descriptor & 0xffffff) === (type << 16 | size)
      ? this.#starts[fragment.first + index]
      : -1;
  }

  #filetime(): bigint {
    const { view } = this.#chunk;
    if (this.#timeAt >= 0) return view.getBigUint64(this.#timeAt, true);
    try {
      return parseTime(this.system("TimeCreated_SystemTime") ?? "");
    } catch {
      return view.getBigUint64(this.#at + 16, true);
    }
  }

  #render(fragment: Fragment, parts: Parts): string {
    const { bytes, view } = this.#chunk;
    let rendered = "";
    for (const part of parts) {
      if (typeof part === "string") rendered += part;
      else if (part < fragment.count) {
        const descriptor = fragment.descriptors + 4 * part;
        const start = this.#starts[fragment.first + part];
        const type = bytes[descriptor + 2];
        if (type === BINARY_XML) continue;
        rendered += renderValue(bytes, type, start, start + view.getUint16(descriptor, true));
      }
      // A template can repeat one value thousands of times. Honest text fits in its chunk.
      if (rendered.length > 4 * bytes.length) break;
    }
    return rendered;
  }
}

function overrun(): EvidenceError {
  return new EvidenceError("record's values run past its end");
}
