import { type ByteSource, EvidenceError, read, readExactly } from "../../evidence/byte_source.ts";
import { lenient } from "../../evidence/lenient.ts";
import type { Watch } from "../../evidence/scan.ts";
import { attempt } from "../attempt.ts";
import { Struct } from "../bytes.ts";
import { backupBoot, type Boot, BOOT_SIZE, isNtfsBoot, parseBoot } from "./boot.ts";
import type { Contents } from "./content.ts";
import { type Mft, readMft } from "./mft.ts";
import {
  ATTRIBUTE_LIST,
  BITMAP,
  DATA,
  extentsOf,
  type FileRecord,
  parseRecord,
  parseReference,
} from "./record.ts";
import { endOf, mapRuns, parseRuns } from "./runs.ts";
import { type Clusters, openAttribute, validLength } from "./stream.ts";

/** An image may run on past its volume's end, to the next cluster or alignment. */
const MAX_PADDING = 2 * 1024 * 1024;

/** NTFS lets an attribute list grow no larger. */
const MAX_LIST = 256 * 1024;

export interface Volume extends Required<Contents> {
  /** Set when the boot sector is damaged, and this was used. */
  backupBoot?: Uint8Array;
  mftBytes: ByteSource;
  mft: Mft;
  problems: string[];
}

/** Finds a volume's `$MFT`, through the backups where the first copies are damaged, and reads it. */
export async function readVolume(bytes: ByteSource, watch?: Watch): Promise<Volume> {
  const problems: string[] = [];
  const { boot, backup } = findBoot(bytes, problems);
  const clusters = { bytes, boot };
  const { volumeSize, recordSize } = boot;
  if (bytes.size < volumeSize) {
    problems.push(
      `the image is cut short: it has ${bytes.size} of the volume's ${volumeSize} bytes`,
    );
  }
  const next = volumeAfter(bytes, boot);
  if (next !== undefined) {
    problems.push(`another volume follows at offset ${next}, and is not read: give it by itself`);
  }
  const own = withExtensions(findOwnRecord(clusters, problems), clusters);
  const mftBytes = lenient(mapMft(own, clusters));
  const bitmapSize = Math.ceil(mftBytes.size / recordSize / 8);
  const bitmap = attempt(() => read(openAttribute(needed(own, BITMAP), clusters), 0, bitmapSize));
  const mft = await readMft(mftBytes, watch, bitmap);
  mft.problems.unshift(...mftBytes.problems());
  return { clusters, table: mft.table, backupBoot: backup, mftBytes, mft, problems };
}

/** Where a second volume starts, as when two images were taken for the segments of one. */
function volumeAfter(bytes: ByteSource, { volumeSize, sectorSize }: Boot): number | undefined {
  const end = volumeSize + sectorSize;
  const tail = attempt(() => read(bytes, end, MAX_PADDING)) ?? new Uint8Array();
  for (let at = 0; at < tail.length; at += BOOT_SIZE) {
    const sector = tail.subarray(at, at + BOOT_SIZE);
    const other = isNtfsBoot(sector) && attempt(() => parseBoot(sector));
    // The backup boot sector of an earlier, larger volume has no room behind it.
    if (other && end + at + other.volumeSize <= bytes.size) return end + at;
  }
}

function findBoot(bytes: ByteSource, problems: string[]): { boot: Boot; backup?: Uint8Array } {
  let fault = "";
  const boot = attempt(() => parseBoot(read(bytes, 0, BOOT_SIZE)), (cause) => fault = cause);
  if (boot) return { boot };
  const backup = backupBoot(bytes);
  if (!backup) throw new EvidenceError(`${fault}, and the volume ends in no backup of it`);
  problems.push(`${fault}, so its backup was used`);
  return { boot: parseBoot(backup), backup };
}

function findOwnRecord({ bytes, boot }: Clusters, problems: string[]): FileRecord {
  const recordAt = (offset: number): FileRecord => {
    const record = parseRecord(readExactly(bytes, offset, boot.recordSize, "$MFT"), 0, 0);
    if (record.intact && describesMft(record, boot)) return record;
    throw new EvidenceError("entry 0 is damaged");
  };
  let fault = "";
  const first = attempt(() => recordAt(boot.mftOffset), (cause) => fault = cause);
  const record = first ?? attempt(() => recordAt(boot.mirrorOffset));
  if (!record) throw new EvidenceError(`$MFT cannot be found, nor its mirror: ${fault}`);
  if (!first) problems.push(`$MFT was found through $MFTMirr: ${fault}`);
  return record;
}

function describesMft(record: FileRecord, boot: Boot): boolean {
  const [data] = needed(record, DATA);
  return !data.value && parseRuns([data], boot.clusterSize)[0]?.offset === boot.mftOffset;
}

function needed(record: FileRecord, type: number): FileRecord["attributes"] {
  const extents = extentsOf(record, type);
  if (extents.length > 0) return extents;
  throw new EvidenceError(`entry 0 has no attribute of type 0x${type.toString(16)}`);
}

/**
 * A much fragmented `$MFT` keeps more of its runs in other records, each within the runs before it.
 * Those that are lost leave it short, which reading it then reports.
 */
function withExtensions(own: FileRecord, clusters: Clusters): FileRecord {
  const extents = extentsOf(own, ATTRIBUTE_LIST);
  if (extents.length === 0) return own;
  const { recordSize } = clusters.boot;
  const seen = new Set([0]);
  attempt(() => {
    const list = new Struct(read(openAttribute(extents, clusters), 0, MAX_LIST), "attribute list");
    for (let at = 0; at < list.length && list.u16(at + 4) > 0; at += list.u16(at + 4)) {
      const { entry } = parseReference(list, at + 0x10);
      if (seen.has(entry) || ![DATA, BITMAP].includes(list.u32(at))) continue;
      seen.add(entry);
      const bytes = readExactly(mapMft(own, clusters), entry * recordSize, recordSize, "$MFT");
      own.attributes.push(...parseRecord(bytes, entry, entry * recordSize).attributes);
    }
  });
  return own;
}

/** The written part of `$MFT`, as far as its last byte that the image holds. */
function mapMft(own: FileRecord, { bytes, boot }: Clusters): ByteSource {
  const extents = extentsOf(own, DATA);
  const runs = parseRuns(extents, boot.clusterSize);
  const last = runs.findLast(({ offset }) => offset !== null && offset < bytes.size);
  if (!last) throw new EvidenceError("$MFT lies past the end of the image");
  const held = Math.min(endOf(last), last.start + bytes.size - last.offset!);
  return mapRuns(bytes, runs, Math.min(validLength(extents[0]), held, bytes.size));
}
