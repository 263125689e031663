// The history databases of Chromium and Firefox. Tables are joined here and not in SQL, so that the
// work is one pass of each, whatever indexes the file claims to have.
import type { DatabaseSync } from "node:sqlite";
import { EvidenceError } from "../../evidence/byte_source.ts";
import { reasonOf } from "../contained.ts";
import type { Damage } from "../damage.ts";
import { columnsOf, type Row, rowsOf } from "../sqlite/database.ts";
import { type Download, type Entry, microseconds, pathInUrl, UNIX_EPOCH } from "./records.ts";

type Table = (name: string, columns: string) => Iterable<Row>;
type Reader = (table: Table, damage: Damage) => Iterable<Entry>;

const CHROMIUM_TRANSITIONS =
  "link typed bookmark frame frame generated start form reload keyword keyword".split(" ");
const FIREFOX_TRANSITIONS = "link typed bookmark frame redirect redirect download frame reload"
  .split(" ");
const CHROMIUM_SYNCED = 0n;
const COMPLETE = 1;

/** The visits and downloads in a database, or nothing if it is no browser's. */
export function historyOf(database: DatabaseSync, damage: Damage): Iterable<Entry> | undefined {
  const has = (table: string, column: string): boolean =>
    columnsOf(database, table).includes(column);
  function* table(name: string, columns: string): Iterable<Row> {
    try {
      yield* rowsOf(database, name, columns.split(" "));
    } catch (error) {
      damage.add(`the table ${name} is read only in part: ${reasonOf(error)}`);
    }
  }
  const reader = has("visits", "visit_time") && has("urls", "url")
    ? chromium
    : has("moz_historyvisits", "visit_date") && has("moz_places", "url")
    ? firefox
    : undefined;
  if (!reader && (has("downloads", "start_time") || has("moz_places", "url"))) {
    throw new EvidenceError("it has a browser's other tables, and no plain table of visits");
  }
  return reader?.(table, damage);
}

const chromium: Reader = function* (table, damage) {
  const pages = byId(table("urls", "url title"));
  const sources = byId(table("visit_source", "source"));
  for (const row of table("visits", "url visit_time transition originator_cache_guid")) {
    const visit = pageOf(pages.get(row.url), microseconds(row.visit_time), row, damage);
    if (!visit) continue;
    const core = typeof row.transition === "bigint" ? Number(row.transition & 0xffn) : -1;
    const synced = !!row.originator_cache_guid ||
      sources.get(row.rowid)?.source === CHROMIUM_SYNCED;
    const transition = CHROMIUM_TRANSITIONS[core] ?? null;
    yield { row: Number(row.rowid), visit: { browser: "chromium", ...visit, transition, synced } };
  }
  const chains = Map.groupBy(table("downloads_url_chains", "id chain_index url"), ({ id }) => id);
  const columns = "target_path full_path url start_time received_bytes state referrer tab_url";
  for (const row of table("downloads", columns)) {
    const last = chains.get(row.rowid)
      ?.reduce((a, b) => Number(b.chain_index) > Number(a.chain_index) ? b : a);
    // Before `target_path` came, downloads were timed in seconds from 1970.
    const time = "full_path" in row && typeof row.start_time === "bigint"
      ? microseconds(row.start_time * 1_000_000n, UNIX_EPOCH)
      : microseconds(row.start_time);
    const download: Download = {
      browser: "chromium",
      time,
      url: text(last?.url ?? row.url) ?? "",
      path: text(row.target_path ?? row.full_path),
      size: count(row.received_bytes),
      complete: Number(row.state) === COMPLETE,
      referrer: text(row.referrer) ?? text(row.tab_url),
    };
    yield { row: Number(row.rowid), download };
  }
};

const firefox: Reader = function* (table, damage) {
  const pages = byId(table("moz_places", "url title"));
  for (const row of table("moz_historyvisits", "place_id visit_date visit_type")) {
    const time = microseconds(row.visit_date, UNIX_EPOCH);
    const visit = pageOf(pages.get(row.place_id), time, row, damage);
    if (!visit) continue;
    const transition = FIREFOX_TRANSITIONS[Number(row.visit_type) - 1] ?? null;
    yield { row: Number(row.rowid), visit: { browser: "firefox", ...visit, transition } };
  }
  const names = byId(table("moz_anno_attributes", "name"));
  const notes = Map.groupBy(
    table("moz_annos", "place_id anno_attribute_id content dateAdded"),
    (note) => note.place_id,
  );
  for (const [place, all] of notes) {
    const named = (name: string): Row | undefined =>
      all.find((note) => names.get(note.anno_attribute_id)?.name === `downloads/${name}`);
    const target = named("destinationFileURI");
    if (!target) continue;
    const outcome = text(named("metaData")?.content) ?? "";
    const field = (name: string): number | null =>
      count(new RegExp(`"${name}":(\\d+)`).exec(outcome)?.[1]);
    const download: Download = {
      browser: "firefox",
      time: microseconds(target.dateAdded, UNIX_EPOCH),
      url: text(pages.get(place)?.url) ?? "",
      path: pathInUrl(text(target.content) ?? ""),
      size: field("fileSize"),
      complete: outcome ? field("state") === COMPLETE : null,
      referrer: null,
    };
    yield { row: Number(target.rowid), download };
  }
};

function pageOf(
  page: Row | undefined,
  time: string | null,
  { rowid }: Row,
  damage: Damage,
): { time: string | null; url: string; title: string | null } | undefined {
  const url = text(page?.url);
  if (url) return { time, url, title: text(page!.title) };
  damage.add("a visit's address is missing", `row ${rowid}`);
}

function byId(rows: Iterable<Row>): Map<unknown, Row> {
  return new Map(Iterator.from(rows).map((row) => [row.rowid, row]));
}

/** A `data:` address can be megabytes long. */
function text(value: unknown): string | null {
  return typeof value === "string" && value !== "" ? value.slice(0, 8192) : null;
}

function count(value: unknown): number | null {
  const number = Number(value ?? NaN);
  return Number.isSafeInteger(number) && number >= 0 ? number : null;
}
