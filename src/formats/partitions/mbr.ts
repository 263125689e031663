import { type ByteSource, read } from "../../evidence/byte_source.ts";
import { hasMagic, viewOf } from "../bytes.ts";
import type { Partition } from "./partition.ts";

const TABLE = 446;
const EXTENDED = [0x05, 0x0f, 0x85];
const PROTECTIVE = 0xee;
const MAX_LOGICAL = 256;

/** A used slot of a partition table, in sectors. */
interface Slot {
  index: number;
  type: number;
  first: number;
  count: number;
}

function isSigned(sector: Uint8Array): boolean {
  return hasMagic(sector, "\x55\xaa", 510);
}

/** The used slots of a boot record. There are none when it is not a partition table. */
export function slotsOf(sector: Uint8Array): Slot[] {
  return usedSlots(sector).filter(({ first }) => first > 0);
}

function usedSlots(sector: Uint8Array): Slot[] {
  const indexes = [0, 1, 2, 3];
  if (!isSigned(sector) || indexes.some((index) => sector[TABLE + index * 16] & 0x7f)) return [];
  const view = viewOf(sector);
  return indexes.map((index) => ({
    index,
    type: sector[TABLE + index * 16 + 4],
    first: view.getUint32(TABLE + index * 16 + 8, true),
    count: view.getUint32(TABLE + index * 16 + 12, true),
  })).filter(({ type, count }) => type !== 0 && count > 0);
}

/** Whether a slot only keeps older programs away from a GPT disk. */
export function isProtective({ type }: Slot): boolean {
  return type === PROTECTIVE;
}

/** The partitions of an MBR disk, with the logical ones where their extended partition is listed. */
export function readMbr(
  disk: ByteSource,
  slots: Slot[],
): { sectorSize: number; partitions: Partition[]; problems: string[] } {
  const sectorSize = guessSectorSize(disk, slots);
  const partitions: Partition[] = [];
  const problems: string[] = [];
  const add = ({ index, type, first, count }: Slot, table: number): number =>
    partitions.push({
      name: `p${partitions.length + 1}`,
      offset: (table + first) * sectorSize,
      length: count * sectorSize,
      type: `0x${type.toString(16).padStart(2, "0")}`,
      label: null,
      entry: { offset: table * sectorSize + TABLE + index * 16, length: 16 },
    });

  // A logical partition counts from its own table, and the next table from the first.
  const follow = (first: number): string | undefined => {
    const seen = new Set<number>();
    for (let table = first; !seen.has(table);) {
      if (seen.add(table).size > MAX_LOGICAL) return `is longer than ${MAX_LOGICAL} tables`;
      const sector = read(disk, table * sectorSize, 512);
      if (!isSigned(sector)) return `breaks off at sector ${table}`;
      const inner = usedSlots(sector);
      for (const slot of inner) if (!EXTENDED.includes(slot.type)) add(slot, table);
      const next = inner.find(({ type }) => EXTENDED.includes(type));
      if (!next) return undefined;
      table = first + next.first;
    }
    return "loops";
  };

  for (const slot of slots) {
    if (!EXTENDED.includes(slot.type)) add(slot, 0);
    else {
      const fault = follow(slot.first);
      if (fault) problems.push(`the chain of extended partitions ${fault}`);
    }
  }
  return { sectorSize, partitions, problems };
}

/** An MBR does not say. The size that finds boot records wins, and then the one that fills the disk. */
function guessSectorSize(disk: ByteSource, slots: Slot[]): number {
  const [small, large] = [512, 4096].map((size) =>
    slots.filter(({ first }) => isSigned(read(disk, first * size, 512))).length
  );
  if (small !== large) return small > large ? 512 : 4096;
  const filled = Math.max(...slots.map(({ first, count }) => first + count)) * 4096 / disk.size;
  return filled > 0.99 && filled <= 1 ? 4096 : 512;
}
