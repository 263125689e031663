import { formatTime, fromUnixMilliseconds } from "../time.ts";

export type DateOrder = "dmy" | "mdy";

/** A time, and the steps in seconds that its spelling and its value can tell apart. */
interface ReadTime {
  /** `null` before 1601: .NET writes a time that was never set as the year 1. */
  time: string | null;
  written: number;
  significant: number;
}

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const CLOCK =
  /(?:T|,?\s+)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*(?:([ap])\.?m\.?)?\s*(?:Z|UTC|GMT)?\s*(?:([+-])(\d\d):?(\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4})[-/.]?(\d\d?)[-/.]?(\d\d?)$/;
const YEAR_LAST = /^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b/;
const NAMED =
  /^(?:[a-z]+,? )??(?:(\d\d?)[-. ]+([a-z]{3,})|([a-z]{3,})\.? +(\d\d?))[-.,\s]+(\d{4}|\d\d)$/i;
/** Days since 1899-12-30, which is what a spreadsheet holds. */
const SERIAL = /^\d{5}([.,]\d+)?$/;
/** Most of what tools write: all seven digits, in UTC, on a day that every month has. */
const EXACT =
  /^(19|20)\d\d-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])[ T]([01]\d|2[0-3])(:[0-5]\d){2}\.\d{6}[1-9](Z|\+00:00)?$/;
const DAY = 86_400;
/** No time is spelled at such length, and the patterns slow with the square of a run of spaces. */
const MAX_LENGTH = 100;

/** The order that a date such as 25/02/2024 can only have. */
export function orderShownBy(text: string): DateOrder | undefined {
  const [, first, second] = YEAR_LAST.exec(text) ?? [];
  return +first > 12 ? "dmy" : +second > 12 ? "mdy" : undefined;
}

/** Reads a time as tools and spreadsheets spell it. `order` is asked only about 01/02/2024. */
export function readTime(text: string, order: () => DateOrder): ReadTime | undefined {
  if (EXACT.test(text)) {
    return {
      time: `${text.slice(0, 10)}T${text.slice(11, 27)}Z`,
      written: 1e-7,
      significant: 1e-7,
    };
  }
  if (text.length > MAX_LENGTH) return undefined;
  if (SERIAL.test(text)) return fromSerial(text);
  const clock = CLOCK.exec(text);
  const date = readDate(text.slice(0, clock?.index), order);
  if (!date) return undefined;
  const [year, month, day] = date;
  const [, hour = "0", minute = "0", second, fraction = "", half, sign, zoneHours, zoneMinutes] =
    clock ?? [];
  const written = !clock ? DAY : !second ? 60 : step(fraction.length);
  const significant = Math.max(written, step(fraction.replace(/0+$/, "").length));
  if (year < 1601) return { time: null, written, significant };
  const hours = half ? +hour % 12 + (half.toLowerCase() === "p" ? 12 : 0) : +hour;
  const local = new Date(Date.UTC(year, month - 1, day, hours, +minute, +(second ?? 0)));
  const real = local.getUTCMonth() === month - 1 && local.getUTCDate() === day;
  if (!real || +minute > 59 || +second > 59) return undefined;
  const east = sign ? +`${sign}1` * (+zoneHours * 60 + +(zoneMinutes ?? 0)) : 0;
  const whole = new Date(local.getTime() - east * 60_000).toISOString().slice(0, -4);
  return { time: `${whole}${fraction.padEnd(7, "0").slice(0, 7)}Z`, written, significant };
}

function readDate(text: string, order: () => DateOrder): number[] | undefined {
  let found = YEAR_FIRST.exec(text);
  if (found) return [+found[1], +found[2], +found[3]];
  if ((found = YEAR_LAST.exec(text))?.[0] === text) {
    const [, first, second, year] = found!;
    const dayFirst = +first === +second || (orderShownBy(text) ?? order()) === "dmy";
    return dayFirst ? [fullYear(year), +second, +first] : [fullYear(year), +first, +second];
  }
  if (!(found = NAMED.exec(text))) return undefined;
  const month = MONTHS.indexOf((found[2] ?? found[3]).slice(0, 3).toLowerCase()) + 1;
  return [fullYear(found[5]), month, +(found[1] ?? found[4])];
}

/** Two digits are read as POSIX reads them. */
function fullYear(digits: string): number {
  return digits.length > 2 ? +digits : +digits + (+digits < 69 ? 2000 : 1900);
}

function fromSerial(text: string): ReadTime {
  const decimals = Math.max(0, text.length - 6);
  // A spreadsheet keeps milliseconds at best, and drops the zeros that end a number.
  const written = decimals >= 8 ? 0.001 : decimals > 0 ? 1 : DAY;
  const unit = written * 1000;
  const milliseconds = Math.round((+text.replace(",", ".") - 25_569) * DAY * 1000 / unit) * unit;
  const significant = milliseconds % 1000 === 0 ? Math.max(1, written) : written;
  return { time: formatTime(fromUnixMilliseconds(milliseconds)), written, significant };
}

function step(decimals: number): number {
  return 1 / 10 ** Math.min(decimals, 7);
}
