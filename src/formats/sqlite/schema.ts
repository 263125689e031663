// https://www.sqlite.org/fileformat2.html
import { type ByteSource, read } from "../../evidence/byte_source.ts";
import { bufferOf, hasMagic } from "../bytes.ts";

const FILE_HEADER = 100;
const INTERIOR_TABLE_PAGE = 5;
const MAX_PAGES = 256;

export function isSqlite(head: Uint8Array): boolean {
  return head.length >= FILE_HEADER && hasMagic(head, "SQLite format 3\0");
}

/** Whether a schema runs past a file's head, with at least so many tables and indexes if it says. */
export function schemaOutruns(head: Uint8Array, entries: number): boolean {
  if (head.length < FILE_HEADER + 5) return false;
  return head[FILE_HEADER] === INTERIOR_TABLE_PAGE ||
    (pageSize(head) > head.length && bufferOf(head).readUInt16BE(FILE_HEADER + 3) >= entries);
}

function pageSize(header: Uint8Array): number {
  const stored = bufferOf(header).readUInt16BE(16);
  return stored === 1 ? 65_536 : Math.max(512, stored);
}

/** The pages of a database's schema as text: enough to tell whose it is, without opening it. */
export function schemaText(source: ByteSource): string {
  const size = pageSize(read(source, 0, FILE_HEADER));
  const pages = new Set([1]);
  let text = "";
  for (const number of pages) {
    const page = bufferOf(read(source, (number - 1) * size, size));
    const at = number === 1 ? FILE_HEADER : 0;
    text += page.toString("latin1");
    if (page.length < size || page[at] !== INTERIOR_TABLE_PAGE) continue;
    const end = Math.min(size - 1, at + 12 + 2 * page.readUInt16BE(at + 3));
    const pointers = [at + 8];
    for (let cell = at + 12; cell < end; cell += 2) pointers.push(page.readUInt16BE(cell));
    for (const pointer of pointers.filter((pointer) => pointer + 4 <= size)) {
      if (pages.size < MAX_PAGES) pages.add(page.readUInt32BE(pointer) || 1);
    }
  }
  return text;
}
