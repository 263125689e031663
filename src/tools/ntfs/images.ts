import { type ByteSource, read, UnsupportedError } from "../../evidence/byte_source.ts";
import { attempt } from "../../formats/attempt.ts";
import { hasMagic } from "../../formats/bytes.ts";
import { backupBoot, isNtfsBoot } from "../../formats/ntfs/boot.ts";
import type { Volume } from "../../formats/ntfs/volume.ts";
import { slotsOf } from "../../formats/partitions/mbr.ts";
import {
  backupGptSectorSize,
  FOREIGN_HEAD,
  foreignVolume,
  GPT_MAGIC,
  SECTOR_SIZES,
} from "../../formats/partitions/signature.ts";
import type { PartitionTable } from "../../formats/partitions/table.ts";
import { firstVolume } from "../../formats/partitions/unlisted.ts";
import { isNamedAsImage } from "../containers/unreadable.ts";
import type { EvidenceFile, SourceKind } from "../source.ts";

const SMALLEST_IMAGE = 64 * 1024;

/**
 * An image whose start was wiped is known by a `sign` further in. One that was formatted again keeps
 * such signs too, so a start that makes sense comes first.
 */
function survives(
  file: EvidenceFile,
  head: Uint8Array,
  sign: (bytes: ByteSource) => unknown,
): boolean {
  if (file.size < SMALLEST_IMAGE || file.size % 512 !== 0) return false;
  // A file that offers its head is costly to open.
  if (file.head || slotsOf(head).length > 0 || foreignVolume(head)) return false;
  const bytes = file.open();
  return !(bytes instanceof Promise) && attempt(() => sign(bytes)) !== undefined;
}

export const ntfsVolume: SourceKind<Volume> = {
  kind: "ntfs",
  class: "mft",
  container: true,
  image: true,
  recognise: (file, head) => isNtfsBoot(head) || survives(file, head, backupBoot),
  read: async (source, context) => (await import("./volume.ts")).openVolume(source, context),
};

export const disk: SourceKind<PartitionTable> = {
  kind: "partitions",
  class: "partitions",
  container: true,
  image: true,
  recognise: (file, head) =>
    slotsOf(head).length > 0 || SECTOR_SIZES.some((size) => hasMagic(head, GPT_MAGIC, size)) ||
    survives(file, head, backupGptSectorSize) ||
    (isNamedAsImage(file) && survives(file, head, (bytes) => firstVolume(bytes, 0, bytes.size))),
  read: async (source) => (await import("./disk.ts")).openDisk(source),
};

/** A volume that is not NTFS. It is named in coverage, and not read. */
export const otherVolume: SourceKind<never> = {
  kind: "filesystem",
  class: "filesystem",
  image: true,
  recognise: (file, head) => file.size % 512 === 0 && foreignVolume(head) !== undefined,
  read({ bytes }) {
    const known = foreignVolume(read(bytes, 0, FOREIGN_HEAD));
    throw new UnsupportedError(
      known
        ? `${known.name} is not examined. ${known.advice}`
        : "it holds no file system that is known, and may be encrypted or wiped. Unlock or carve it.",
    );
  },
};
