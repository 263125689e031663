// Millions of lines, put together as bytes: a string for each would cost more than the parsing.
import { Buffer } from "node:buffer";
import { type Links, MAX_NAME } from "../../formats/ntfs/links.ts";

const CHUNK = 1024 * 1024;
const ZERO = 0x30;
const SECONDS_A_DAY = 86400;
const DAYS_TO_YEAR_10000 = 3_067_671;
const POWERS = Int32Array.from({ length: 10 }, (_, power) => 10 ** power);
/** The digits of 00 to 99. */
const PAIRS = Buffer.from(Array.from({ length: 100 }, (_, n) => `0${n}`.slice(-2)).join(""));

/** Printable ASCII that no format escapes. */
const PLAIN = Uint8Array.from(
  { length: 256 },
  (_, code) => Number(/(?!["%\\|])[ -~]/.test(String.fromCharCode(code))),
);

/** What {@link Writer.timeAt} fills in. */
export const BLANK_TIME = "0000-00-00T00:00:00.0000000Z";

/** Since 1601. 2^32 ticks are 429 seconds and 4,967,296 ticks: exact until the year 26000. */
export function secondsOf(low: number, high: number): number {
  return high * 429 + Math.floor((high * 4_967_296 + low) / 1e7);
}

/** Fills one buffer while the other goes to disk. Await `flush` whenever it is `full`. */
export class Writer {
  used = 0;
  #buffer = Buffer.allocUnsafe(2 * CHUNK);
  #spare = Buffer.allocUnsafe(2 * CHUNK);
  #writing: Promise<void> = Promise.resolve();
  readonly #dates = new Int32Array(DAYS_TO_YEAR_10000);

  constructor(readonly file: Pick<Deno.FsFile, "write">) {}

  get full(): boolean {
    return this.used >= CHUNK;
  }

  byte(byte: number): void {
    this.#room(1)[this.used++] = byte;
  }

  bytes(bytes: Uint8Array): void {
    this.#room(bytes.length).set(bytes, this.used);
    this.used += bytes.length;
  }

  text(text: string): void {
    this.used += this.#room(3 * text.length).write(text, this.used);
  }

  /** Writes text that needs no escaping in any format, or says that it does. */
  plain(text: string): boolean {
    const buffer = this.#room(text.length);
    const start = this.used;
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (code > 127 || PLAIN[code] === 0) return false;
      buffer[start + i] = code;
    }
    this.used += text.length;
    return true;
  }

  /** As `plain` does, with no string made of the name. */
  plainName(links: Links, link: number): boolean {
    const length = links.copyName(link, this.#room(MAX_NAME), this.used, PLAIN);
    if (length > 0) this.used += length;
    return length >= 0;
  }

  /** A whole number. */
  number(value: number): void {
    if (!(value >= 0 && value < 2 ** 31)) return void this.plain(String(value));
    let rest = value | 0;
    let count = rest < 100_000 ? 1 : 6;
    while (count < 10 && POWERS[count] <= rest) count++;
    const buffer = this.#room(count);
    const start = this.used;
    for (let at = start + count - 2; at >= start; at -= 2) {
      const higher = rest / 100 | 0;
      pair(buffer, at, rest - higher * 100);
      rest = higher;
    }
    if (count & 1) buffer[start] = ZERO + rest;
    this.used += count;
  }

  /** Writes again what has been written since the last flush. */
  repeat(start: number, end: number): void {
    this.#room(end - start).copyWithin(this.used, start, end);
    this.used += end - start;
  }

  /** Fills in a {@link BLANK_TIME} with a FILETIME from before the year 10000. */
  timeAt(at: number, low: number, high: number): void {
    const buffer = this.#buffer;
    const seconds = secondsOf(low, high);
    const day = Math.floor(seconds / SECONDS_A_DAY) | 0;
    const clock = seconds - day * SECONDS_A_DAY | 0;
    const date = this.#dates[day] ||= dateOf(day);
    const ticks = high * 4_967_296 + low - (seconds - high * 429) * 1e7 | 0;
    pair(buffer, at, date / 1_000_000 | 0);
    pair(buffer, at + 2, (date / 10_000 | 0) % 100);
    pair(buffer, at + 5, (date / 100 | 0) % 100);
    pair(buffer, at + 8, date % 100);
    pair(buffer, at + 11, clock / 3600 | 0);
    pair(buffer, at + 14, (clock / 60 | 0) % 60);
    pair(buffer, at + 17, clock % 60);
    buffer[at + 20] = ZERO + (ticks / 1_000_000 | 0);
    pair(buffer, at + 21, (ticks / 10_000 | 0) % 100);
    pair(buffer, at + 23, (ticks / 100 | 0) % 100);
    pair(buffer, at + 25, ticks % 100);
  }

  async flush(): Promise<void> {
    await this.#writing;
    this.#writing = this.#write(this.#buffer.subarray(0, this.used));
    // A failure is thrown by the next flush.
    this.#writing.catch(() => {});
    [this.#buffer, this.#spare, this.used] = [this.#spare, this.#buffer, 0];
  }

  async finish(): Promise<void> {
    await this.flush();
    await this.#writing;
  }

  async #write(bytes: Uint8Array): Promise<void> {
    for (let at = 0; at < bytes.length;) at += await this.file.write(bytes.subarray(at));
  }

  #room(length: number): Buffer {
    if (this.used + length > this.#buffer.length) {
      this.#buffer = Buffer.concat([this.#buffer], 2 * (this.used + length));
    }
    return this.#buffer;
  }
}

function pair(buffer: Uint8Array, at: number, value: number): void {
  buffer[at] = PAIRS[2 * value];
  buffer[at + 1] = PAIRS[2 * value + 1];
}

/** A day since 1601 as a number: 20201213. */
function dateOf(day: number): number {
  return Number(
    new Date(Date.UTC(1601, 0, 1 + day)).toISOString().slice(0, 10).replaceAll("-", ""),
  );
}
