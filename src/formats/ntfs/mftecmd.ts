import { type ByteSource, EvidenceError } from "../../evidence/byte_source.ts";
import { readTable, type TableOptions } from "../table/table.ts";
import { parseTime } from "../time.ts";
import { MFTECMD } from "./export_layouts.ts";
import { type Export, ExportTable } from "./export_table.ts";
import { ORPHANS } from "./file_table.ts";
import type { Times } from "./record.ts";

/** `FILE_ATTRIBUTE_*` as the CSV names them, from the lowest bit. A number can stand for them. */
const ATTRIBUTES = (
  "readonly hidden system volumelabel directory archive device normal temporary sparsefile " +
  "reparsepoint compressed offline notcontentindexed encrypted"
).split(" ");
const TICK = 1e-7;

/** Reads the CSV or JSON that MFTECmd makes of a `$MFT`: a row for each name, and for each stream. */
export async function readMftecmd(source: ByteSource, options: TableOptions): Promise<Export> {
  const files = new ExportTable();
  const { problems, precision, columns } = await readTable(source, MFTECMD, (cells, place) => {
    const { entry, name } = cells;
    if (entry === null || name === "") throw new EvidenceError("a row has no entry or no name");
    const size = cells.size ?? 0;
    if (cells.isStream ?? name.includes(":")) {
      return files.addStream(entry, { name: name.slice(name.indexOf(":") + 1), size });
    }
    // With --sn, a short name has a row beside that of its long one.
    if (/^(dos|2)$/i.test(cells.namespace)) return;
    const times = [cells.created, cells.modified, cells.changed, cells.accessed].map(
      ticks,
    ) as Times;
    // Without --at, a $FN time is left out when it equals that of $SI.
    const nameTimes = [cells.nameCreated, cells.nameModified, cells.nameChanged, cells.nameAccessed]
      .map((time, i) => time === null ? times[i] : ticks(time)) as Times;
    files.add({
      entry,
      sequence: cells.sequence ?? 0,
      inUse: cells.inUse ?? true,
      directory: cells.directory ?? false,
      size,
      times,
      nameTimes,
      attributes: attributesOf(cells.attributes),
      lsn: cells.lsn ?? undefined,
      usn: cells.usn ?? undefined,
      folder: cells.folder.trimStart().replace(/^\.?\\?PathUnknown\\[^\\]*/, () => ORPHANS).replace(
        /^\./,
        "",
      )
        .replace(/\\$/, ""),
      name,
      parent: cells.parent ?? undefined,
      parentSequence: cells.parentSequence ?? undefined,
      place,
    });
  }, options);
  const table = files.finish(precision <= TICK);
  // With the column gone, an empty cell no longer says that the two times are equal.
  if (!columns.has("nameCreated")) table.nameTimes.fill(0n);
  return { table, problems };
}

function ticks(time: string | null): bigint {
  return time === null ? 0n : parseTime(time);
}

function attributesOf(cell: string): number {
  if (/^-?\d+$/.test(cell)) return Number(cell) >>> 0;
  const names = cell.toLowerCase().split(/[|, ]+/);
  return ATTRIBUTES.reduce((bits, name, bit) => names.includes(name) ? bits | 1 << bit : bits, 0);
}
