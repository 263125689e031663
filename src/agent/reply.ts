import { Buffer } from "node:buffer";

/**
 * A reply as JSON of at most `bytes`. Paging keeps most replies that short; one that is still too
 * long, because a single row is, has its longest texts and lists cut and says so.
 */
export function fit<T extends object>(reply: T, bytes: number): T & { clipped?: true } {
  let fitted: T & { clipped?: true } = reply;
  for (let most = 4096; most >= 1 && sizeOf(fitted) > bytes; most >>= 1) {
    const clipped = Object.entries(reply).map(([key, value]) => [key, clip(value, most)]);
    fitted = { ...Object.fromEntries(clipped), clipped: true };
  }
  return fitted;
}

function sizeOf(value: object): number {
  return Buffer.byteLength(JSON.stringify(value));
}

function clip(value: unknown, most: number): unknown {
  if (typeof value === "string") {
    const longest = Math.max(most, 256);
    return value.length > longest ? `${value.slice(0, longest).toWellFormed()}…` : value;
  }
  if (Array.isArray(value)) return value.slice(0, most).map((item) => clip(item, most));
  if (value === null || typeof value !== "object") return value;
  const fields = Object.entries(value).slice(0, Math.max(most, 32));
  return Object.fromEntries(fields.map(([key, field]) => [key, clip(field, most)]));
}
