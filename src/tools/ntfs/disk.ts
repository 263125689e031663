import { type ByteSource, read, slice } from "../../evidence/byte_source.ts";
import { attempt } from "../../formats/attempt.ts";
import { FOREIGN_HEAD, foreignVolume, isZero } from "../../formats/partitions/signature.ts";
import { backupBoot, isNtfsBoot } from "../../formats/ntfs/boot.ts";
import { serviceRole } from "../../formats/partitions/partition.ts";
import { type PartitionTable, readPartitionTable } from "../../formats/partitions/table.ts";
import { unlisted } from "../../formats/partitions/unlisted.ts";
import type { Member, Reading, Source } from "../source.ts";
import { ntfsVolume, otherVolume } from "./images.ts";

/** What aligning partitions leaves over. */
const USUAL_SPARE = 16 * 1024 * 1024;
const SAMPLES = 64;
const SAMPLE_SIZE = 128 * 1024;

/** A disk's partitions, as members. */
export function openDisk({ bytes }: Source): Reading<PartitionTable> {
  const table = readPartitionTable(bytes);
  const problems = [...table.problems];
  const notes: string[] = [];
  const members = table.partitions.flatMap((partition): Member[] => {
    const { name } = partition;
    const content = slice(bytes, partition.offset, partition.length);
    if (content.size < partition.length) {
      problems.push(
        `the image is cut short: it has ${content.size} of ${name}'s ${partition.length} bytes`,
      );
    }
    if (content.size === 0) return [];
    const member = { name, size: content.size, open: () => content };
    // Content decides before type, so that a type is no place to hide a volume.
    if (holdsNtfs(content)) return [{ ...member, kind: ntfsVolume }];
    const role = serviceRole(partition) ??
      (attempt(() => looksBlank(content)) && "blank where sampled");
    if (!role) return [{ ...member, kind: otherVolume }];
    notes.push(`${name} (${role}) is not examined`);
    // With no head it is of no kind, and stays within reach of the tools.
    return [{ ...member, head: () => Promise.resolve(new Uint8Array()) }];
  });
  if (table.partitions.length + problems.length === 0) {
    problems.push("the table lists no partitions");
  }
  const { volumes, spare } = unlisted(bytes, table.partitions);
  for (const [index, { offset, length }] of volumes.entries()) {
    const [name, content] = [`unlisted${index + 1}`, slice(bytes, offset, length)];
    members.push({ name, size: content.size, open: () => content, kind: ntfsVolume });
    notes.push(`${name}, at offset ${offset}, is an NTFS volume that the table does not list`);
  }
  if (spare > USUAL_SPARE) notes.push(`${spare} bytes outside any partition are not examined`);
  const note = notes.join("; ") || undefined;
  return { value: table, records: table.partitions.length, problems, note, members };
}

function holdsNtfs(content: ByteSource): boolean {
  const head = attempt(() => read(content, 0, FOREIGN_HEAD)) ?? new Uint8Array();
  // A volume that was formatted again still ends in the old one's backup boot sector.
  return isNtfsBoot(head) || (!foreignVolume(head) && !!attempt(() => backupBoot(content)));
}

/** Samples the start, the end and even steps between: reading it all could take hours. */
function looksBlank(content: ByteSource): boolean {
  const step = Math.max(0, content.size - SAMPLE_SIZE) / SAMPLES;
  for (let i = 0; i <= SAMPLES; i++) {
    if (!isZero(read(content, Math.ceil(i * step), SAMPLE_SIZE))) return false;
  }
  return true;
}
