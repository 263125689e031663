// The one way that a SQLite file from outside is opened.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync, type SQLOutputValue, type StatementSync } from "node:sqlite";
import { type ByteSource, EvidenceError } from "../../evidence/byte_source.ts";
import { scan, type Watch } from "../../evidence/scan.ts";

const MAX_SKIP = 2n ** 40n;

/** Integers are `bigint`s. SQLite does not enforce a column's type, so check each value. */
export type Row = Record<string, SQLOutputValue>;

/**
 * Copies a database and its write-ahead log to a new folder in `scratch`, since SQLite writes beside
 * whatever it recovers. A rollback journal is left behind: one can name a file for SQLite to delete.
 */
export async function copyDatabase(
  scratch: string,
  database: ByteSource,
  wal: ByteSource | undefined,
  watch?: Watch,
): Promise<{ path: string; sha256: string }> {
  const path = join(Deno.makeTempDirSync({ dir: scratch }), "database");
  const copy = (bytes: ByteSource, to: string): Promise<string> => {
    writeFileSync(to, "");
    return scan(bytes, (chunk) => appendFileSync(to, chunk), watch);
  };
  if (wal) await copy(wal, `${path}-wal`);
  return { path, sha256: await copy(database, path) };
}

/**
 * Opens a database read-only, trusting nothing in its schema. Even so, SQLite makes files beside one
 * in WAL mode (its byte 18 is 2): open only a {@link copyDatabase} of that.
 */
export function openDatabase(path: string): DatabaseSync {
  const database = new DatabaseSync(path, { readOnly: true });
  database.exec("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; PRAGMA mmap_size = 0");
  return database;
}

/**
 * The stored columns of a plain table; none if there is no such table. Query only these: a view, a
 * virtual table or a generated column runs SQL of the file's own choosing, which need never end.
 */
export function columnsOf(database: DatabaseSync, table: string): string[] {
  const plain = database.prepare("SELECT 1 FROM pragma_table_list(?) WHERE type = 'table'");
  if (!plain.get(table)) return [];
  return database.prepare("SELECT name FROM pragma_table_xinfo(?) WHERE hidden = 0").all(table)
    .map(({ name }) => String(name));
}

/**
 * Each row of a table, with its `rowid` and those of `wanted` that the table has. It goes on past a
 * damaged page, and throws once it has given all that it can. Use this and never `iterate()` alone,
 * which ends in silence at the first fault.
 */
export function* rowsOf(database: DatabaseSync, table: string, wanted: string[]): Generator<Row> {
  const stored = columnsOf(database, table);
  if (stored.length === 0) return;
  const columns = wanted.filter((name) => stored.includes(name)).map((name) => `, "${name}"`);
  const [select, probe] = [columns.join(""), ""].map((list) => {
    const sql = `SELECT _rowid_ AS rowid${list} FROM "${table}" NOT INDEXED WHERE _rowid_ > ?`;
    const statement = database.prepare(sql);
    statement.setReadBigInts(true);
    return statement;
  });
  let last = -(2n ** 63n);
  let lost = false;
  for (let skip = 1n; skip < MAX_SKIP; skip *= 2n) {
    for (const row of select.iterate(last)) {
      // Pages that point to each other would give the same rows without end.
      if (typeof row.rowid !== "bigint" || row.rowid <= last) {
        throw new EvidenceError("its rows are out of order");
      }
      [last, skip] = [row.rowid, 1n];
      yield row;
    }
    if (isEnd(probe, last)) break;
    lost = true;
    last = (last > 0n ? last : 0n) + skip;
  }
  if (lost) throw new EvidenceError("some of its rows are damaged");
}

function isEnd(probe: StatementSync, last: bigint): boolean {
  try {
    return probe.get(last) === undefined;
  } catch {
    return false;
  }
}
