import { type ByteSource, EvidenceError, MAX_READ } from "../../evidence/byte_source.ts";
import type { Watch } from "../../evidence/scan.ts";
import { bisect } from "../../evidence/bisect.ts";
import { viewOf } from "../bytes.ts";
import { Damage } from "../damage.ts";
import { FIRST_PAGES, type Page, readPages } from "./pages.ts";
import { opAt, RECORD_HEADER } from "./record.ts";
import { LOG_PAGE, PAGE_HEADER, PAYLOAD, readRestart, type Restart } from "./restart.ts";

/** For the few records whose pages are not neighbours in the file. */
const SPARE_ROOM = 4 * 1024 * 1024;

export interface Extent {
  offset: number;
  length: number;
}

/** The records of a `$LogFile`, in the order of their LSNs. */
export interface Log {
  readonly version: string | null;
  readonly length: number;
  /** Every record, each in one piece. */
  readonly view: DataView;
  readonly bytes: Uint8Array;
  /** Where each record starts in `bytes`. */
  readonly start: Uint32Array;
  /** Each record's redo operation, kept apart so that a search need not touch the records. */
  readonly op: Int16Array;
  /** Records share a run when none between them is missing. */
  readonly run: Uint32Array;
  /** Where the source holds a record: one extent for each page that it touches. */
  extents(index: number): Extent[];
}

interface LogReading {
  log: Log;
  problems: string[];
  sha256: Promise<string>;
}

export async function readLog(source: ByteSource, watch?: Watch): Promise<LogReading> {
  if (source.size < 2 * LOG_PAGE) {
    throw new EvidenceError(`the log is cut short: ${source.size} bytes hold no record page`);
  }
  if (source.size > MAX_READ) {
    throw new EvidenceError(`the log has ${source.size} bytes, and the limit is ${MAX_READ}`);
  }
  const damage = new Damage();
  const restart = readRestart(source, damage);
  if (source.size < restart.size) {
    damage.add(`the log is cut short: it has ${source.size} of its ${restart.size} bytes`);
  }
  const bytes = new Uint8Array(Math.floor(source.size / LOG_PAGE) * PAYLOAD + SPARE_ROOM);
  const { pages, blank, sha256 } = await readPages(source, restart, bytes, damage, watch);
  const log = findRecords(bytes, pages, restart, damage);
  if (!blank && log.length === 0 && damage.problems.length > 0) {
    throw new EvidenceError(`no log record could be read: ${damage.problems.join("; ")}`);
  }
  return { log, problems: blank ? [] : damage.problems, sha256 };
}

export function lsnOf({ view, start }: Log, index: number): bigint {
  return view.getBigUint64(start[index], true);
}

/** The index of the first record at or after an LSN; `log.length` when there is none. */
export function seek(log: Log, lsn: bigint): number {
  return bisect(log.length, (index) => lsnOf(log, index) < lsn);
}

/**
 * A record's LSN gives its own place in the file. That finds the first one after a gap, and tells
 * a record from what an earlier pass left in the same page.
 */
