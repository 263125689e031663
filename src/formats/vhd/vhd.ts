// Microsoft's "Virtual Hard Disk Image Format Specification". Its fields are big-endian.
import {
  type ByteSource,
  EvidenceError,
  read,
  readExactly,
  slice,
  UnsupportedError,
} from "../../evidence/byte_source.ts";
import { fromBlocks, zeros } from "../../evidence/stitch.ts";
import { hasMagic, viewOf } from "../bytes.ts";

const SECTOR = 512;
const FIXED = 2;
const DIFFERENCING = 4;
const UNUSED = 0xffff_ffff;

export interface VirtualDisk {
  disk: ByteSource;
  problems: string[];
}

export function differencingError(): UnsupportedError {
  return new UnsupportedError(
    "a differencing disk holds only changes to its parent: merge copies of both with Merge-VHD",
  );
}

/** The disk in a fixed or dynamic VHD. */
export function openVhd(file: ByteSource): VirtualDisk {
  const end = readExactly(file, Math.max(0, file.size - SECTOR), SECTOR, "its footer");
  const ended = isSound(end, "conectix", 64);
  const problems = ended ? [] : ["its footer is missing or damaged, so it may be cut short"];
  // A dynamic disk starts with a copy of its footer, and a fixed one with the disk itself.
  const footer = ended ? end : read(file, 0, SECTOR);
  if (!hasMagic(footer, "conectix")) return { disk: file, problems };
  if (!isSound(footer, "conectix", 64)) throw new EvidenceError("both its footers are damaged");
  const fields = viewOf(footer);
  const [size, type] = [Number(fields.getBigUint64(48)), fields.getUint32(60)];
  if (type === DIFFERENCING) throw differencingError();
  const disk = type === FIXED
    ? slice(file, 0, file.size - SECTOR)
    : dynamicDisk(file, Number(fields.getBigUint64(16)), size);
  return { disk, problems };
}

function dynamicDisk(file: ByteSource, headerOffset: number, size: number): ByteSource {
  const header = readExactly(file, headerOffset, 1024, "the dynamic disk header");
  const fields = viewOf(header);
  const [table, blocks] = [Number(fields.getBigUint64(16)), fields.getUint32(28)];
  const blockSize = fields.getUint32(32);
  if (!isSound(header, "cxsparse", 36) || blockSize < SECTOR) {
    throw new EvidenceError("its dynamic disk header is damaged");
  }
  const bitmap = Math.ceil(blockSize / SECTOR / 8 / SECTOR) * SECTOR;
  return fromBlocks(Math.min(size, blocks * blockSize), blockSize, (index) => {
    const sector = viewOf(readExactly(file, table + index * 4, 4, "the block table")).getUint32(0);
    return sector === UNUSED ? zeros(blockSize) : slice(file, sector * SECTOR + bitmap, blockSize);
  });
}

/** The checksum is the complement of the sum of every other byte. */
function isSound(bytes: Uint8Array, cookie: string, at: number): boolean {
  if (bytes.length < SECTOR || !hasMagic(bytes, cookie)) return false;
  const sum = bytes.reduce((total, byte, i) => i >= at && i < at + 4 ? total : total + byte, 0);
  return ~sum === viewOf(bytes).getInt32(at);
}
