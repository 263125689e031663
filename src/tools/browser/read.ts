import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { type ByteSource, EvidenceError, read } from "../../evidence/byte_source.ts";
import type { Batch } from "../../formats/browser/history_worker.ts";
import { type Entry, pathInUrl } from "../../formats/browser/records.ts";
import { entriesOf, historyTables } from "../../formats/browser/webcache.ts";
import { hasMagic } from "../../formats/bytes.ts";
import { contained } from "../../formats/contained.ts";
import { Damage } from "../../formats/damage.ts";
import { copyDatabase } from "../../formats/sqlite/database.ts";
import type { Context } from "../context.ts";
import { argv } from "../external/argv.ts";
import { inScratch, onDisk } from "../external/places.ts";
import { requireBinary, stream } from "../external/runner.ts";
import { fileAccess } from "../host_observations.ts";
import type { Citation, Observation } from "../observation.ts";
import type { Reading, Source } from "../source.ts";
import { readExport } from "../read_export.ts";
import { spanOf } from "../windows/artifacts.ts";
import type { PAGES, VISITS } from "./layouts.ts";
import { download, visit } from "./observations.ts";

type History = Reading<Observation[]>;

const WORKER = new URL("../../formats/browser/history_worker.ts", import.meta.url);
const ESE_STATE = 52;
const ESE_DIRTY = "\x02\0\0\0";

export async function readDatabase(source: Source, context: Context): Promise<History> {
  const log = context.inventory.files.get(`${source.id}-wal`);
  const wal = await log?.open();
  const { path, sha256 } = await copyDatabase(context.job.scratch, source.bytes, wal, context);
  const batches: Batch[] = [];
  const stopped = await contained<Batch>(WORKER, path, (b) => batches.push(b), context.signal);
  rmSync(dirname(path), { recursive: true });
  if (batches.length === 0) {
    if (stopped) throw new EvidenceError(stopped);
    return { value: [], records: 0, sha256, absent: true, note: "it has no tables of history" };
  }
  return {
    ...historyOf(source, batches.flatMap(({ entries }) => entries)),
    problems: [...batches.at(-1)!.problems, ...stopped ? [stopped] : [], ...problemsOf(wal)],
    parts: log && [log],
    sha256,
  };
}

/** SQLite passes over such a log in silence. */
function problemsOf(wal?: ByteSource): string[] {
  const whole = !wal?.size || hasMagic(read(wal, 0, 3), "\x37\x7f\x06");
  return whole ? [] : ["its write-ahead log is damaged, so the newest visits may be missing"];
}

export async function readWebCache(source: Source, context: Context): Promise<History> {
  requireBinary(context, "esedbexport");
  const database = await onDisk(context, source.file);
  const damage = new Damage();
  async function exported(table: string): Promise<string> {
    const target = inScratch(context, `webcache ${source.id}`, table);
    const args = argv`-T ${table} -t ${target} ${database}`;
    const { problem } = await stream(
      context,
      { binary: "esedbexport", args, seconds: 900 },
      () => {},
    );
    const folder = `${target.path}.export`;
    const [file] = existsSync(folder) ? readdirSync(folder) : [];
    const text = file ? readFileSync(join(folder, file), "utf8") : "";
    if (problem || !text) damage.add(problem ?? "a table is missing", table);
    rmSync(folder, { recursive: true, force: true });
    return text;
  }

  const containers = await exported("Containers");
  if (!containers) throw new EvidenceError(damage.problems[0]);
  const entries: Entry[][] = [];
  for (const table of historyTables(containers, damage)) {
    entries.push(entriesOf(await exported(table), damage));
  }
  if (hasMagic(read(source.bytes, ESE_STATE, 4), ESE_DIRTY)) {
    damage.add(
      "it was copied while in use, and its logs are not replayed: run `esentutl /r V01 /d` in a copy of its folder",
    );
  }
  return { ...historyOf(source, entries.flat()), problems: damage.problems };
}

export async function readTable(
  source: Source,
  layout: typeof PAGES | typeof VISITS,
  context: Context,
): Promise<History> {
  const value: Observation[] = [];
  const reading = await readExport(source, layout as typeof VISITS, context, (cells, citations) => {
    // Such as the row of totals that a spreadsheet adds.
    if (!cells.time && !/[:./]/.test(cells.url)) {
      throw new EvidenceError("it has no time or address");
    }
    const visit = {
      browser: cells.browser.trim() || "unknown",
      time: cells.time,
      url: cells.url.trim(),
      title: cells.title.trim() || null,
      transition: cells.transition.trim().toLowerCase() || null,
    };
    value.push(...observe({ row: 0, visit }, citations));
  });
  return { ...reading, value, span: spanOf(value) };
}

function historyOf({ id }: Source, entries: Entry[]): History {
  const value = entries.flatMap((entry) => observe(entry, [{ source: id, row: entry.row }]));
  return { value, records: entries.length, span: spanOf(value) };
}

/** A visit to a `file:` address is also the opening of that file. */
function observe(entry: Entry, citations: Citation[]): Observation[] {
  if ("download" in entry) return [download.make("browser", citations, entry.download)];
  const { url, time, browser } = entry.visit;
  const page = visit.make("browser", citations, entry.visit);
  const path = pathInUrl(url);
  if (!path) return [page];
  const medium = path.startsWith("\\\\") ? "network" : "unknown";
  return [page, fileAccess.make("browser", citations, { artifact: browser, path, time, medium })];
}