function findRecords(bytes: Uint8Array, pages: Page[], restart: Restart, damage: Damage): Log {
  const view = viewOf(bytes);
  const start = new Uint32Array(pages.length * Math.floor(PAYLOAD / RECORD_HEADER));
  const run = new Uint32Array(start.length);
  const op = new Int16Array(start.length);
  const scattered = new Map<number, Extent[]>();
  const lastHome = Math.floor(restart.size / LOG_PAGE) - 1;
  const follows = (page: Page, next?: Page): boolean =>
    next !== undefined && !next.slack &&
    (page.home === lastHome
      ? next.pass === page.pass + 1 && FIRST_PAGES.includes(next.home)
      : next.pass === page.pass && next.home === page.home + 1);
  // A mount starts a new pass. Within one, only copies of pages and later passes leave gaps.
  const passAt = new Map(pages.map(({ index, pass }) => [index, pass]));
  const isLoss = (before: Page, after: Page): boolean =>
    before.pass === after.pass && Math.min(before.index, after.index) >= FIRST_PAGES[1] &&
    (passAt.get(before.index + 1) ?? 0) <= before.pass;
  let [length, runs, spare] = [0, 0, bytes.length - SPARE_ROOM];
  let broken = false;
  let latest: Page | undefined;

  for (let p = 0, at = 0; p < pages.length;) {
    const page = pages[p];
    const base = page.index * PAYLOAD;
    const first = BigInt(page.pass) << BigInt(restart.offsetBits) |
      BigInt((page.home * LOG_PAGE + PAGE_HEADER) / 8);
    const [low, high] = [Number(first & 0xffffffffn), Number(first >> 32n)];
    let size = 0;
    for (; at + RECORD_HEADER <= PAYLOAD; at += size || 8) {
      const isRecord = view.getUint32(base + at, true) === low + at / 8 &&
        view.getUint32(base + at + 4, true) === high;
      size = isRecord ? sizeAt(view, base + at) : 0;
      if (!isRecord) broken = true;
      else if (at + size > PAYLOAD) break;
      else add(base + at, page);
    }

    let [last, end] = [p, at + RECORD_HEADER <= PAYLOAD ? at + size : 0];
    while (end > PAYLOAD && follows(pages[last], pages[last + 1])) {
      [last, end] = [last + 1, end - PAYLOAD];
    }
    if (last > p && end <= PAYLOAD && pages[last].ends) {
      join(pages.slice(p, last + 1), at, size);
      [p, at] = [last, end];
    } else {
      if (end > PAYLOAD && size > restart.size) damage.add("a record's length is impossible");
      broken ||= end > 0 || !follows(page, pages[p + 1]);
      [p, at] = [p + 1, 0];
    }
  }

  function add(position: number, page: Page): void {
    if (broken && length > 0) runs++;
    if (broken && latest && isLoss(latest, page)) {
      damage.add("records are missing", `offset ${page.index * LOG_PAGE}`);
    }
    [broken, latest] = [false, page];
    start[length] = position;
    op[length] = opAt(view, position);
    run[length++] = runs;
  }

  function join(parts: Page[], at: number, size: number): void {
    const [{ index }] = parts;
    if (parts.every((part, i) => part.index === index + i)) {
      return add(index * PAYLOAD + at, parts[0]);
    }
    if (spare + size > bytes.length) {
      broken = true;
      return damage.add("a record is scattered over too many pages");
    }
    const extents = extentsOf(index * PAYLOAD + at, size, (i) => parts[i].index);
    scattered.set(length, extents);
    const position = spare;
    for (const { offset, length } of extents) {
      const from = offset - (Math.floor(offset / LOG_PAGE) + 1) * PAGE_HEADER;
      bytes.copyWithin(spare, from, from + length);
      spare += length;
    }
    add(position, parts[0]);
  }

  const extents = (index: number): Extent[] =>
    scattered.get(index) ??
      extentsOf(start[index], sizeAt(view, start[index]), (i) =>
        Math.floor(start[index] / PAYLOAD) + i);
  return { version: restart.version, length, view, bytes, start, op, run, extents };
}

function sizeAt(view: DataView, position: number): number {
  return RECORD_HEADER + Math.ceil(view.getUint32(position + 0x18, true) / 8) * 8;
}

/** `pageOf` gives the page of the file that holds each part of the record. */
function extentsOf(position: number, size: number, pageOf: (part: number) => number): Extent[] {
  const extents: Extent[] = [];
  for (let at = position % PAYLOAD, left = size; left > 0; at = 0) {
    const length = Math.min(left, PAYLOAD - at);
    extents.push({ offset: pageOf(extents.length) * LOG_PAGE + PAGE_HEADER + at, length });
    left -= length;
  }
  return extents;
}
