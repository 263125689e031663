import { type ByteSource, fromBytes, read, slice } from "../../evidence/byte_source.ts";
import { type Lenient, lenient } from "../../evidence/lenient.ts";
import { attempt } from "../../formats/attempt.ts";
import { isPlaceholder, openDense, openRow } from "../../formats/ntfs/content.ts";
import {
  type FileTable,
  findPath,
  Flag,
  isLiveFile,
  linkPath,
  ROOT_ENTRY,
} from "../../formats/ntfs/file_table.ts";
import { SYSTEM_FILES } from "../../formats/ntfs/record.ts";
import { readVolume, type Volume } from "../../formats/ntfs/volume.ts";
import { baseName } from "../../formats/text.ts";
import type { Coverage } from "../../guard/coverage.ts";
import { driveOf } from "../containers/labels.ts";
import { bounded, expand } from "../containers/limits.ts";
import type { Context } from "../context.ts";
import { logfile, usn } from "../journals/kinds.ts";
import { allKinds } from "../kinds.ts";
import { gapRow, HEAD_SIZE, type Member, type Reading, type Source } from "../source.ts";
import { innerDisks } from "./inner_disks.ts";
import { boot, mft } from "./streams.ts";

const LOG_FILE_ENTRY = 2;
const BOOT_FILE_SIZE = 8192;
/** Task Scheduler takes paths of 260 characters, so no folder of its lies deeper. */
const MAX_FOLDER_DEPTH = 128;
/** The name of each shadow copy's store ends in this GUID. Their catalogue is named by it alone. */
const SHADOW_STORE = /^\{[^}]+\}\{3808876b-c176-4e48-b7ae-04046e6cc752\}$/i;
/** A collector copies a drive's streams out as ordinary files. */
const COLLECTED_STREAMS = ["$boot", "$mft", "$logfile", "$j", "$usnjrnl%3a$j"];
const KAPE_LOG = /_(Copy|Skip|Console)Log(\.csv|\.txt)+$/i;
/** What Windows and KAPE put at the top of a virtual disk, beside the drives and the logs. */
const CARRIER_OWN = /^(\.|\$.*|System Volume Information|LongFileNames)$/i;

/** A volume's own streams, and the files in it that some kind knows by name, as members. */
export async function openVolume(source: Source, context: Context): Promise<Reading<Volume>> {
  const volume = await readVolume(source.bytes, context);
  const carrier = isCarrier(volume.table);
  const links = carrier ? volume.table.links.where(() => true) : wantedLinks(volume.table);
  const files = filesAt(source, volume, links);
  const members = carrier
    ? files.filter(({ name }) => name[0] !== "$")
    : [...ownStreams(source, volume), ...files];
  // Files whose records were lost are missing from the members, which only this row can say.
  const lost = volume.mft.problems.length > 0
    ? ["its $MFT is damaged, so files may be missed"]
    : [];
  const note = carrier
    ? "it carries a collection: its own $MFT and journals, which record the copying, are not examined"
    : memoryNote(volume.table);
  const disks = innerDisks(source.id, volume.table, members);
  return {
    value: volume,
    records: members.length,
    problems: [...volume.problems, ...lost],
    note: [note, disks.note].filter(Boolean).join("; ") || undefined,
    members,
    rows: [...shadowCopies(source, volume.table), ...disks.rows],
  };
}

/** Whether the volume is the one that KAPE formats to collect into, and holds nothing else. */
function isCarrier({ links, flags }: FileTable): boolean {
  const top = Array.from(links.inFolder(ROOT_ENTRY))
    .filter((link) => flags[links.row[link]] & Flag.IN_USE).map((link) => links.name(link));
  return top.some((name) => KAPE_LOG.test(name)) && top.some(driveOf) &&
    top.every((name) => driveOf(name) || KAPE_LOG.test(name) || CARRIER_OWN.test(name));
}

function ownStreams(source: Source, volume: Volume): Member[] {
  const { table, ...reading } = volume.mft;
  const bootBytes = volume.backupBoot
    ? fromBytes(volume.backupBoot)
    : slice(volume.clusters.bytes, 0, BOOT_FILE_SIZE);
  const members: Member[] = [
    { ...member("$Boot", bootBytes), kind: boot },
    { ...member("$MFT", volume.mftBytes), kind: mft, reading: { value: table, ...reading } },
    {
      ...stream(
        source,
        "$LogFile",
        table.size[LOG_FILE_ENTRY] ?? 0,
        () => openRow(volume, LOG_FILE_ENTRY),
      ),
      kind: logfile,
    },
  ];
  const journal = liveRow(table, "\\$Extend\\$UsnJrnl");
  if (journal === undefined) return members;
  const open = (): ByteSource => openDense(volume, journal, "$J");
  const size = attempt(open)?.size;
  // A journal that was made and never written is absent, and not damaged.
  if (size === 0) return members;
  return [...members, { ...stream(source, "$Extend/$J", size ?? 0, open), kind: usn }];
}

