import { Buffer } from "node:buffer";
import { viewOf } from "../bytes.ts";
import { utf16 } from "../text.ts";

const PAGE_SIZE = 1024 * 1024;
/** Set in a name's length when it is kept as UTF-16, and not as one byte a character. */
const WIDE = 0x8000;
/** Far more than any file system allows. */
export const MAX_NAME = 4096;
const DOT = 0x2e;

/**
 * The names of a volume's files, one for each hard link, kept as bytes: a million strings would cost
 * more time and memory than all the rest of the table.
 */
export class Links {
  count = 0;
  /** The row of the file that each link names. */
  row: Uint32Array = new Uint32Array();
  /** The entry and sequence of the folder that holds it. */
  parent: Uint32Array = new Uint32Array();
  parentSequence: Uint16Array = new Uint16Array();
  #start = new Uint32Array();
  #length = new Uint16Array();
  #nameHash = new Uint16Array();
  #endingHash = new Uint16Array();
  readonly #pages: Buffer[] = [];
  #used = PAGE_SIZE;

  constructor(expected: number) {
    this.#reserve(expected + (expected >> 2) + 16);
  }

  /** Makes room for one more link of a file, and gives its number. */
  add(row: number): number {
    if (this.count === this.row.length) this.#reserve(this.count * 2);
    this.row[this.count] = row;
    return this.count++;
  }

  /** Gives a link the name of `length` UTF-16 units at `at`. */
  setName(link: number, view: DataView, at: number, length: number): void {
    if (this.#used + length * 2 >= PAGE_SIZE) {
      this.#pages.push(Buffer.alloc(PAGE_SIZE));
      this.#used = 0;
    }
    const page = this.#pages[this.#pages.length - 1];
    const start = this.#used;
    let hash = 0;
    let endingHash = 0;
    let narrow = true;
    for (let i = 0; i < length; i++) {
      const unit = view.getUint16(at + i * 2, true);
      page[start + i] = unit;
      // `<` may need escaping, which is left to `utf16`.
      if (unit > 0xff || unit === 0x3c) narrow = false;
      hash = mix(hash, unit);
      endingHash = unit === DOT ? 0 : mix(endingHash, unit);
    }
    if (!narrow) page.set(new Uint8Array(view.buffer, view.byteOffset + at, length * 2), start);
    this.#used += narrow ? length : length * 2;
    this.#start[link] = (this.#pages.length - 1) * PAGE_SIZE + start;
    this.#length[link] = narrow ? length : length | WIDE;
    this.#nameHash[link] = hash;
    this.#endingHash[link] = endingHash;
  }

  /** Gives a link a name that an export has already decoded. */
  setText(link: number, name: string): void {
    const units = Buffer.from(name.slice(0, MAX_NAME), "utf16le");
    this.setName(link, viewOf(units), 0, units.length / 2);
  }

  all(): Uint32Array {
    const all = new Uint32Array(this.count);
    for (let link = 0; link < all.length; link++) all[link] = link;
    return all;
  }

  /** The links whose parent is this entry, whichever folder held it then. */
  inFolder(entry: number): Uint32Array {
    const parents = this.parent.subarray(0, this.count);
    const found: number[] = [];
    for (let link = 0; link < parents.length; link++) if (parents[link] === entry) found.push(link);
    return Uint32Array.from(found);
  }

  /** The links that pass a test. */
  where(test: (link: number) => boolean): Uint32Array {
    const found = new Uint32Array(this.count);
    let count = 0;
    for (let link = 0; link < found.length; link++) if (test(link)) found[count++] = link;
    return found.subarray(0, count);
  }

  name(link: number): string {
    const page = this.#pages[Math.floor(this.#start[link] / PAGE_SIZE)];
    const start = this.#start[link] % PAGE_SIZE;
    const length = this.#length[link];
    return length & WIDE
      ? utf16(page.subarray(start, start + (length ^ WIDE) * 2))
      : page.toString("latin1", start, start + length);
  }

  /** Copies a name whose characters are all `allowed`, a byte each, and gives its length or -1. */
  copyName(link: number, to: Uint8Array, at: number, allowed: Uint8Array): number {
    const page = this.#pages[this.#start[link] / PAGE_SIZE | 0];
    const start = this.#start[link] % PAGE_SIZE;
    const length = this.#length[link];
    if (length & WIDE) return -1;
    for (let i = 0; i < length; i++) {
      if (allowed[to[at + i] = page[start + i]] === 0) return -1;
    }
    return length;
  }

  /** The links with one of these names or endings (`.evtx`), in any case. */
  named(names: string[], endings: string[] = []): number[] {
    const wanted = new Set(names.map((name) => name.toLowerCase()));
    const byName = hashSet(names);
    const byEnding = hashSet(endings.map((ending) => ending.slice(ending.lastIndexOf(".") + 1)));
    const [nameHash, endingHash] = [this.#nameHash, this.#endingHash];
    const likely: number[] = [];
    for (let link = 0, { count } = this; link < count; link++) {
      if (byName[nameHash[link]] | byEnding[endingHash[link]]) likely.push(link);
    }
    return likely.filter((link) => {
      const name = this.name(link).toLowerCase();
      return wanted.has(name) || endings.some((ending) => name.endsWith(ending));
    });
  }

  /** Whether a link's name holds `text`, which is in lower case. Most names are never decoded. */
  holds(link: number, text: string): boolean {
    const length = this.#length[link];
    if (length & WIDE) return this.name(link).toLowerCase().includes(text);
    const page = this.#pages[Math.floor(this.#start[link] / PAGE_SIZE)];
    const start = this.#start[link] % PAGE_SIZE;
    for (let at = start; at <= start + length - text.length; at++) {
      let i = 0;
      // Blind to more than case, so a hit is only a candidate.
      while (i < text.length && (page[at + i] | 0x20) === (text.charCodeAt(i) | 0x20)) i++;
      if (i === text.length) return this.name(link).toLowerCase().includes(text);
    }
    return false;
  }

  #reserve(capacity: number): void {
    this.row = grown(this.row, new Uint32Array(capacity));
    this.parent = grown(this.parent, new Uint32Array(capacity));
    this.parentSequence = grown(this.parentSequence, new Uint16Array(capacity));
    this.#start = grown(this.#start, new Uint32Array(capacity));
    this.#length = grown(this.#length, new Uint16Array(capacity));
    this.#nameHash = grown(this.#nameHash, new Uint16Array(capacity));
    this.#endingHash = grown(this.#endingHash, new Uint16Array(capacity));
  }
}

function grown<T extends Uint16Array | Uint32Array>(old: ArrayLike<number>, larger: T): T {
  larger.set(old);
  return larger;
}

/** Blind to case: letters beyond ASCII all hash alike. */
function mix(hash: number, unit: number): number {
  return Math.imul(hash, 31) + (unit < 0x80 ? unit | 0x20 : 0) | 0;
}

function hashSet(texts: string[]): Uint8Array {
  const set = new Uint8Array(0x10000);
  for (const text of texts) {
    // An escaped unit, such as `<U+D800>`, hashes as the one unit that it stands for.
    const units = text.replace(/<U\+(\w{4})>/gi, (_, code) => String.fromCharCode(+`0x${code}`));
    set[units.split("").reduce((hash, unit) => mix(hash, unit.charCodeAt(0)), 0) & 0xffff] = 1;
  }
  return set;
}
