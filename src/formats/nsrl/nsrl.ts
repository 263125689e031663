// NIST's National Software Reference Library: https://www.nsrl.nist.gov
import { pathToFileURL } from "node:url";
import { EvidenceError } from "../../evidence/byte_source.ts";
import { columnsOf, openDatabase } from "../sqlite/database.ts";
import { encodingOf } from "../table/head.ts";

const ROW = /^"?([\da-f]{64}|[\da-f]{40})\b.*/gim;
/** The legacy SpecialCode, last in a row, of a file that NIST marks as malicious. */
const MALICIOUS = /[,;\t]"?M"?\s*$/;
const MAX_LINE = 64 * 1024;

/** Whether a file starts as a legacy `NSRLFile.txt` does, or as a bare list of hashes. */
export function isHashList(head: Uint8Array): boolean {
  const text = new TextDecoder(encodingOf(head)).decode(head);
  return /^\s*"?SHA-1\b/i.test(text) || text.search(ROW) >= 0;
}

/**
 * Searches a list for hashes, given its bytes piece by piece and then nothing. The full list has
 * some 200 million rows, so only the hash that starts each is looked at.
 */
export function searchText(
  wanted: Set<string>,
  found: (hash: string, innocent: boolean) => void,
): (piece?: Uint8Array) => void {
  let decoder: TextDecoder | undefined;
  let rest = "";
  return (piece) => {
    decoder ??= new TextDecoder(encodingOf(piece ?? new Uint8Array()));
    const text = rest + decoder.decode(piece, { stream: piece !== undefined });
    const end = piece ? Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1 : text.length;
    rest = text.slice(end, end + MAX_LINE);
    for (const [row, spelled] of text.slice(0, end).matchAll(ROW)) {
      const hash = spelled.toLowerCase();
      if (wanted.has(hash)) found(hash, !MALICIOUS.test(row));
    }
  };
}

/** Searches an RDS v3 database by SHA-256, which its key starts with. */
export function searchDatabase(
  path: string,
  wanted: Set<string>,
  found: (hash: string, innocent: boolean) => void,
): void {
  // It is far too large to copy. Told that it cannot change, SQLite makes no files beside it.
  using database = openDatabase(`${pathToFileURL(path)}?immutable=1`);
  // The minimal set has FILE. In the full one that is a view of METADATA, and no view is run.
  const table = ["FILE", "METADATA"].find((name) => columnsOf(database, name).includes("sha256"));
  if (!table) throw new EvidenceError("it is a SQLite database with no table of RDS v3");
  const type = columnsOf(database, "PKG").includes("application_type") && table === "FILE"
    ? "(SELECT group_concat(application_type) FROM PKG WHERE package_id = f.package_id)"
    : "NULL";
  const select = database.prepare(
    `SELECT ${type} AS type FROM ${table} f WHERE sha256 IN (?, ?) LIMIT 1000`,
  );
  for (const hash of wanted) {
    // `iterate()` would end in silence at a damaged page.
    for (const { type } of select.all(hash.toUpperCase(), hash)) {
      found(hash, !/hacker|malware|keylog/i.test(String(type)));
    }
  }
}
