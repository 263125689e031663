/** E01 to E99, then EAA to ZZZ, in the first segment's case. */
export function segmentName(first: string, number: number): string {
  const initial = first.charCodeAt(first.length - 3);
  if (number < 100) return first.slice(0, -2) + String(number).padStart(2, "0");
  const [a, n] = [initial >= 97 ? 97 : 65, number - 100];
  const letters = [initial + Math.floor(n / 676), a + Math.floor(n / 26) % 26, a + n % 26];
  return first.slice(0, -3) + String.fromCharCode(...letters);
}
