import { type ByteSource, read } from "../../evidence/byte_source.ts";
import { attempt } from "../attempt.ts";
import { hasMagic } from "../bytes.ts";
import { BOOT_SIZE, isNtfsBoot, parseBoot } from "../ntfs/boot.ts";
import type { Extent } from "./partition.ts";

const MIB = 1024 * 1024;
/** Partitions start on a track of 63 sectors, on 64 KiB or, since Vista, on a MiB. */
const ALIGNMENTS = [512, 63 * 512, 64 * 1024, MIB];
/** In MiB, what may lie before a volume: a table, and a boot or reserved partition that is not NTFS. */
const REACH = 1024;

interface Unlisted {
  /** The NTFS volumes of partitions that were deleted, or whose table was wiped. */
  volumes: Extent[];
  /** How many bytes belong to neither those nor a listed partition. */
  spare: number;
}

/** What lies outside the `listed` partitions. Each gap is searched for its first GiB. */
export function unlisted(disk: ByteSource, listed: Extent[]): Unlisted {
  const found: Unlisted = { volumes: [], spare: 0 };
  let from = 0;
  const inOrder = listed.toSorted((a, b) => a.offset - b.offset);
  for (const { offset, length } of [...inOrder, { offset: disk.size, length: 0 }]) {
    const to = Math.min(offset, disk.size);
    for (let volume; (volume = firstVolume(disk, from, to));) {
      found.volumes.push(volume);
      found.spare += volume.offset - from;
      from = volume.offset + volume.length;
    }
    found.spare += Math.max(0, to - from);
    from = Math.max(from, offset + length);
  }
  return found;
}

/** The first NTFS volume that starts between two offsets. */
export function firstVolume(
  disk: ByteSource,
  from: number,
  to: number,
): Extent | undefined {
  const next = (step: number, skip: number): number => (Math.ceil(from / step) + skip) * step;
  const starts = [
    ...ALIGNMENTS.flatMap((step) => [next(step, 0), next(step, 1)]),
    ...Array.from({ length: Math.min(REACH, (to - from) / MIB + 1) }, (_, skip) => next(MIB, skip)),
  ];
  for (const offset of starts.filter((start) => start < to).sort((a, b) => a - b)) {
    const length = attempt(() => volumeLength(disk, offset));
    if (length) return { offset, length };
  }
}

/** A boot sector alone may be a backup or a leftover, so its `$MFT` must be there too. */
function volumeLength(disk: ByteSource, offset: number): number | undefined {
  const sector = read(disk, offset, BOOT_SIZE);
  if (!isNtfsBoot(sector)) return undefined;
  const { mftOffset, volumeSize, sectorSize } = parseBoot(sector);
  const isThere = mftOffset < volumeSize && hasMagic(read(disk, offset + mftOffset, 4), "FILE");
  return isThere ? volumeSize + sectorSize : undefined;
}
