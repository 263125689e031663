// https://github.com/msuhanov/regf
import { EvidenceError } from "../../evidence/byte_source.ts";
import { hasMagic, Struct } from "../bytes.ts";
import { utf16z } from "../text.ts";

/** Where the hive bins start. Every offset in a hive counts from here. */
export const BINS = 4096;
export const SECTOR = 512;

/** The header of a hive, of which each transaction log has a copy. */
export interface BaseBlock {
  primarySequence: number;
  secondarySequence: number;
  written: bigint;
  rootCell: number;
  binsSize: number;
  /** The last 31 characters of the hive's path. */
  fileName: string;
  /** Its checksum holds. */
  intact: boolean;
  /** It was being written, so its newest state is in the logs. */
  dirty: boolean;
}

export function parseBaseBlock(bytes: Uint8Array): BaseBlock {
  if (!hasMagic(bytes, "regf")) throw new EvidenceError("it has no registry hive signature");
  const block = new Struct(bytes, "base block");
  const intact = checksum(block) === block.u32(508);
  return {
    primarySequence: block.u32(4),
    secondarySequence: block.u32(8),
    written: block.u64(12),
    rootCell: block.u32(36),
    binsSize: block.u32(40),
    fileName: utf16z(block.slice(48, 64)),
    intact,
    dirty: !intact || block.u32(4) !== block.u32(8),
  };
}

export function checksum(block: Struct): number {
  let sum = 0;
  for (let at = 0; at < 508; at += 4) sum ^= block.u32(at);
  return sum === 0 ? 1 : sum === -1 ? 0xfffffffe : sum >>> 0;
}
