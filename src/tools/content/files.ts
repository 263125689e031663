// Every file of a host whose content is in the evidence: in folders, archives and volumes.
import { setImmediate } from "node:timers/promises";
import type { ByteSource } from "../../evidence/byte_source.ts";
import { attempt } from "../../formats/attempt.ts";
import { bisect } from "../../evidence/bisect.ts";
import { locateContent, openRow, unallocatedRuns } from "../../formats/ntfs/content.ts";
import { Flag, pathOf } from "../../formats/ntfs/file_table.ts";
import { SYSTEM_FILES } from "../../formats/ntfs/record.ts";
import type { Volume } from "../../formats/ntfs/volume.ts";
import { systemCause } from "../containers/folder.ts";
import { driveOf, folderOf } from "../containers/labels.ts";
import { bounded } from "../containers/limits.ts";
import type { Context } from "../context.ts";
import { failureRow, type Inventory } from "../inventory.ts";
import { citePlace, citeRow, type Files } from "../ntfs/files.ts";
import { ntfsVolume } from "../ntfs/images.ts";
import type { Citation } from "../observation.ts";
import type { Scope } from "../scope.ts";
import { type EvidenceFile, gapRow } from "../source.ts";

/** So many files that cannot be read get a row each. The rest are counted in one. */
const MAX_NAMED = 100;
const FILES_BETWEEN_PAUSES = 256;

export interface ContentFile {
  id: string;
  /** From its volume's root, where that is known, and otherwise its id. */
  path: string;
  state: "present" | "deleted" | "carved";
  open(): ByteSource | Promise<ByteSource>;
  /** Cites its bytes where discovery alone can find them: for a file in a volume, in the volume. */
  cite(offset: number, length: number): Citation[];
  /** What the file system says of it. */
  record?: Citation;
}

/**
 * Visits files one at a time, and adds to coverage how many were examined for `kind` and which could
 * not be. `visit` may give the reason why a file was examined only in part.
 */
export async function examineEach(
  context: Context,
  where: string,
  kind: string,
  files: Iterable<ContentFile>,
  visit: (file: ContentFile, bytes: ByteSource) => Promise<string | void>,
): Promise<void> {
  let [records, gaps] = [0, 0];
  for (const file of files) {
    if ((records + gaps) % FILES_BETWEEN_PAUSES === 0) await setImmediate();
    context.signal.throwIfAborted();
    let gap;
    try {
      const partly = await visit(file, await file.open());
      gap = partly && gapRow(file.id, kind, "partial", partly);
      records++;
    } catch (error) {
      context.signal.throwIfAborted();
      gap = failureRow(file.id, kind, error);
      if ((error as NodeJS.ErrnoException).code) gap.note = systemCause(error);
    }
    if (gap && ++gaps <= MAX_NAMED) context.gap(gap);
  }
  const unnamed = gaps > MAX_NAMED ? `, of which ${MAX_NAMED} have rows of their own` : "";
  const row = gaps > 0
    ? gapRow(where, kind, "partial", `files not examined whole: ${gaps}${unnamed}`)
    : records > 0
    ? gapRow(where, kind, "read", "the content of each file")
    : gapRow(where, kind, "failed", "there is no file here whose content is in the evidence");
  context.gap({ ...row, records });
}

/** The files in a host's folders and archives, and then those in its volumes. */
export async function filesOf(context: Context, host: Scope): Promise<Iterable<ContentFile>> {
  const volumes: Files[] = [];
  for (const image of host.of(ntfsVolume)) {
    const volume = await context.load(image);
    const source = context.inventory.sources.get(`${image.id}/$MFT`);
    if (volume && source) volumes.push({ ...volume as Volume, source });
  }
  return Iterator.from([looseFiles(context.inventory, host), ...volumes.map(filesIn)])
    .flatMap((files) => files);
}

/** The files that discovery met, other than images and what lies inside their volumes. */
export function looseFiles(inventory: Inventory, host: Scope): ContentFile[] {
  const hostOf = placer(inventory);
  const isImage = ({ id, parent }: EvidenceFile): boolean => {
    const kind = inventory.sources.get(id)?.kind;
    return parent?.kind === ntfsVolume ||
      !!(kind?.container && (kind.image || kind.kind === "split")) ||
      (inventory.parts.has(id) && /\.(e[\da-z]{2}|\d{3}|a[a-z])$/i.test(id));
  };
  return [...inventory.files.values()].filter((file) => !isImage(file) && hostOf(file) === host.id)
    .map(({ id, open }) => ({
      id,
      path: pathInCollection(id),
      state: "present",
      open,
      cite: (offset, length) => [{ source: id, offset, length }],
    }));
}

/** A file of no known kind belongs with the source that is nearest to it. */
function placer({ sources, hosts }: Inventory): (file: EvidenceFile) => string {
  const byFolder = new Map([["", hosts.keys().next().value ?? "."]]);
  for (const { id, host } of sources.values()) {
    for (let at = id; !byFolder.has(at); at = folderOf(at)) byFolder.set(at, host);
  }
  return ({ id }) => {
    while (!byFolder.has(id)) id = folderOf(id);
    return byFolder.get(id)!;
  };
}

/** Collectors keep each file's path, below a folder that is named for its drive. */
function pathInCollection(id: string): string {
  const parts = id.split("/");
  const drive = parts.slice(0, -1).findIndex((part) => driveOf(part));
  return drive < 0 ? id : `\\${parts.slice(drive + 1).join("\\")}`;
}

/** Each stream of each file, and of each deleted file whose start has not been given to another. */
function* filesIn(files: Files): Generator<ContentFile> {
  const { table, source } = files;
  const image = source.file.parent!;
  const free = attempt(() => [...unallocatedRuns(files as Required<Files>)]) ?? [];
  const survives = (row: number, stream: string): boolean => {
    const place = attempt(() =>
      openRow(files, row, stream) && locateContent(files, row, stream, 0, 1)
    );
    if (place?.within !== "volume") return place !== undefined;
    const run = free[bisect(free.length, (at) => free[at].offset <= place.offset) - 1];
    return run !== undefined && place.offset < run.offset + run.length;
  };
  for (let row = 0; row < table.rows; row++) {
    const flags = table.flags[row];
    if (!(flags & Flag.FILE)) continue;
    const named = flags & Flag.NAMED_STREAMS ? table.streams(row) : [];
    const own = flags & Flag.DIRECTORY ? [] : [{ name: "", size: table.size[row] }];
    for (const { name, size } of [...own, ...named]) {
      if (size === 0 || !(flags & Flag.IN_USE || survives(row, name))) continue;
      const path = pathOf(table, row) + (name && `:${name}`);
      if (isBookkeeping(row, path, name)) continue;
      const deleted = flags & Flag.IN_USE ? "" : ` (deleted, entry ${table.entry[row]})`;
      yield {
        id: image.id + path.replaceAll("\\", "/") + deleted,
        path,
        state: deleted ? "deleted" : "present",
        open: () => bounded(openRow(files, row, name), image),
        cite(offset, length): Citation[] {
          const place = locateContent(files, row, name, offset, length);
          return place ? [citePlace(files, place)] : [];
        },
        record: citeRow(files, row),
      };
    }
  }
}

/** The file system's own streams. Any other stream on one of its files is someone's hiding place. */
function isBookkeeping(row: number, path: string, stream: string): boolean {
  return (row < SYSTEM_FILES || /^\\\$Extend\\\$(UsnJrnl|RmMetadata\\)/.test(path)) &&
    /^($|\$(Bad|SDS|Info|SRAT|J|Max|T|Config|Corrupt|Verify)$)/.test(stream);
}
