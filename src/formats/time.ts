/** A FILETIME counts 100 ns ticks from 1601. It does not fit a `number`. */
export const TICKS_PER_SECOND = 10_000_000n;
const UNIX_EPOCH = 116_444_736_000_000_000n;
const ISO = /^([+-]\d{6}|\d{4})(-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[+-]\d\d:\d\d)$/;

/** UTC ISO 8601 with seven decimals. Years past 9999 take the expanded form, `+030828-…`. */
export function formatTime(filetime: bigint): string {
  const seconds = Number(filetime / TICKS_PER_SECOND - UNIX_EPOCH / TICKS_PER_SECOND);
  const fraction = String(filetime % TICKS_PER_SECOND).padStart(7, "0");
  return `${new Date(seconds * 1000).toISOString().slice(0, -4)}${fraction}Z`;
}

/** As {@link formatTime}, where zero means that the time was never set. */
export function formatOptionalTime(filetime: bigint): string | null {
  return filetime === 0n ? null : formatTime(filetime);
}

/** The FILETIME of an ISO 8601 time that has a zone. Throws a `RangeError` for other text. */
export function parseTime(iso: string): bigint {
  const [, year, rest, fraction = "", zone] = ISO.exec(iso) ?? [];
  const milliseconds = Date.parse(`${year}${rest}${zone}`);
  if (Number.isNaN(milliseconds)) throw new RangeError(`"${iso}" is not an ISO 8601 time`);
  return fromUnixMilliseconds(milliseconds) + BigInt(fraction.padEnd(7, "0").slice(0, 7));
}

export function fromUnixMilliseconds(milliseconds: number): bigint {
  return BigInt(Math.round(milliseconds)) * 10_000n + UNIX_EPOCH;
}

/** Seconds from one formatted time to another; negative when `to` is the earlier. */
export function secondsBetween(from: string, to: string): number {
  return Number(parseTime(to) - parseTime(from)) / Number(TICKS_PER_SECOND);
}

/** Whether both times are known, and the first is the earlier by more than `slack` seconds. */
export function precedes(a?: string | null, b?: string | null, slack = 0): boolean {
  return !!a && !!b && secondsBetween(a, b) > slack;
}

/** Whether both times are known, and at most `seconds` apart. */
export function areWithin(seconds: number, a?: string | null, b?: string | null): boolean {
  return !!a && !!b && Math.abs(secondsBetween(a, b)) <= seconds;
}

/** The present, in the product's one time format. */
export function now(): string {
  return formatTime(fromUnixMilliseconds(Date.now()));
}

/** A column of FILETIMEs as 32-bit halves, low then high, which are read with no `bigint`. */
export function halvesOf(times: BigUint64Array): Uint32Array {
  return new Uint32Array(times.buffer, times.byteOffset, times.length * 2);
}
