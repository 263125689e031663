// Compiles binary XML ([MS-EVEN6] 2.2.12) into a flat list of named values, so that reading a
// record never walks XML.
import type { Buffer } from "node:buffer";
import { EvidenceError } from "../../evidence/byte_source.ts";
import { text } from "./values.ts";

/** Literal text, and indexes into the values of a record. */
export type Parts = (string | number)[];

export interface Template {
  system: Map<string, Parts>;
  data: Map<string, Parts>;
  /** `Data` elements whose very name is one of the record's values. */
  named: [name: Parts, value: Parts][];
  /** Where the XML holds offsets in its chunk. Its other bytes are the same in every chunk. */
  pointers: number[];
  end: number;
}

export const FRAGMENT = 0x0f;
export const TEMPLATE_INSTANCE = 0x0c;
const ELEMENT = 0x01;
const CLOSE_START = 0x02;
const CLOSE_EMPTY = 0x03;
const END_ELEMENT = 0x04;
const ATTRIBUTE = 0x06;
const MORE = 0x40;
const MAX_DEPTH = 64;
export const ENTITIES: Map<string, string> = new Map(
  Object.entries({ lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" }),
);

/**
 * Compiles the XML between `start` and `end` of a chunk. With `doubt`, every name must match its
 * stored hash: a record in slack points at names that may have been overwritten since.
 */
export function compile(chunk: Buffer, start: number, end: number, doubt: boolean): Template {
  const template: Template = { system: new Map(), data: new Map(), named: [], pointers: [], end };
  let at = start;

  const take = (length: number): number => {
    if (at + length > end) throw new EvidenceError("record's XML runs past its end");
    return (at += length) - length;
  };
  const peek = (): number => at < end ? chunk[at] & ~MORE : -1;
  const u16 = (): number => chunk.readUInt16LE(take(2));
  const counted = (): string => text(chunk, take(2 * u16()), at);

  function name(): string {
    template.pointers.push(at - start);
    const offset = chunk.readUInt32LE(take(4));
    const length = offset + 8 <= chunk.length ? 2 * chunk.readUInt16LE(offset + 6) : 0;
    const found = length > 0 && length <= 512 && offset + 8 + length <= chunk.length &&
      text(chunk, offset + 8, offset + 8 + length);
    if (!found || (doubt && nameHash(found) !== chunk.readUInt16LE(offset + 4))) {
      throw new EvidenceError("record's XML points at no name");
    }
    if (offset === at) template.pointers.push(take(10 + length) - start);
    return found;
  }

  function content(): Parts {
    for (const parts: Parts = [];;) {
      const token = peek();
      if (token < 0x05 || token === ATTRIBUTE || token === TEMPLATE_INSTANCE || token > 0x0e) {
        return parts;
      }
      take(token === 0x05 ? 2 : 1);
      if (token === 0x05 || token === 0x07) parts.push(counted());
      else if (token === 0x08) parts.push(String.fromCharCode(u16()).toWellFormed());
      else if (token === 0x09) parts.push(ENTITIES.get(name()) ?? "");
      else if (token === 0x0a) name();
      else if (token === 0x0b) counted();
      else parts.push(chunk.readUInt16LE(take(3)));
    }
  }

  function element(path: string[]): void {
    if (path.length > MAX_DEPTH) throw new EvidenceError("record's XML is nested too deeply");
    const hasAttributes = chunk[take(1)] & MORE;
    // Outside templates the dependency id is left out, and the name's offset comes two bytes early.
    take(at + 8 <= end && chunk.readUInt16LE(at + 6) === 0 ? 4 : 6);
    const tag = name();
    const attributes = new Map<string, Parts>();
    if (hasAttributes) take(4);
    while (peek() === ATTRIBUTE) {
      take(1);
      attributes.set(name(), content());
    }
    const close = chunk[take(1)];
    const value = close === CLOSE_START ? content() : [];
    let isLeaf = true;
    while (close === CLOSE_START && peek() === ELEMENT) {
      isLeaf = false;
      element([...path, tag]);
      content();
    }
    if (close !== CLOSE_EMPTY && (close !== CLOSE_START || chunk[take(1)] !== END_ELEMENT)) {
      throw new EvidenceError("record's XML has an unknown token");
    }
    addElement(template, path, tag, attributes, isLeaf ? value : undefined);
  }

  if (peek() === FRAGMENT) take(4);
  content();
  if (peek() !== ELEMENT) throw new EvidenceError("record's XML has no element");
  while (peek() === ELEMENT) element([]);
  template.end = at;
  return template;
}

function addElement(
  template: Template,
  path: string[],
  tag: string,
  attributes: Map<string, Parts>,
  value: Parts | undefined,
): void {
  const section = path[0] === "Event" ? path[1] : path[0];
  const fields = section === "System" ? template.system : template.data;
  const add = (name: string, parts: Parts): void => {
    const key = section === "RenderingInfo" ? `${section}_${name}` : name;
    const earlier = fields.get(key);
    if (earlier) earlier.push("\n", ...parts);
    else fields.set(key, parts);
  };
  const label = tag === "Data" || tag === "ComplexData" ? attributes.get("Name") : undefined;
  if (label?.some((part) => typeof part === "number")) template.named.push([label, value ?? []]);
  else if (label) add(label.join(""), value ?? []);
  else {
    const isSection = tag === "EventData" || tag === "UserData";
    if (value && !isSection && (value.length > 0 || attributes.size === 0)) add(tag, value);
    for (const [key, parts] of attributes) {
      if (!key.startsWith("xmlns")) add(`${tag}_${key}`, parts);
    }
  }
}

/** The hash that a chunk stores with each name. */
export function nameHash(name: string): number {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash, 65599) + name.charCodeAt(i) | 0;
  return hash & 0xffff;
}
