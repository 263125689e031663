import { type ByteSource, read } from "../../evidence/byte_source.ts";
import { attempt } from "../../formats/attempt.ts";
import { bufferOf, hasMagic } from "../../formats/bytes.ts";
import { isSqlite, schemaOutruns, schemaText } from "../../formats/sqlite/schema.ts";
import { hasLayout } from "../../formats/table/head.ts";
import { fileAccess } from "../host_observations.ts";
import type { Observation } from "../observation.ts";
import type { EvidenceFile, SourceKind } from "../source.ts";
import { PAGES, VISITS } from "./layouts.ts";
import { download, visit } from "./observations.ts";

type Kind = SourceKind<Observation[]>;

/** Where browsers keep their history, so that a file there fails aloud however damaged it is. */
const PROFILE_FILE = /(^|\/)(places\.sqlite|(default|profile \d+)\/(archived )?history)$/i;
const HISTORY_NAME = /(history|places|chrom|edge|firefox)[^/]*$/i;
const HISTORY_TABLE = /moz_historyvisits|TABLE "?visits"? ?\([^)]{0,200}visit_time/;
/** Every version of either browser has more tables and indexes. */
const FEWEST_ENTRIES = 12;
/** An ESE database lists its tables and columns in its first pages. */
const CATALOGUE_SIZE = 1024 * 1024;

const family: Omit<Kind, "recognise" | "read"> = {
  kind: "browser",
  class: "browser",
  provides: [visit, download, fileAccess],
  observe: (observations, _source, type) => observations.filter(type.is),
};

const database: Kind = {
  ...family,
  names: ["history", "archived history", "places.sqlite"].flatMap((name) => [name, `${name}-wal`]),
  recognise: (file, head) =>
    (file.size > 0 && PROFILE_FILE.test(file.id)) ||
    (isSqlite(head) &&
      // The schema of a new database may still be in its log.
      (/(^|\/)history$/i.test(file.id) ||
        (inside(file, (bytes) => HISTORY_TABLE.test(schemaText(bytes))) ??
          mayBeHistory(file, head)))),
  read: async (source, context) => (await import("./read.ts")).readDatabase(source, context),
};

const webCache: Kind = {
  ...family,
  names: ["webcachev01.dat", "webcachev24.dat"],
  binaries: ["esedbexport"],
  recognise: (file, head) =>
    (file.size > 0 && /(^|\/)webcachev\d\d\.dat$/i.test(file.id)) ||
    (hasMagic(head, "\xef\xcd\xab\x89", 4) &&
      (inside(file, (bytes) => bufferOf(read(bytes, 0, CATALOGUE_SIZE)).includes("SecureUsage")) ??
        /webcache[^/]*$/i.test(file.id))),
  read: async (source, context) => (await import("./read.ts")).readWebCache(source, context),
};

const exports = [VISITS, PAGES].map((layout): Kind => ({
  ...family,
  recognise: (_file, head) => hasLayout(layout, head),
  read: async (source, context) => (await import("./read.ts")).readTable(source, layout, context),
}));

/** A compressed database is read unless its head rules it out. Reading says if it has no history. */
function mayBeHistory({ id }: EvidenceFile, head: Uint8Array): boolean {
  return HISTORY_NAME.test(id) || HISTORY_TABLE.test(bufferOf(head).toString("latin1")) ||
    schemaOutruns(head, FEWEST_ENTRIES);
}

/** Tests a file past its head. One that offers its head is costly to open, and gives no answer. */
function inside(file: EvidenceFile, test: (bytes: ByteSource) => boolean): boolean | undefined {
  const bytes = file.head ? undefined : file.open();
  return !bytes || bytes instanceof Promise ? undefined : attempt(() => test(bytes));
}

export const kinds: SourceKind[] = [database, webCache, ...exports];
