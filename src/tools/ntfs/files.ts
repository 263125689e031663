import type { Contents } from "../../formats/ntfs/content.ts";
import type { Place } from "../../formats/ntfs/runs.ts";
import { ntfsVolume } from "./images.ts";
import {
  type FileTable,
  Flag,
  linkPath,
  linkTimes,
  pathOf,
  timesAt,
} from "../../formats/ntfs/file_table.ts";
import { linksHolding } from "../../formats/ntfs/folders.ts";
import { DOS_NAMESPACE, fileNames, type Times } from "../../formats/ntfs/record.ts";
import type { Volume } from "../../formats/ntfs/volume.ts";
import { formatOptionalTime } from "../../formats/time.ts";
import type { Context } from "../context.ts";
import type { Filter } from "../filter.ts";
import { file, type FileFields, type FileTimes } from "../host_observations.ts";
import {
  type Citation,
  defineObservation,
  type ObservationType,
  type Observed,
} from "../observation.ts";
import type { Scope } from "../scope.ts";
import type { Source } from "../source.ts";
import { ArgumentError } from "../tool.ts";

/** The most files that a search without names turns into observations. */
const MAX_FOUND = 100_000;

/** A volume's file table, and the source that it was read from. */
export interface Files extends Contents {
  source: Source;
}

interface RecordFields extends FileFields {
  entry: number;
  /** Of the record's last logged update, and of the file's last journal record. */
  lsn: string | null;
  usn: string | null;
  parent_entry: number | null;
  parent_sequence: number | null;
  /** `FILE_ATTRIBUTE_*`. */
  attributes: number;
  reparse_tag: number | null;
  /** False when the source cut its times short. */
  has_fractions: boolean;
  damaged: boolean;
  /** Every hard link and short name. An export has none. */
  names: { name: string; short: boolean; parent_entry: number; times: FileTimes }[];
  streams: { name: string; size: number }[];
}

/** A `file` with the detail of its record. */
export const fileRecord: ObservationType<RecordFields> = defineObservation(file.name);

/** The files of a volume: from its `$MFT` or, failing that, from an export. */
export async function loadFiles(context: Context, volume: Scope): Promise<Files | undefined> {
  const sources = volume.sources.filter(({ kind }) => kind.kind === "mft") as Source<FileTable>[];
  let best: Files | undefined;
  for (const source of sources) {
    const table = await context.load(source);
    if (table && (!best || richness(table) > richness(best.table))) best = { table, source };
  }
  return best;
}

/** As {@link loadFiles}, with the volume's clusters when the evidence is an image of it. */
export async function loadContents(context: Context, volume: Scope): Promise<Files | undefined> {
  const files = await loadFiles(context, volume);
  const image = files?.source.file.parent;
  if (image?.kind !== ntfsVolume) return files;
  return { ...files!, clusters: (await context.load(image as Source<Volume>))?.clusters };
}

function richness({ recordSize, hasFractions }: FileTable): number {
  return Number(recordSize !== null) + Number(hasFractions);
}

export function citeRow({ table, source }: Files, row: number): Citation {
  return { source: source.id, ...table.locate(row) };
}

export function citePlace({ source }: Files, { within, offset, length }: Place): Citation {
  return { source: within === "mft" ? source.id : source.file.parent!.id, offset, length };
}

export function formatTimes(times: Times): FileTimes {
  const [created, modified, changed, accessed] = times.map(formatOptionalTime);
  return { created, modified, changed, accessed };
}

/** A file under one of its links; by default, the first. */
export function observeFile(
  files: Files,
  row: number,
  link: number = files.table.link[row],
): Observed<typeof file> {
  return file.make("mft", [citeRow(files, row)], fileFields(files, row, link));
}

export function observeRecord(
  files: Files,
  row: number,
  link: number = files.table.link[row],
): Observed<typeof fileRecord> {
  const { table } = files;
  const record = table.record(row);
  return fileRecord.make("mft", [citeRow(files, row)], {
    ...fileFields(files, row, link),
    lsn: table.lsn[row] ? String(table.lsn[row]) : null,
    usn: table.usn[row] ? String(table.usn[row]) : null,
    parent_entry: table.links.parent[link] ?? null,
    parent_sequence: table.links.parentSequence[link] || null,
    attributes: table.attributes[row],
    reparse_tag: table.reparseTag[row] || null,
    has_fractions: table.hasFractions,
    damaged: (table.flags[row] & Flag.DAMAGED) !== 0,
    names: (record ? fileNames(record) : []).map(({ name, namespace, parent, times }) => ({
      name,
      short: namespace === DOS_NAMESPACE,
      parent_entry: parent.entry,
      times: formatTimes(times),
    })),
    streams: table.streams(row),
  });
}

/** The `observe` of every kind whose value is a file table. */
export function observeFiles(
  table: FileTable,
  source: Source,
  _type: unknown,
  { names, contains }: Filter,
): Observed<typeof file>[] {
  const { links } = table;
  // In a large table text is sought in paths alone: spelling out every time would take seconds.
  const text = links.count > MAX_FOUND ? contains?.toLowerCase() : undefined;
  const found = names ? links.named(names) : text ? linksHolding(table, text) : links.all();
  if (!names && found.length > MAX_FOUND) {
    throw new ArgumentError(
      `${source.id} has ${found.length} such files. Give \`names\`, or page through disk_list_files.`,
    );
  }
  return Array.from(found, (link) => observeFile({ table, source }, links.row[link], link));
}

function fileFields(
  { table, source }: Files,
  row: number,
  link: number,
): FileFields & { entry: number } {
  const nameTimes = linkTimes(table, row, link);
  return {
    path: link < 0 ? pathOf(table, row) : linkPath(table, link),
    volume: source.volume ?? source.id,
    entry: table.entry[row],
    sequence: table.sequence[row] || null,
    size: table.size[row],
    directory: (table.flags[row] & Flag.DIRECTORY) !== 0,
    deleted: (table.flags[row] & Flag.IN_USE) === 0,
    times: formatTimes(timesAt(table.times, row)),
    name_times: nameTimes ? formatTimes(nameTimes) : null,
  };
}
