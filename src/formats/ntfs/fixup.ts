// NTFS ends every 512 bytes of a record, index block or log page with a stamp, whatever the sector
// size, and keeps the bytes that the stamps displaced in the header's update sequence array.
const STRIDE = 512;

/** A block's content is untouched by fixups up to here. */
export const FIRST_FIXUP = STRIDE - 2;

/**
 * Whether the block of `size` bytes at `start` was written whole: it has every stamp or, as some
 * collectors save it, every stamp already replaced.
 */
export function isIntact(bytes: Uint8Array, start: number, size: number): boolean {
  const array = arrayOffset(bytes, start, size);
  if (array < 0) return false;
  let stamped = true;
  let restored = true;
  for (let tail = start + FIRST_FIXUP, saved = array + 2; tail < start + size; tail += STRIDE) {
    stamped &&= bytes[tail] === bytes[array] && bytes[tail + 1] === bytes[array + 1];
    restored &&= bytes[tail] === bytes[saved] && bytes[tail + 1] === bytes[saved + 1];
    saved += 2;
  }
  return stamped || restored;
}

/** Puts the displaced bytes back, in place, and says whether the block was intact. */
export function applyFixups(block: Uint8Array): boolean {
  const array = arrayOffset(block, 0, block.length);
  if (array < 0) return false;
  const intact = isIntact(block, 0, block.length);
  for (let tail = FIRST_FIXUP, saved = array + 2; tail < block.length; tail += STRIDE) {
    block[tail] = block[saved++];
    block[tail + 1] = block[saved++];
  }
  return intact;
}

/** Where the update sequence array lies, or -1 when it does not suit a block of this size. */
function arrayOffset(bytes: Uint8Array, start: number, size: number): number {
  const offset = bytes[start + 4] | bytes[start + 5] << 8;
  const count = bytes[start + 6] | bytes[start + 7] << 8;
  return (count - 1) * STRIDE === size && offset + count * 2 <= FIRST_FIXUP ? start + offset : -1;
}
