// The Log File Service's pages: a ring of records whose content it does not understand.
import { Buffer } from "node:buffer";
import { Layout, protect } from "./layout.ts";

export type LogVersion = "1.1" | "2.0";

const PAGE = 4096;
const PAGE_HEADER = 0x40;
const RECORD_HEADER = 0x30;
const MULTI_PAGE = 1;

export interface LogRecord {
  type: "client" | "restart";
  /** The record before it in its transaction, or 0. */
  previous: number;
  flags: number;
  data: Buffer;
}

export class LogFile {
  readonly #bytes: Buffer;
  readonly #firstPage: number;
  /** How many of an LSN's low bits are its offset in the file, divided by 8. */
  readonly #offsetBits: number;
  #pass = 2;
  #page: Layout;
  #pageOffset: number;
  #at = PAGE_HEADER;
  #restart = { lsn: 0, length: 0 };

  constructor(readonly size: number, readonly version: LogVersion) {
    this.#bytes = Buffer.alloc(size, 0xff);
    this.#firstPage = this.#pageOffset = (version === "1.1" ? 4 : 34) * PAGE;
    this.#offsetBits = size.toString(2).length - 3;
    this.#page = emptyPage();
  }

  /** How many times the ring has been filled. */
  get wraps(): number {
    return this.#pass - 2;
  }

  /** Gives the record's LSN. */
  append({ type, previous, flags, data }: LogRecord): number {
    if (this.#at + RECORD_HEADER > PAGE) this.#turnPage();
    const lsn = this.#pass * 2 ** this.#offsetBits + (this.#pageOffset + this.#at) / 8;
    const spans = this.#at + RECORD_HEADER + data.length > PAGE;
    const at = this.#at;
    this.#page.u64(8, lsn).u64(at, lsn).u64(at + 8, previous).u64(at + 0x10, previous)
      .u32(at + 0x18, data.length).u32(at + 0x20, type === "client" ? 1 : 2)
      .u32(at + 0x24, type === "client" ? 0x18 : 0).u16(
        at + 0x28,
        flags | (spans ? MULTI_PAGE : 0),
      );
    this.#at += RECORD_HEADER;
    for (let done = 0; done < data.length;) {
      if (this.#at === PAGE) this.#turnPage().u64(8, lsn);
      const copied = data.copy(this.#page.bytes, this.#at, done);
      this.#at += copied;
      done += copied;
    }
    this.#page.u32(0x10, 1).u16(0x18, this.#at).u64(0x20, lsn);
    if (type === "restart") this.#restart = { lsn, length: data.length };
    return lsn;
  }

  /** The file as it is now. The newest page is only among the tail pages, as on a live system. */
  bytes(): Buffer {
    const bytes = Buffer.from(this.#bytes);
    const tail = new Layout(PAGE).put(0, this.#page.bytes);
    if (this.version === "1.1") tail.u64(8, this.#pageOffset);
    else tail.u32(0x3c, this.#pageOffset);
    protect(tail.bytes, 1).copy(bytes, 2 * PAGE);
    if (this.version === "1.1") tail.bytes.copy(bytes, 3 * PAGE);
    return bytes.fill(this.#restartPage(), 0, 2 * PAGE);
  }

  #turnPage(): Layout {
    protect(this.#page.bytes, this.#pass).copy(this.#bytes, this.#pageOffset);
    this.#pageOffset += PAGE;
    if (this.#pageOffset === this.size) {
      this.#pageOffset = this.#firstPage;
      this.#pass++;
    }
    this.#at = PAGE_HEADER;
    return this.#page = emptyPage();
  }

  #restartPage(): Buffer {
    const [major, minor] = this.version.split(".").map(Number);
    const { lsn, length } = this.#restart;
    const client = new Layout(0xa0).u64(0, lsn).u64(8, lsn).u32(0x10, 0xffffffff)
      .u32(0x1c, 8).utf16(0x20, "NTFS");
    const area = new Layout(0xe0).u64(0, lsn).u16(8, 1).u16(0xa, 0xffff)
      .u32(0x10, 64 - this.#offsetBits).u16(0x14, 0xe0).u16(0x16, 0x40).u64(0x18, this.size)
      .u32(0x20, length).u16(0x24, RECORD_HEADER).u16(0x26, PAGE_HEADER).u32(0x28, 1)
      .put(0x40, client.bytes);
    const page = new Layout(PAGE).ascii(0, "RSTR").u16(4, 0x1e).u16(6, 9).u32(0x10, PAGE)
      .u32(0x14, PAGE).u16(0x18, 0x30).u16(0x1a, minor).u16(0x1c, major).put(0x30, area.bytes);
    return protect(page.bytes, 1);
  }
}

function emptyPage(): Layout {
  return new Layout(PAGE).ascii(0, "RCRD").u16(4, 0x28).u16(6, 9).u16(0x14, 1).u16(0x16, 1)
    .u16(0x18, PAGE_HEADER);
}
