import { EvidenceError, read } from "../../evidence/byte_source.ts";
import { attempt } from "../../formats/attempt.ts";
import { BOOT_SIZE } from "../../formats/ntfs/boot.ts";
import { bodyLinesOf, touchesPeriod } from "../../formats/ntfs/body_lines.ts";
import { locateContent, openRow } from "../../formats/ntfs/content.ts";
import { findPath, Flag, linkPath, pathOf } from "../../formats/ntfs/file_table.ts";
import { linksIn } from "../../formats/ntfs/folders.ts";
import { extentsOf, VOLUME_INFORMATION, VOLUME_NAME } from "../../formats/ntfs/record.ts";
import { utf16 } from "../../formats/text.ts";
import type { Context } from "../context.ts";
import { lazyRows, type Observation } from "../observation.ts";
import type { Scope } from "../scope.ts";
import { ArgumentError } from "../tool.ts";
import {
  bodyLines,
  type Browser,
  fileContent,
  fileSystem,
  noSuchFile,
  spell,
  type Target,
} from "./browser.ts";
import {
  citePlace,
  citeRow,
  type Files,
  loadContents,
  observeFile,
  observeRecord,
} from "./files.ts";
import { boot } from "./streams.ts";

const VOLUME_ENTRY = 3;

export function browseNtfs(context: Context, volume: Scope): Browser {
  const load = async (): Promise<Files> => {
    const files = await loadContents(context, volume);
    if (files) return files;
    throw new EvidenceError(`the volume "${volume.id}" has no $MFT that can be read`);
  };
  return {
    info: () => describeVolume(context, volume),

    async list({ path, recursive, deleted }) {
      const files = await load();
      const { table, table: { links, flags } } = files;
      const inside = linksIn(table, path, recursive);
      const state = deleted ? 0 : Flag.IN_USE;
      const found = deleted === undefined
        ? inside
        : inside.filter((link) => (flags[links.row[link]] & Flag.IN_USE) === state);
      if (found.length === 0 && findPath(table, path) === undefined) throw noSuchFile({ path });
      return lazyRows(found, (link) => observeFile(files, links.row[link], link));
    },

    async metadata(target) {
      const files = await load();
      return observeRecord(files, ...find(files, target));
    },

    async read(target, stream, start, length) {
      const files = await load();
      const [row] = find(files, target);
      const path = pathOf(files.table, row) + (stream && `:${stream}`);
      // That one file has no content to give is no fault of the tool's.
      const content = attempt(() => openRow(files, row, stream), (cause) => {
        throw new ArgumentError(`Cannot read ${path}: ${cause}`);
      })!;
      const bytes = read(content, start, length);
      const place = bytes.length > 0 && locateContent(files, row, stream, start, bytes.length);
      const citations = [citeRow(files, row), ...place ? [citePlace(files, place)] : []];
      const deleted = !(files.table.flags[row] & Flag.IN_USE);
      return fileContent.make("mft", citations, {
        path,
        size: content.size,
        start,
        deleted,
        ...spell(bytes),
      });
    },

    async bodyfile(period) {
      const files = await load();
      const { table, table: { links } } = files;
      const touches = period && touchesPeriod(table, period.from, period.to);
      return lazyRows(
        touches ? links.where((link) => touches(links.row[link])) : links.all(),
        (link) =>
          bodyLines.make("mft", [citeRow(files, links.row[link])], {
            path: linkPath(table, link),
            lines: bodyLinesOf(table, link),
          }),
      );
    },
  };
}

function find({ table }: Files, target: Target): [row: number, link: number] {
  const link = target.path === undefined ? undefined : findPath(table, target.path);
  if (link !== undefined && target.entry === undefined) return [table.links.row[link], link];
  const row = table.rowOf(target.entry ?? -1);
  if (row === undefined) throw noSuchFile(target);
  return [row, table.link[row]];
}

async function describeVolume(context: Context, volume: Scope): Promise<Observation[]> {
  const [bootSource] = volume.of(boot);
  const geometry = bootSource && await context.load(bootSource);
  const files = await loadContents(context, volume);
  const row = files?.table.rowOf(VOLUME_ENTRY);
  const record = row === undefined ? undefined : files?.table.record(row);
  const [name, information] = [VOLUME_NAME, VOLUME_INFORMATION]
    .map((type) => record && extentsOf(record, type)[0]?.value?.bytes);
  const citations = [
    ...geometry ? [{ source: bootSource.id, offset: 0, length: BOOT_SIZE }] : [],
    ...record ? [citeRow(files!, row!)] : [],
  ];
  return [fileSystem.make("mft", citations, {
    volume: volume.id,
    file_system: "NTFS",
    label: name ? utf16(name) : null,
    version: information ? `${information[8]}.${information[9]}` : null,
    dirty: information ? (information[10] & 1) === 1 : null,
    serial: geometry?.serial ?? null,
    size: geometry?.volumeSize ?? null,
    sector_size: geometry?.sectorSize ?? null,
    cluster_size: geometry?.clusterSize ?? null,
    record_size: geometry?.recordSize ?? files?.table.recordSize ?? null,
    entries: files?.table.rows ?? null,
  })];
}
