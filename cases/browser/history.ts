// History databases with the tables and columns that browsers fill, made by SQLite itself.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { UNIX_EPOCH } from "../../src/formats/browser/records.ts";
import { parseTime } from "../../src/formats/time.ts";

/** A visit or, with `saved`, a download. */
export interface PageSpec {
  time: string;
  url: string;
  title?: string;
  saved?: { path: string; size: number };
}

/** Each gives its database still open, so that a caller can leave rows in the log. */
export function writeChromium(path: string, pages: PageSpec[]): DatabaseSync {
  const database = create(
    path,
    `CREATE TABLE urls(id INTEGER PRIMARY KEY, url LONGVARCHAR, title LONGVARCHAR);
    CREATE TABLE visits(id INTEGER PRIMARY KEY, url INTEGER, visit_time INTEGER, transition INTEGER);
    CREATE TABLE downloads(id INTEGER PRIMARY KEY, target_path LONGVARCHAR, start_time INTEGER,
      received_bytes INTEGER, state INTEGER);
    CREATE TABLE downloads_url_chains(id INTEGER, chain_index INTEGER, url LONGVARCHAR)`,
  );
  for (const [id, { time, url, title = "", saved }] of pages.entries()) {
    const at = parseTime(time) / 10n;
    if (saved) {
      insert(database, "downloads", id, saved.path, at, saved.size, 1);
      insert(database, "downloads_url_chains", id, 0, url);
    } else {
      insert(database, "urls", id, url, title);
      insert(database, "visits", id, id, at, 0x30000000);
    }
  }
  return database;
}

export function writeFirefox(path: string, pages: PageSpec[]): DatabaseSync {
  const database = create(
    path,
    `PRAGMA journal_mode = WAL;
    CREATE TABLE moz_places(id INTEGER PRIMARY KEY, url LONGVARCHAR, title LONGVARCHAR);
    CREATE TABLE moz_historyvisits(id INTEGER PRIMARY KEY, place_id INTEGER, visit_date INTEGER,
      visit_type INTEGER);
    CREATE TABLE moz_anno_attributes(id INTEGER PRIMARY KEY, name VARCHAR(32));
    CREATE TABLE moz_annos(id INTEGER PRIMARY KEY, place_id INTEGER, anno_attribute_id INTEGER,
      content LONGVARCHAR, dateAdded INTEGER);
    INSERT INTO moz_anno_attributes
      VALUES (1, 'downloads/destinationFileURI'), (2, 'downloads/metaData');
    PRAGMA wal_checkpoint(TRUNCATE)`,
  );
  for (const [id, { time, url, title = "", saved }] of pages.entries()) {
    const at = (parseTime(time) - UNIX_EPOCH) / 10n;
    insert(database, "moz_places", id, url, title);
    insert(database, "moz_historyvisits", id, id, at, saved ? 7 : 1);
    if (!saved) continue;
    const target = encodeURI(`file:///${saved.path.replaceAll("\\", "/")}`);
    insert(database, "moz_annos", null, id, 1, target, at);
    insert(database, "moz_annos", null, id, 2, `{"state":1,"fileSize":${saved.size}}`, at);
  }
  return database;
}

function create(path: string, schema: string): DatabaseSync {
  mkdirSync(dirname(path), { recursive: true });
  const database = new DatabaseSync(path);
  database.exec(`PRAGMA synchronous = OFF; ${schema}`);
  return database;
}

function insert(
  database: DatabaseSync,
  table: string,
  ...values: (string | number | bigint | null)[]
): void {
  database.prepare(`INSERT INTO ${table} VALUES (${values.map(() => "?")})`).run(...values);
}
