import {
  type ByteSource,
  EvidenceError,
  read,
  UnsupportedError,
} from "../../evidence/byte_source.ts";
import { attempt } from "../attempt.ts";
import type { FileTable } from "./file_table.ts";
import { DATA, extentsOf, REPARSE_POINT } from "./record.ts";
import { endOf, mapRuns, parseRuns, type Place, placeOf, withoutHoles } from "./runs.ts";
import { type Clusters, openAttribute, validLength } from "./stream.ts";
import { openWof, WOF_STREAM, WOF_TAG } from "./wof.ts";

const BITMAP_ENTRY = 6;
const DEDUP_TAG = 0x80000013;
const RECALL_ON_DATA_ACCESS = 0x400000;
const OFFLINE = 0x1000;

/** A file table and, when it came from an image, the clusters that its files lie in. */
export interface Contents {
  table: FileTable;
  clusters?: Clusters;
}

/** A file's content, or that of one of its alternate streams. A deleted file's may be overwritten. */
export function openRow({ table, clusters }: Contents, row: number, stream = ""): ByteSource {
  if (table.rowOf(table.entry[row]) !== row) throw new EvidenceError("its record is lost");
  const record = table.record(row);
  if (!record) {
    throw new UnsupportedError("an export holds no content. Give an image of the volume.");
  }
  const extents = extentsOf(record, DATA, stream);
  if (extents.length === 0) {
    throw new EvidenceError(stream ? `it has no stream "${stream}"` : "it has no content");
  }
  const elsewhere = stream === "" && whyElsewhere(table, row);
  if (elsewhere) throw new UnsupportedError(elsewhere);
  if (stream !== "" || table.reparseTag[row] !== WOF_TAG) return openAttribute(extents, clusters);
  const point = extentsOf(record, REPARSE_POINT);
  if (point.length === 0) throw new EvidenceError("its reparse point is lost");
  const compressed = (): ByteSource => openRow({ table, clusters }, row, WOF_STREAM);
  return openWof(openAttribute(point, clusters), compressed, table.size[row]);
}

/** Where a stretch of a stream that has been read is stored, compressed if the stream is. */
export function locateContent(
  { table, clusters }: Contents,
  row: number,
  stream: string,
  start: number,
  length: number,
): Place | undefined {
  const extents = extentsOf(table.record(row)!, DATA, stream);
  const { value } = extents[0];
  if (value) return { within: "mft", offset: value.base + start, length };
  return attempt(() => placeOf(parseRuns(extents, clusters!.boot.clusterSize), start, length));
}

/** Whether a file only stands for one that is kept in the cloud or on other storage. */
export function isPlaceholder(table: FileTable, row: number): boolean {
  return table.reparseTag[row] !== 0 &&
    (table.attributes[row] & (RECALL_ON_DATA_ACCESS | OFFLINE)) !== 0;
}

/** These files have an unnamed stream of the right size, which holds only zeros. */
function whyElsewhere(table: FileTable, row: number): string | undefined {
  if (table.reparseTag[row] === DEDUP_TAG) {
    return "it is deduplicated. Copy it out of the volume mounted on Windows Server.";
  }
  if (isPlaceholder(table, row)) {
    return "it is a placeholder, and its content is not on the volume.";
  }
}

/** A stream without its sparse runs, which in `$J` can come to hundreds of gigabytes. */
export function openDense({ table, clusters }: Contents, row: number, stream: string): ByteSource {
  const extents = extentsOf(table.record(row)!, DATA, stream);
  if (!clusters || !extents[0] || extents[0].value) return openRow({ table }, row, stream);
  const runs = parseRuns(extents, clusters.boot.clusterSize);
  const unbroken = runs.every(({ start }, i) => start === endOf(runs[i - 1]));
  if (!unbroken || endOf(runs.at(-1)) < extents[0].size) {
    throw new EvidenceError("the records that say where its content lies are damaged or lost");
  }
  const dense = withoutHoles(runs, validLength(extents[0]));
  return mapRuns(clusters.bytes, dense, endOf(dense.at(-1)));
}

/** The stretches of a volume that `$Bitmap` calls free, as far as the image goes. */
export function* unallocatedRuns(
  contents: Required<Contents>,
): Generator<{ offset: number; length: number }> {
  const { bytes, boot: { clusterSize, volumeSize } } = contents.clusters;
  const row = contents.table.rowOf(BITMAP_ENTRY);
  if (row === undefined) throw new EvidenceError("the record of $Bitmap is lost");
  const count = Math.floor(Math.min(volumeSize, bytes.size) / clusterSize);
  const bitmap = read(openRow(contents, row), 0, Math.ceil(count / 8));
  const isFree = (cluster: number): boolean =>
    cluster < count && ((bitmap[Math.floor(cluster / 8)] ?? 0xff) >> cluster % 8 & 1) === 0;
  for (let cluster = 0; cluster < count; cluster++) {
    const first = cluster;
    while (isFree(cluster)) cluster++;
    if (cluster > first) {
      yield { offset: first * clusterSize, length: (cluster - first) * clusterSize };
    }
  }
}
