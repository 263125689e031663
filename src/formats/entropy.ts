/** How often each value of a byte occurs. */
export function countBytes(bytes: Uint8Array): Float64Array {
  const counts = new Float64Array(256);
  for (let at = 0; at < bytes.length; at++) counts[bytes[at]]++;
  return counts;
}

/** Shannon entropy in bits a byte, to three decimals: 0 for one value repeated, 8 for noise. */
export function entropyOf(counts: Float64Array): number {
  const size = counts.reduce((sum, count) => sum + count);
  const bits = counts.reduce((sum, n) => n === 0 ? sum : sum + n / size * Math.log2(size / n), 0);
  return Math.round(bits * 1000) / 1000;
}
