import { unescape } from "node:querystring";
import { formatTime, fromUnixMilliseconds } from "../time.ts";

export interface Visit {
  /** `chromium` is Chrome, Edge and their kin, which write one format. */
  browser: string;
  time: string | null;
  url: string;
  title: string | null;
  /** How the page was reached: `link`, `typed`, `form`, `reload`… */
  transition: string | null;
  /** Made on another device, and copied here by the browser's sync. Only Chromium says. */
  synced?: boolean;
}

export interface Download {
  browser: string;
  time: string | null;
  /** Where the bytes came from, after any redirects. */
  url: string;
  path: string | null;
  size: number | null;
  /** Null where the browser does not say. */
  complete: boolean | null;
  referrer: string | null;
}

/** A record, and its row in its table. */
export type Entry = { row: number } & ({ visit: Visit } | { download: Download });

export const UNIX_EPOCH: bigint = fromUnixMilliseconds(0);
const LAST_TIME = fromUnixMilliseconds(Date.UTC(9999, 0));

/** A count of microseconds from 1601 or another epoch. Null if it is unset, or is no time. */
export function microseconds(count: unknown, epoch = 0n): string | null {
  if (typeof count !== "bigint" || count <= 0n) return null;
  const time = epoch + count * 10n;
  return time < LAST_TIME ? formatTime(time) : null;
}

/** The path in a `file:` URL, as its system spells it. */
export function pathInUrl(url: string): string | null {
  const [, host, encoded] = /^file:\/\/([^/]*)(\/.*)/is.exec(url) ?? [];
  if (encoded === undefined) return null;
  const path = unescape(encoded);
  if (host) return `\\\\${host}${path.replaceAll("/", "\\")}`;
  if (path.startsWith("//")) return path.replace(/^\/+/, "//").replaceAll("/", "\\");
  return /^\/[a-z]:/i.test(path) ? path.slice(1).replaceAll("/", "\\") : path;
}
