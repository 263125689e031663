import { type ByteSource, read } from "../../evidence/byte_source.ts";
import { bufferOf, hasMagic, Struct } from "../bytes.ts";

export const SECTOR_SIZES = [512, 4096];
export const GPT_MAGIC = "EFI PART";
/** How much of a volume shows every mark that {@link foreignVolume} knows. */
export const FOREIGN_HEAD = 66 * 1024;

/** The size of the disk's sectors, if its last one is the backup of a GPT. */
export function backupGptSectorSize(disk: ByteSource): number | undefined {
  return SECTOR_SIZES.find((size) => {
    const header = new Struct(read(disk, Math.max(0, disk.size - size), 32), "GPT header");
    return hasMagic(header.bytes, GPT_MAGIC) && (header.size64(24) + 1) * size === disk.size;
  });
}

/** A volume that we know and do not read. */
interface ForeignVolume {
  name: string;
  advice: string;
}

const LIST = "List it with disk_list_files, or copy its files out and give that folder.";
const COPY = "Mount it read-only, copy its files out and give that folder.";
const UNLOCK = "Unlock it with its key and give an image of the unlocked volume.";
const ASSEMBLE = "Assemble it read-only and give an image of each volume in it.";

/** Each with its marks: where one lies, and its bytes. */
const FOREIGN: [name: string, advice: string, ...marks: [number, string][]][] = [
  ["BitLocker", UNLOCK, [3, "-FVE-FS-"]],
  ["BitLocker To Go", UNLOCK, [3, "MSWIN4.1"], [424, "\x3b\xd6\x67\x49\x29\x2e\xd8\x4a"]],
  ["LUKS", UNLOCK, [0, "LUKS\xba\xbe"]],
  ["exFAT", LIST, [3, "EXFAT   "]],
  ["FAT32", LIST, [82, "FAT32   "], [510, "\x55\xaa"]],
  ["FAT16", LIST, [54, "FAT16   "], [510, "\x55\xaa"]],
  ["FAT12", LIST, [54, "FAT12   "], [510, "\x55\xaa"]],
  ["ReFS", COPY, [3, "ReFS\0\0\0\0"]],
  ["APFS", COPY, [32, "NXSB"]],
  ["HFS+", LIST, [1024, "H+\0\x04"]],
  ["HFSX", LIST, [1024, "HX\0\x05"]],
  ["XFS", COPY, [0, "XFSB\0"]],
  ["ext2, ext3 or ext4", LIST, [1080, "\x53\xef"], [1049, "\0\0\0"], [1097, "\0\0\0"]],
  ["LVM", ASSEMBLE, [512, "LABELONE"]],
  ["Linux RAID", ASSEMBLE, [4096, "\xfc\x4e\x2b\xa9"]],
  ["Storage Spaces", ASSEMBLE, [0, "SPACEDB "]],
  ["Linux swap", "Search it with extract_strings.", [4086, "SWAPSPACE2"]],
  ["ISO 9660", LIST, [32769, "CD001"]],
  ["Btrfs", COPY, [65600, "_BHRfS_M"]],
];

export function foreignVolume(head: Uint8Array): ForeignVolume | undefined {
  const found = FOREIGN.find(([, , ...marks]) =>
    marks.every(([at, magic]) => hasMagic(head, magic, at))
  );
  return found && { name: found[0], advice: found[1] };
}

export function isZero(bytes: Uint8Array): boolean {
  return bufferOf(bytes).equals(new Uint8Array(bytes.length));
}
