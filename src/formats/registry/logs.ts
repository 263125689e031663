import { EvidenceError } from "../../evidence/byte_source.ts";
import { salvage } from "../salvage.ts";
import { hasMagic, Struct, viewOf } from "../bytes.ts";
import type { Damage } from "../damage.ts";
import { type BaseBlock, BINS, checksum, parseBaseBlock, SECTOR } from "./base_block.ts";

const ENTRY_HEADER = 40;

interface Log extends BaseBlock {
  file: Struct;
}

/** One flush of a hive: the pages that changed, and its size afterwards. */
interface Write {
  log: Log;
  sequence: number;
  binsSize: number;
  pages: { offset: number; bytes: Uint8Array }[];
}

/** A copy of a dirty hive with its logs applied as Windows would, or nothing if none applies. */
export function replay(
  hive: Uint8Array,
  logFiles: Uint8Array[],
  damage: Damage,
): Uint8Array | undefined {
  const base = parseBaseBlock(hive);
  const logs = logFiles.flatMap((bytes) => openLog(bytes, damage) ?? [])
    .sort((a, b) => a.primarySequence - b.primarySequence);
  const old = logs.findLast((log) =>
    hasMagic(log.file.bytes, "DIRT", SECTOR) && (!base.intact || log.written === base.written)
  );
  const writes = old
    ? salvage(damage, "a transaction log is cut short", () => [dirtyVector(old)]) ?? []
    : logEntries(
      logs.filter((log) => !base.intact || log.primarySequence >= base.secondarySequence),
      damage,
    );
  const last = writes.at(-1);
  if (!last) return undefined;

  // A hive grows only by pages that are logged, which bounds the size that a log may claim.
  const limit = logs.reduce((size, log) => size + log.file.length, hive.length);
  const replayed = new Uint8Array(Math.min(BINS + last.binsSize, limit));
  replayed.set(hive.subarray(0, replayed.length));
  if (!base.intact) replayed.set(last.log.file.slice(0, SECTOR));
  for (const { offset, bytes } of writes.flatMap((write) => write.pages)) {
    if (BINS + offset + bytes.length <= replayed.length) replayed.set(bytes, BINS + offset);
  }
  const view = viewOf(replayed);
  view.setUint32(4, last.sequence, true);
  view.setUint32(8, last.sequence, true);
  view.setUint32(28, 0, true);
  view.setUint32(40, last.binsSize, true);
  view.setUint32(508, checksum(new Struct(replayed, "base block")), true);
  return replayed;
}

function openLog(bytes: Uint8Array, damage: Damage): Log | undefined {
  // A log that Windows has not yet used is empty, or blank.
  if (bytes.every((byte) => byte === 0)) return undefined;
  const block = bytes.length >= SECTOR && hasMagic(bytes, "regf") && parseBaseBlock(bytes);
  if (block && !block.dirty) return { ...block, file: new Struct(bytes, "transaction log") };
  damage.add("a transaction log has a damaged header");
}

/** Up to Windows 8, a log is a bitmap of sectors and then those sectors. */
function dirtyVector(log: Log): Write {
  const bitmap = log.file.slice(SECTOR + 4, Math.floor(log.binsSize / SECTOR / 8));
  const start = Math.ceil((SECTOR + 4 + bitmap.length) / SECTOR) * SECTOR;
  const pages: Write["pages"] = [];
  for (let bit = 0; bit < bitmap.length * 8; bit++) {
    if (!(bitmap[bit >> 3] >> (bit & 7) & 1)) continue;
    const bytes = log.file.slice(start + pages.length * SECTOR, SECTOR);
    pages.push({ offset: bit * SECTOR, bytes });
  }
  return { log, sequence: log.primarySequence, binsSize: log.binsSize, pages };
}

/** From Windows 8.1, numbered entries run on from one log into the other. */
function logEntries(logs: Log[], damage: Damage): Write[] {
  const writes: Write[] = [];
  for (const log of logs.filter(({ file }) => hasMagic(file.bytes, "HvLE", SECTOR))) {
    let sequence = log.primarySequence;
    if (sequence > (writes.at(-1)?.sequence ?? sequence) + 1) {
      damage.add("the transaction logs do not join, so the newer was not replayed");
      break;
    }
    const { file } = log;
    for (let at = SECTOR; hasMagic(file.bytes, "HvLE", at); at += file.u32(at + 4), sequence++) {
      // What follows the newest entry is left over from before the log was last reset.
      if (at + ENTRY_HEADER <= file.length && file.u32(at + 12) !== sequence) break;
      const cause = "a transaction log entry is damaged, so replay stopped there";
      const write = salvage(damage, cause, () => logEntry(log, at), `sequence ${sequence}`);
      if (!write) return writes;
      writes.push(write);
    }
  }
  return writes;
}

function logEntry(log: Log, at: number): Write {
  const entry = log.file.struct(at, log.file.u32(at + 4), "log entry");
  if (
    marvin32(entry.slice(0, 32)) !== entry.u64(32) ||
    marvin32(entry.bytes.subarray(ENTRY_HEADER)) !== entry.u64(24)
  ) throw new EvidenceError("its hash does not hold");
  const pages: Write["pages"] = [];
  for (let data = ENTRY_HEADER + 8 * entry.u32(20); pages.length < entry.u32(20);) {
    const reference = ENTRY_HEADER + 8 * pages.length;
    const bytes = entry.slice(data, entry.u32(reference + 4));
    pages.push({ offset: entry.u32(reference), bytes });
    data += bytes.length;
  }
  return { log, sequence: entry.u32(12), binsSize: entry.u32(16), pages };
}

/** Marvin32 of whole 32-bit words, with the seed that logs use. */
export function marvin32(bytes: Uint8Array): bigint {
  const view = viewOf(bytes);
  const words = bytes.length >>> 2;
  let low = 0x7a4e55c5;
  let high = 0x82ef4d88 | 0;
  for (let word = 0; word < words + 2; word++) {
    low = low + (word < words ? view.getInt32(4 * word, true) : word === words ? 0x80 : 0) | 0;
    high ^= low;
    low = (low << 20 | low >>> 12) + high | 0;
    high = (high << 9 | high >>> 23) ^ low;
    low = (low << 27 | low >>> 5) + high | 0;
    high = high << 19 | high >>> 13;
  }
  return BigInt(high >>> 0) << 32n | BigInt(low >>> 0);
}