function member(name: string, bytes: ByteSource): Member {
  return { name, size: bytes.size, open: () => bytes };
}

/** A stream of which an image that is cut short or damaged may hold only part. */
function stream(volume: Source, name: string, size: number, open: () => ByteSource): Member {
  let bytes: Lenient | undefined;
  // Holes and shared clusters let a small volume hold any number of bytes, as an archive can.
  const whole = (): Lenient => {
    const content = bounded(open(), volume);
    expand(volume.file, content.size);
    return lenient(content);
  };
  return {
    name,
    size,
    // A file whose start is lost must fail, and not pass for one of no kind.
    head: () => Promise.resolve(read(open(), 0, HEAD_SIZE)),
    open: () => bytes ??= whole(),
    problems: () => bytes?.problems() ?? [],
  };
}

/** Most machines hold one, and reading it needs symbols, so it is named and not counted as a gap. */
function memoryNote(table: FileTable): string | undefined {
  const held = ["\\hiberfil.sys", "\\Windows\\MEMORY.DMP"].filter((path) => liveRow(table, path));
  if (held.length === 0) return undefined;
  return `saved memory is not read from inside a volume: copy out ${held.join(" and ")}`;
}

function liveRow(table: FileTable, path: string): number | undefined {
  const row = table.links.row[findPath(table, path) ?? -1];
  return table.flags[row] & Flag.IN_USE ? row : undefined;
}

function wantedLinks(table: FileTable): number[] {
  const names = [...COLLECTED_STREAMS, ...allKinds.flatMap((kind) => kind.names ?? [])];
  return [
    ...table.links.named(names, names.filter((name) => name.startsWith("."))),
    ...below(table, allKinds.flatMap((kind) => kind.folders ?? [])),
  ];
}

/** The live files among these links, each once. */
function filesAt(source: Source, volume: Volume, wanted: Iterable<number>): Member[] {
  const { table, table: { links } } = volume;
  const members = new Map<number, Member>();
  for (const link of wanted) {
    const row = links.row[link];
    if (!isLiveFile(table, row) || row < SYSTEM_FILES || isPlaceholder(table, row)) continue;
    const name = linkPath(table, link).slice(1).replaceAll("\\", "/");
    members.getOrInsert(row, stream(source, name, table.size[row], () => openRow(volume, row)));
  }
  // Orphans, and the files of a damaged volume, can share a path.
  const taken = new Set<string>();
  return [...members].map(([row, file]) => {
    const name = taken.has(file.name) ? `${file.name} (entry ${row})` : file.name;
    taken.add(name);
    return { ...file, name };
  }).sort((a, b) => a.name < b.name ? -1 : 1);
}

/** The links at any depth below the folders whose paths have one of these endings. */
function below(table: FileTable, endings: string[]): number[] {
  const { links } = table;
  const unvisited = new Uint8Array(table.rows).fill(1);
  const found: number[] = [];
  let level = links.named(endings.map(baseName))
    .filter((link) => endings.some((end) => linkPath(table, link).toLowerCase().endsWith(end)));
  for (let depth = 0; depth < MAX_FOLDER_DEPTH && level.length > 0; depth++) {
    const parents = new Uint8Array(table.rows);
    for (const link of level) {
      const row = links.row[link];
      if (table.flags[row] & Flag.DIRECTORY) parents[row] = unvisited[row];
      unvisited[row] = 0;
    }
    level = [...links.where((link) => parents[links.parent[link]] === 1)];
    for (const link of level) found.push(link);
  }
  return found;
}

function shadowCopies({ id }: Source, table: FileTable): Coverage[] {
  const { links } = table;
  const folder = liveRow(table, "\\System Volume Information");
  const count =
    links.inFolder(folder ?? -1).filter((link) =>
      table.flags[links.row[link]] & Flag.IN_USE && SHADOW_STORE.test(links.name(link))
    ).length;
  const note = `shadow copies (${count}) are not examined. ` +
    "Expose each, for example with vshadowmount, and give it as a volume.";
  const source = `${id}/System Volume Information`;
  return count === 0 ? [] : [gapRow(source, "shadow-copies", "unsupported", note)];
}
