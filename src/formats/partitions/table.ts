import { type ByteSource, EvidenceError, read } from "../../evidence/byte_source.ts";
import { attempt } from "../attempt.ts";
import { bufferOf } from "../bytes.ts";
import { type GptCopy, readGptCopy } from "./gpt.ts";
import { isProtective, readMbr, slotsOf } from "./mbr.ts";
import type { Partition } from "./partition.ts";
import { GPT_MAGIC, SECTOR_SIZES } from "./signature.ts";
import { firstVolume } from "./unlisted.ts";

/** Converting a disk to a VHD rounds it up to whole cylinders, of at most 2 MiB. */
const MAX_PADDING = 4 * 1024 * 1024;

export interface PartitionTable {
  sectorSize: number;
  partitions: Partition[];
  /** Absent on an MBR disk. */
  gpt?: { primary: GptCopy; backup: GptCopy };
  problems: string[];
}

/** Reads a disk's MBR or GPT; a GPT through its backup when the primary is damaged. */
export function readPartitionTable(disk: ByteSource): PartitionTable {
  const slots = slotsOf(read(disk, 0, 512));
  const protective = slots.find(isProtective);
  // A disk that was changed from GPT to MBR can keep the old backup, so a real MBR comes first.
  if (slots.length > 0 && !protective) return readMbr(disk, slots);

  const tables = SECTOR_SIZES.map((sectorSize): Required<PartitionTable> => {
    const primary = readGptCopy(disk, 1, sectorSize);
    // An image can be longer than its disk, so the last sector is only one place to look.
    const last = Math.max(2, Math.floor(disk.size / sectorSize) - 1);
    const backups = [primary.alternate ?? last, protective?.count ?? last, last]
      .concat(isIntact(primary) ? [] : attempt(() => lastHeader(disk, sectorSize)) ?? [])
      .flatMap((sector) => attempt(() => readGptCopy(disk, sector, sectorSize)) ?? []);
    const backup = backups.find(isIntact) ?? backups[0] ??
      { state: "missing", place: { offset: last * sectorSize, length: 0 }, partitions: [] };
    return {
      sectorSize,
      partitions: (isIntact(primary) ? primary : backup).partitions,
      gpt: { primary, backup },
      problems: isIntact(primary)
        ? []
        : [`the primary GPT is ${primary.state}, so its backup was used`],
    };
  });
  const table = tables.find(({ gpt }) => isIntact(gpt.primary)) ??
    tables.find(({ gpt }) => isIntact(gpt.backup));
  if (table) return table;
  if (firstVolume(disk, 0, disk.size)) {
    return { sectorSize: 512, partitions: [], problems: ["its partition table is wiped or empty"] };
  }
  const { primary, backup } = tables[0].gpt;
  throw new EvidenceError(
    `the primary GPT is ${primary.state} and its backup is ${backup.state}. ` +
      "Recover the partitions, for example with TestDisk, and give an image of each.",
  );
}

/** The sector of the last GPT header near the end of an image. */
function lastHeader(disk: ByteSource, sectorSize: number): number | undefined {
  const from = Math.max(2 * sectorSize, disk.size - MAX_PADDING);
  const at = bufferOf(read(disk, from, MAX_PADDING)).lastIndexOf(GPT_MAGIC);
  return at < 0 ? undefined : Math.floor((from + at) / sectorSize);
}

function isIntact({ state }: GptCopy): boolean {
  return state === "intact";
}
