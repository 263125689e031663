import { type ByteSource, EvidenceError, MAX_READ } from "../../evidence/byte_source.ts";
import type { EvidenceFile, Source } from "../source.ts";

/** A zip of zips of a VHDX, with its partition table and volume, is five deep. */
const MAX_NESTING = 10;
/** Twice what Deflate makes of an empty disk. */
const MAX_RATIO = 2000;
const ALWAYS_ALLOWED = 256 * 1024 * 1024;

/** What listing one member counts for, so that a swarm of empty ones is bounded too. */
export const MEMBER_COST = 16 * 1024;

const expanded = new WeakMap<EvidenceFile, number>();

/** A file, then each container around it. */
function enclosing(file: EvidenceFile): EvidenceFile[] {
  return file.parent ? [file, ...enclosing(file.parent.file)] : [file];
}

export function checkNesting(container: EvidenceFile): void {
  if (enclosing(container).length <= MAX_NESTING) return;
  throw new EvidenceError(
    `containers are nested more than ${MAX_NESTING} deep, which is the limit: unpack the outer ones`,
  );
}

/** Counts bytes that come out of a file against all that the outermost file may expand to. */
export function expand(file: EvidenceFile, bytes: number): void {
  const outermost = enclosing(file).at(-1)!;
  const total = (expanded.get(outermost) ?? 0) + bytes;
  if (total > Math.max(ALWAYS_ALLOWED, outermost.size * MAX_RATIO)) {
    throw new EvidenceError(
      `${outermost.id} expands to more than ${MAX_RATIO} times its size, which is the limit: ` +
        "if you trust it, unpack it first",
    );
  }
  expanded.set(outermost, total);
}

/** A damaged or sparse file can claim more bytes than could ever be read. */
export function bounded(bytes: ByteSource, image: Source): ByteSource {
  if (bytes.size <= Math.max(image.bytes.size, MAX_READ)) return bytes;
  throw new EvidenceError(`it claims ${bytes.size} bytes, which is more than its volume has`);
}
