// Header fields (RFC 5322) and their parameters (RFC 2045, 2231). Text here is a character a byte.
import { Buffer } from "node:buffer";
import { decodeWords } from "postal-mime";
import { formatTime, fromUnixMilliseconds } from "../time.ts";

const DATE =
  /(\d\d?)[ -]+([a-z]{3})[a-z]*[ -]+(\d{2,4})\s+(\d\d?:\d\d(?::\d\d)?)\s*([+-]\d{4}|[ECMP][SD]T)?/i;
const PARAMETER = /;\s*([^\s=;*]+)(?:\*(\d+))?(\*)?\s*=\s*(?:"((?:[^"\\]|\\.)*)"?|([^;]*))/g;
/** Far more than any real field but a list of recipients needs. */
const MAX_FIELD = 64 * 1024;
const patterns = new Map<string, RegExp>();

/** The first field of this name in a header, unfolded. */
export function field(header: string, name: string): string | undefined {
  const pattern = patterns.getOrInsertComputed(
    name,
    () => new RegExp(`(?:^|\\n)${name}[ \\t]*:([^\\n]*(?:\\n[ \\t][^\\n]*){0,2000})`, "i"),
  );
  return pattern.exec(header)?.[1].slice(0, MAX_FIELD).replace(/\r?\n/g, "").trim();
}

/** Bytes of a field as UTF-8, which RFC 6532 allows there. */
export function unicode(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}

/** The value of a parameter, with its continuations joined. It keeps its encoding. */
export function parameter(
  value: string,
  name: string,
): { text: string; extended: boolean } | undefined {
  const all = [...value.matchAll(PARAMETER)].filter(([, key]) => key.toLowerCase() === name);
  if (all.length === 0) return;
  const starred = all.filter(([, , number, star]) => number ?? star);
  const parts = starred.length > 0 ? starred.sort((a, b) => +a[2] - +b[2]) : all.slice(0, 1);
  const texts = parts.map(([, , , , quoted, bare]) =>
    quoted?.replace(/\\(["\\])/g, "$1") ?? bare.trim()
  );
  return { text: texts.join(""), extended: parts[0][3] !== undefined };
}

/** A parameter that people read, such as a file's name. */
export function textParameter(value: string, name: string): string | undefined {
  const found = parameter(value, name);
  if (!found) return;
  const [, charset, encoded] = found.extended && /^([^']*)'[^']*'(.*)/s.exec(found.text) || [];
  if (encoded === undefined) return decodeWords(unicode(found.text));
  const word = encoded.replace(/[=_?]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  return decodeWords(`=?${charset || "utf-8"}?Q?${word.replaceAll("%", "=")}?=`);
}

/** A date as mail writes it. One with no zone is UTC, whatever the examiner's own zone is. */
export function timeOf(text: string | undefined): string | null {
  const [, day, month, year, clock, zone = "GMT"] = DATE.exec(text?.slice(0, 200) ?? "") ?? [];
  const milliseconds = day ? Date.parse(`${day} ${month} ${year} ${clock} ${zone}`) : NaN;
  return milliseconds >= 0 ? formatTime(fromUnixMilliseconds(milliseconds)) : null;
}
