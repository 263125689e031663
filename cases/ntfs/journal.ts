// `$UsnJrnl:$J`, in version 2 records.
import { Buffer } from "node:buffer";
import type { File } from "./file.ts";
import { Layout, roundUp } from "./layout.ts";

export const REASON = {
  DATA_OVERWRITE: 0x1,
  DATA_EXTEND: 0x2,
  DATA_TRUNCATION: 0x4,
  NAMED_DATA_EXTEND: 0x20,
  FILE_CREATE: 0x100,
  FILE_DELETE: 0x200,
  SECURITY_CHANGE: 0x800,
  RENAME_OLD_NAME: 0x1000,
  RENAME_NEW_NAME: 0x2000,
  BASIC_INFO_CHANGE: 0x8000,
  REPARSE_POINT_CHANGE: 0x10_0000,
  STREAM_CHANGE: 0x20_0000,
  CLOSE: 0x8000_0000,
};

const PAGE = 4096;

export class Journal {
  #bytes = Buffer.alloc(PAGE);
  /** The bytes from the first USN to the next. */
  length = 0;

  /** `file` is `$UsnJrnl`. What came before `firstUsn` has been purged, and is a hole. */
  constructor(readonly file: File, readonly firstUsn: number) {}

  append(file: File, reasons: number, time: bigint): { usn: number; bytes: Buffer } {
    const length = roundUp(0x3c + 2 * file.name.length, 8);
    // No record crosses a page.
    const at = this.length % PAGE + length > PAGE ? roundUp(this.length, PAGE) : this.length;
    const usn = this.firstUsn + at;
    const { bytes } = new Layout(length).u32(0, length).u16(4, 2).reference(8, file)
      .reference(0x10, file.parent ?? file).u64(0x18, usn).u64(0x20, time).u32(0x28, reasons)
      .u32(0x34, file.attributes | (file.index ? 0x10 : 0))
      .u16(0x38, 2 * file.name.length).u16(0x3a, 0x3c).utf16(0x3c, file.name);
    this.length = at + length;
    if (this.length > this.#bytes.length) {
      this.#bytes = Buffer.concat([this.#bytes], 2 * this.#bytes.length);
    }
    bytes.copy(this.#bytes, at);
    return { usn, bytes };
  }

  /** The stream without its hole, as collectors save it. */
  bytes(): Buffer {
    return this.#bytes.subarray(0, this.length);
  }
}
