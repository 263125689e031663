// Millions of lines, written as bytes: a string for each time would cost more than the parsing.
import { Buffer } from "node:buffer";
import { closeSync, openSync, writeFileSync } from "node:fs";
import { formatTime, parseTime } from "../../formats/time.ts";
import {
  LAST_TIME,
  LAYOUTS,
  lineOf,
  type Origin,
  type Subject,
  type TimelineFormat,
} from "./layouts.ts";

const ROOM = 1024 * 1024;
const SECONDS_A_DAY = 86400;
/** FILETIMEs whose high word is below this have a four-digit year. */
const LATE = Number(parseTime(LAST_TIME) >> 32n);
const TEMPLATE = "0000-00-00T00:00:00.0000000Z";

/** A column of FILETIMEs as 32-bit words, low then high, which are read with no `bigint`. */
export function wordsOf(column: BigUint64Array): Uint32Array {
  return new Uint32Array(column.buffer, column.byteOffset, column.length * 2);
}

export class TimelineWriter {
  readonly #file: number;
  readonly #buffer = Buffer.allocUnsafe(ROOM);
  readonly #heads = new Map<string, Uint8Array>();
  readonly #dates = new Map<number, number>();
  #used = 0;
  #origin: Origin = { type: "", host: "", source: "" };
  #originText = "";
  #subject: Subject = { message: "", position: "" };
  /** Where the buffer has the end of this subject's last line, to be copied for its next. */
  #tailStart = 0;
  #tailEnd = 0;

  constructor(path: string, readonly format: TimelineFormat) {
    this.#file = openSync(path, "wx");
  }

  /** Says where the lines that follow come from. */
  from(origin: Origin): void {
    this.#origin = origin;
    if (this.format !== "bodyfile") this.#originText = LAYOUTS[this.format].origin(origin);
  }

  /** Says what the lines that follow are about. */
  about(subject: Subject): void {
    this.#subject = subject;
    this.#tailEnd = 0;
  }

  /** A line for a formatted time. */
  at(time: string, meaning: string): void {
    this.text(lineOf(this.format, time, meaning, this.#subject, this.#origin));
  }

  /** A line for the FILETIME at `index` in a column's {@link wordsOf}, unless it was never set. */
  atColumn(words: Uint32Array, index: number, meaning: string): void {
    const [low, high] = [words[index * 2], words[index * 2 + 1]];
    if (low === 0 && high === 0) return;
    // JSON takes up to six bytes for a character, and ECS has the path twice.
    const most = 1024 + 12 * this.#subject.message.length + 3 * this.#originText.length;
    if (this.format === "bodyfile" || high >= LATE || most > ROOM) {
      return this.at(formatTime(BigInt(high) << 32n | BigInt(low)), meaning);
    }
    if (this.#used + most > ROOM) this.#flush();
    const layout = LAYOUTS[this.format];
    const buffer = this.#buffer;
    let head = this.#heads.get(meaning);
    if (!head) {
      this.#heads.set(
        meaning,
        head = Buffer.from(layout.opening + TEMPLATE + layout.meaning(meaning)),
      );
    }
    buffer.set(head, this.#used);
    this.#time(this.#used + layout.opening.length, high, low);

    const start = this.#used + head.length;
    if (this.#tailEnd > 0) {
      buffer.copyWithin(start, this.#tailStart, this.#tailEnd);
      this.#used = start + this.#tailEnd - this.#tailStart;
    } else {
      this.#tailStart = start;
      this.#used = this.#tailEnd = start +
        buffer.write(layout.subject(this.#subject) + this.#originText, start);
    }
  }

  text(text: string): void {
    if (this.#used + 3 * text.length > ROOM) this.#flush();
    if (3 * text.length > ROOM) writeFileSync(this.#file, text);
    else this.#used += this.#buffer.write(text, this.#used);
  }

  [Symbol.dispose](): void {
    try {
      this.#flush();
    } finally {
      closeSync(this.#file);
    }
  }

  /** Fills in the digits of {@link TEMPLATE}. */
  #time(at: number, high: number, low: number): void {
    // 2^32 ticks are 429 seconds and 4,967,296 ticks, and so no product passes 2^53.
    const ticks = high * 4_967_296 + low;
    const carried = Math.floor(ticks / 1e7);
    const seconds = high * 429 + carried;
    const day = Math.floor(seconds / SECONDS_A_DAY);
    const clock = seconds - day * SECONDS_A_DAY | 0;
    const date = this.#dates.getOrInsertComputed(day, dateOf);
    this.#digits(at, 4, date / 10000 | 0);
    this.#digits(at + 5, 2, date / 100 | 0);
    this.#digits(at + 8, 2, date);
    this.#digits(at + 11, 2, clock / 3600 | 0);
    this.#digits(at + 14, 2, (clock / 60 | 0) % 60);
    this.#digits(at + 17, 2, clock % 60);
    this.#digits(at + 20, 7, ticks - carried * 1e7 | 0);
  }

  /** Writes the last `count` digits of a number. */
  #digits(at: number, count: number, value: number): void {
    for (let i = count - 1; i >= 0; i--, value = value / 10 | 0) {
      this.#buffer[at + i] = 0x30 + value % 10;
    }
  }

  #flush(): void {
    writeFileSync(this.#file, this.#buffer.subarray(0, this.#used));
    this.#used = this.#tailEnd = 0;
  }
}

/** A day since 1601 as a number: 20201213. */
function dateOf(day: number): number {
  return Number(
    new Date(Date.UTC(1601, 0, 1 + day)).toISOString().slice(0, 10).replaceAll("-", ""),
  );
}
