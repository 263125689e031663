/** Sized, random-access, read-only bytes: a file, a zip member, a partition, an NTFS stream. */
export interface ByteSource {
  readonly size: number;
  /**
   * Fills `target` from `offset` and returns the count, which is short only at the end of the
   * source. Bytes that exist but cannot be read throw an {@link EvidenceError}.
   */
  readInto(target: Uint8Array, offset: number): number;
  /** Where these bytes, or the first of them, lie unchanged in a plain file, if they do. */
  onDisk?(offset: number, length: number): DiskPlace | undefined;
}

export interface DiskPlace {
  path: string;
  offset: number;
  length: number;
}

/** Evidence is damaged, cut short or past a limit. The message names the cause for the examiner. */
export class EvidenceError extends Error {
  override name = "EvidenceError";
}

/** Evidence is of a kind that we recognise and cannot read. The message says what to do. */
export class UnsupportedError extends EvidenceError {
  override name = "UnsupportedError";
}

/** The most that one {@link read} allocates, whatever length the evidence claims. */
export const MAX_READ = 1024 * 1024 * 1024;

/** Up to `length` bytes from `offset`; fewer where the source ends first. */
export function read(source: ByteSource, offset = 0, length: number = source.size): Uint8Array {
  const available = Math.max(0, Math.min(length, source.size - offset));
  if (available > MAX_READ) {
    throw new EvidenceError(`${available} bytes is more than the ${MAX_READ} that are read whole`);
  }
  const bytes = new Uint8Array(available);
  return available === 0 ? bytes : bytes.subarray(0, source.readInto(bytes, offset));
}

/** Exactly `length` bytes from `offset`, or an error that says `what` is cut short. */
export function readExactly(
  source: ByteSource,
  offset: number,
  length: number,
  what: string,
): Uint8Array {
  const fits = offset >= 0 && length >= 0 && offset + length <= source.size;
  const bytes = fits ? read(source, offset, length) : undefined;
  if (bytes?.length === length) return bytes;
  throw new EvidenceError(
    `${what} is cut short: it needs ${length} bytes at offset ${offset} of ${source.size}`,
  );
}

/** Bytes that are already in memory. */
export function fromBytes(bytes: Uint8Array): ByteSource {
  return {
    size: bytes.length,
    readInto(target: Uint8Array, offset: number): number {
      const part = bytes.subarray(offset, offset + target.length);
      target.set(part);
      return part.length;
    },
  };
}

/** A window on another source, cut short where that source ends. */
export function slice(source: ByteSource, start: number, length: number): ByteSource {
  const size = Math.max(0, Math.min(length, source.size - start));
  return {
    size,
    readInto: (target: Uint8Array, offset: number): number =>
      offset >= size ? 0 : source.readInto(target.subarray(0, size - offset), start + offset),
    onDisk: (offset, length) => source.onDisk?.(start + offset, Math.min(length, size - offset)),
  };
}
