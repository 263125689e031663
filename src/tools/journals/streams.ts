import { embeddedJournal } from "../../formats/logfile/embedded.ts";
import {
  clusterSizeFrom,
  type Geometry,
  geometryOf,
  type Witness,
} from "../../formats/logfile/geometry.ts";
import { Lives } from "../../formats/logfile/lives.ts";
import { type Log, lsnOf, seek } from "../../formats/logfile/log.ts";
import { targetsFileRecord, targetVcn } from "../../formats/logfile/record.ts";
import type { FileTable } from "../../formats/ntfs/file_table.ts";
import { History } from "../../formats/usn/history.ts";
import type { Journal } from "../../formats/usn/journal.ts";
import type { Context } from "../context.ts";
import { type Files, loadFiles } from "../ntfs/files.ts";
import { boot } from "../ntfs/streams.ts";
import type { Citation } from "../observation.ts";
import type { Scope } from "../scope.ts";
import type { Source } from "../source.ts";
import { logfile } from "./kinds.ts";

/** USN records, from `$J`, from its export, or recovered from `$LogFile`. */
export interface Changes {
  journal: Journal;
  history: History;
  class: "usn" | "logfile";
  cite(index: number): Citation[];
}

export interface Logged {
  log: Log;
  lives: Lives;
  /** The copies of USN records that the log holds. */
  recovered: Changes;
  cite(index: number): Citation[];
}

/** Whichever of a volume's own streams the evidence has. */
export interface Streams {
  files?: Files;
  changes?: Changes;
  logged?: Logged;
}

const changesOf = new WeakMap<Journal, Changes>();
const loggedOf = new WeakMap<Log, Logged>();

export async function loadStreams(context: Context, volume: Scope): Promise<Streams> {
  // The journals are read in the moments in which the scan of $MFT waits for its hash.
  const journals = async (): Promise<Streams> => ({
    logged: await loadLogged(context, volume),
    changes: await loadChanges(context, volume),
  });
  const [files, read] = await Promise.all([loadFiles(context, volume), journals()]);
  return { files, ...read };
}

/** A volume's `$J` or, of several copies and exports, the fullest. */
export async function loadChanges(context: Context, volume: Scope): Promise<Changes | undefined> {
  const found: [Journal, Source][] = [];
  for (const source of volume.sources.filter(({ kind }) => kind.kind === "usn")) {
    const journal = await context.load(source as Source<Journal>);
    if (journal) found.push([journal, source]);
  }
  found.sort(([a], [b]) => Number(b.hasFractions) - Number(a.hasFractions) || b.length - a.length);
  if (found.length === 0) return undefined;
  const [[journal, { id }]] = found;
  return changesOf.getOrInsertComputed(journal, () => ({
    journal,
    history: new History(journal),
    class: "usn",
    cite: (index) => [{ source: id, offset: journal.place[index], length: journal.size[index] }],
  }));
}

export async function loadLogged(context: Context, volume: Scope): Promise<Logged | undefined> {
  const [source] = volume.of(logfile);
  const log = source && await context.load(source);
  if (!log?.length) return undefined;
  const geometry = loggedOf.get(log)?.lives.geometry ?? await geometryFor(log, context, volume);
  return loggedOf.getOrInsertComputed(log, () => {
    const cite = (index: number): Citation[] =>
      log.extents(index).map((extent) => ({ source: source.id, ...extent }));
    const journal = embeddedJournal(log);
    const recovered: Changes = {
      journal,
      history: new History(journal),
      class: "logfile",
      cite: (index) => cite(journal.place[index]),
    };
    return { log, lives: new Lives(log, geometry), recovered, cite };
  });
}

/** What the log shows of itself comes first: a loose `$Boot` may be another volume's. */
async function geometryFor(log: Log, context: Context, volume: Scope): Promise<Geometry> {
  const own = geometryOf(log);
  const table = own.clusterSize ? undefined : (await loadFiles(context, volume))?.table;
  const [sector] = volume.of(boot);
  const stated = sector && await context.load(sector);
  const recordSize = own.recordSize ?? table?.recordSize ?? stated?.recordSize ?? 1024;
  const clusterSize = own.clusterSize ??
    (table && clusterSizeFrom(log, witnesses(log, table), recordSize)) ??
    stated?.clusterSize ?? 4096;
  return { recordSize, clusterSize };
}

/** Each file record names the log record that last changed it. */
function witnesses(log: Log, table: FileTable): Witness[] {
  const found: Witness[] = [];
  const first = lsnOf(log, 0);
  for (let row = 0; row < table.rows && found.length < 100; row++) {
    const index = table.lsn[row] < first ? log.length : seek(log, table.lsn[row]);
    if (index === log.length || lsnOf(log, index) !== table.lsn[row]) continue;
    if (targetsFileRecord(log, index) && targetVcn(log, index) > 0) {
      found.push([index, table.entry[row]]);
    }
  }
  return found;
}
