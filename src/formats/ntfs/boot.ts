// NTFS structures are named as in https://flatcap.github.io/linux-ntfs/ntfs/
import { type ByteSource, EvidenceError, read } from "../../evidence/byte_source.ts";
import { attempt } from "../attempt.ts";
import { hasMagic, Struct } from "../bytes.ts";

export const BOOT_SIZE = 512;

/** A volume's geometry, in bytes. */
export interface Boot {
  sectorSize: number;
  clusterSize: number;
  recordSize: number;
  indexSize: number;
  /** Without the last sector, which holds the backup of this one. */
  volumeSize: number;
  mftOffset: number;
  mirrorOffset: number;
  /** Sixteen hex digits. Windows shows the last eight. */
  serial: string;
}

export function isNtfsBoot(head: Uint8Array): boolean {
  return hasMagic(head, "NTFS    ", 3);
}

export function parseBoot(bytes: Uint8Array): Boot {
  if (!isNtfsBoot(bytes)) throw new EvidenceError("the boot sector has no NTFS signature");
  const boot = new Struct(bytes, "the boot sector");
  // A count too large for its byte is stored as the negative of its power of two.
  const power = (byte: number): number => 2 ** (256 - byte);
  const sectorSize = sized("sector", boot.u16(0x0b), 256, 4096);
  const sectors = boot.u8(0x0d) > 0x80 ? power(boot.u8(0x0d)) : boot.u8(0x0d);
  const clusterSize = sized("cluster", sectors * sectorSize, 256, 2 * 1024 * 1024);
  const block = (byte: number): number => byte >= 0x80 ? power(byte) : byte * clusterSize;
  return {
    sectorSize,
    clusterSize,
    recordSize: sized("file record", block(boot.u8(0x40)), 1024, 4096),
    indexSize: sized("index block", block(boot.u8(0x44)), 512, 65536),
    volumeSize: boot.size64(0x28) * sectorSize,
    mftOffset: boot.size64(0x30) * clusterSize,
    mirrorOffset: boot.size64(0x38) * clusterSize,
    serial: boot.u64(0x48).toString(16).toUpperCase().padStart(16, "0"),
  };
}

function sized(what: string, size: number, least: number, most: number): number {
  if (size >= least && size <= most && Number.isInteger(Math.log2(size))) return size;
  throw new EvidenceError(`the boot sector gives an impossible ${what} size of ${size} bytes`);
}

/** The copy in a volume's last sector, if it describes a volume that ends there. */
export function backupBoot(volume: ByteSource): Uint8Array | undefined {
  return [512, 4096].filter((sectorSize) => sectorSize < volume.size).map((sectorSize) =>
    read(volume, volume.size - sectorSize, BOOT_SIZE)
  ).find((bytes) => {
    const boot = attempt(() => parseBoot(bytes));
    return boot && boot.volumeSize + boot.sectorSize === volume.size;
  });
}
