import { type ByteSource, EvidenceError, read, readExactly } from "../../evidence/byte_source.ts";
import { scanAhead, type Watch } from "../../evidence/scan.ts";
import { hasMagic, viewOf } from "../bytes.ts";
import { Damage } from "../damage.ts";
import { ColumnReader, type Layout } from "./column_reader.ts";
import { type Columns, createColumns, type FileTable, Flag } from "./file_table.ts";
import { folderPaths } from "./folders.ts";
import { DATA, extentsOf, type FileRecord, namedStreams, parseRecord } from "./record.ts";
import { recordSizeAt } from "./signature.ts";

/** How far in to look for a first good record. */
const PROBE_SIZE = 4 * 1024 * 1024;
/** About 7 GB of columns. */
const MAX_RECORDS = 2 ** 26;

export interface Mft {
  table: FileTable;
  records: number;
  problems: string[];
  sha256: Promise<string>;
}

/** Reads and hashes a `$MFT` in one pass. */
export async function readMft(
  source: ByteSource,
  watch?: Watch,
  bitmap?: Uint8Array,
): Promise<Mft> {
  const damage = new Damage();
  const layout = { ...probe(source, damage), bitmap };
  const { recordSize, firstEntry } = layout;
  const columns = createColumns(Math.floor(source.size / recordSize));
  const bytesAt = (row: number): Uint8Array =>
    readExactly(source, row * recordSize, recordSize, "file record");

  const reader = new ColumnReader(columns, layout, damage);
  const { sha256 } = await scanAhead(source, (chunk, offset) => reader.read(chunk, offset), watch);
  for (const row of reader.early) reader.read(bytesAt(row), row * recordSize);
  if (firstEntry === 0) noteLostFolders(columns, damage);

  const rowOf = (entry: number): number | undefined =>
    columns.flags[entry - firstEntry] & Flag.FILE ? entry - firstEntry : undefined;
  const record = (row: number): FileRecord => {
    const [base, ...extensions] = [row, ...reader.extensions.get(row) ?? []]
      .map((part) => parseRecord(bytesAt(part), firstEntry + part, part * recordSize));
    return {
      ...base,
      intact: base.intact && extensions.every(({ intact }) => intact),
      attributes: [base, ...extensions].flatMap(({ attributes }) => attributes),
    };
  };
  const table: FileTable = {
    ...columns,
    hasFractions: true,
    recordSize,
    rowOf,
    folder: folderPaths({ ...columns, rowOf }),
    streams: (row) =>
      columns.flags[row] & Flag.NAMED_STREAMS
        ? namedStreams(record(row)).map(({ name, size }) => ({ name, size }))
        : [],
    locate: (row) => ({ offset: row * recordSize, length: recordSize }),
    record,
  };
  return { table, records: reader.records, problems: damage.problems, sha256 };
}

/** Learns the layout from the first good record, and notes what is missing at either end. */
function probe(source: ByteSource, damage: Damage): Layout {
  if (source.size === 0) throw new EvidenceError("the $MFT is empty");
  const head = read(source, 0, recordSizeAt(read(source, 0, 64), 0) ?? PROBE_SIZE);
  let at = 0;
  while (at < head.length && !recordSizeAt(head, at)) at += 1024;
  const recordSize = recordSizeAt(head, at);
  if (!recordSize) {
    throw new EvidenceError(`the $MFT has no file record in its first ${head.length} bytes`);
  }
  if (source.size < recordSize) {
    throw new EvidenceError(`the $MFT is cut short inside its first record`);
  }
  if (source.size / recordSize > MAX_RECORDS) {
    throw new EvidenceError(`the $MFT has more than the ${MAX_RECORDS} records that can be read`);
  }

  const firstEntry = firstEntryOf(source, recordSize);
  const own = firstEntry === 0 && hasMagic(head, "FILE")
    ? extentsOf(parseRecord(head.subarray(0, recordSize), 0, 0), DATA)[0]
    : undefined;
  const written = own && own.raw.length >= 0x40 ? own.raw.size64(0x38) : source.size;
  if (firstEntry > 0) damage.add(`this is a fragment of a $MFT, from entry ${firstEntry}`);
  if (source.size < written) {
    damage.add(`the $MFT is cut short: it has ${source.size} of its ${written} bytes`);
  } else if (source.size % recordSize !== 0) damage.add("the $MFT ends inside a record");
  return { recordSize, firstEntry, writtenRows: written / recordSize };
}

/** Since Windows XP a record holds its own number. One that the next record belies is ignored. */
function firstEntryOf(source: ByteSource, recordSize: number): number {
  const [first, second] = [0, recordSize].map((offset) => {
    const header = read(source, offset, 0x30);
    const numbered = recordSizeAt(header, 0) && header.length === 0x30 && header[4] >= 0x30;
    return numbered ? viewOf(header).getUint32(0x2c, true) : undefined;
  });
  return first !== undefined && (second ?? first + 1) === first + 1 ? first : 0;
}

/** The one sign of a wiped record that a `$MFT` holds by itself. */
function noteLostFolders({ links, flags, rows }: Columns, damage: Damage): void {
  for (let link = 0; link < links.count; link++) {
    const [row, parent] = [links.row[link], links.parent[link]];
    if (parent < rows && flags[row] & Flag.IN_USE && !(flags[parent] & Flag.FILE)) {
      damage.add("the record of a live file's folder is lost", `entry ${row}`);
    }
  }
}
