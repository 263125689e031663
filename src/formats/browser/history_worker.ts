import { EvidenceError } from "../../evidence/byte_source.ts";
import { produce, reasonOf } from "../contained.ts";
import { Damage } from "../damage.ts";
import { openDatabase } from "../sqlite/database.ts";
import { historyOf } from "./history.ts";
import type { Entry } from "./records.ts";

const BATCH = 2000;

/** A database that is no browser's gives none of these. */
export interface Batch {
  entries: Entry[];
  problems: string[];
}

produce<Batch>(function* (path) {
  try {
    yield* batchesOf(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SQLITE_ERROR") throw error;
    throw new EvidenceError(`SQLite cannot read it: ${reasonOf(error)}`);
  }
});

function* batchesOf(path: string): Iterable<Batch> {
  using database = openDatabase(path);
  const damage = new Damage();
  const history = historyOf(database, damage);
  if (!history) return;
  let entries: Entry[] = [];
  for (const entry of history) {
    if (entries.push(entry) < BATCH) continue;
    yield { entries, problems: damage.problems };
    entries = [];
  }
  yield { entries, problems: damage.problems };
}
