import { rootedPath } from "../../formats/ntfs/file_table.ts";
import type { Context } from "../context.ts";
import * as sleuthKit from "../external/sleuth_kit.ts";
import type { ForeignFile, ForeignVolume } from "../external/sleuth_kit.ts";
import { file, type FileFields } from "../host_observations.ts";
import { type Citation, lazyRows } from "../observation.ts";
import type { EvidenceFile, Source } from "../source.ts";
import type { PartitionTable } from "../../formats/partitions/table.ts";
import {
  bodyLines,
  type Browser,
  fileContent,
  fileSystem,
  noSuchFile,
  spell,
  type Target,
} from "./browser.ts";
import { disk, otherVolume } from "./images.ts";

export async function browseOther(context: Context, image: EvidenceFile): Promise<Browser> {
  const volume = await locate(context, image);
  const all = (): Promise<ForeignFile[]> => sleuthKit.listFiles(context, volume);
  const cite = ({ inode }: ForeignFile): Citation[] => [{ source: image.id, row: inode }];
  const fields = ({ path, inode, size, directory, deleted, times }: ForeignFile): FileFields => ({
    path: path.replaceAll("/", "\\"),
    volume: image.id,
    entry: inode,
    sequence: null,
    size,
    directory,
    deleted,
    times,
    name_times: null,
  });
  const find = async (target: Target): Promise<ForeignFile> => {
    const path = target.path === undefined ? undefined : slashed(target.path);
    const matches = (await all()).filter((found) =>
      target.entry === undefined ? found.path === path : found.inode === target.entry
    );
    if (matches.length === 0) throw noSuchFile(target);
    return matches.find(({ deleted }) => !deleted) ?? matches[0];
  };

  return {
    info: async () => [fileSystem.make(otherVolume.class, [{ source: image.id, row: 0 }], {
      volume: image.id,
      fsstat: await sleuthKit.fileSystemInfo(context, volume),
    })],

    async list({ path, recursive, deleted }) {
      const folder = `${slashed(path)}/`;
      const found = (await all()).filter((found) =>
        found.path.startsWith(folder) && (recursive || !found.path.includes("/", folder.length)) &&
        deleted !== !found.deleted
      );
      if (found.length === 0 && folder !== "/") await find({ path });
      return lazyRows(found, (found) => file.make(otherVolume.class, cite(found), fields(found)));
    },

    async metadata(target) {
      const found = await find(target);
      const istat = await sleuthKit.fileMetadata(context, volume, found.inode);
      return { ...file.make(otherVolume.class, cite(found), fields(found)), istat };
    },

    async read(target, stream, start, length) {
      if (stream) throw noSuchFile({ path: `${target.path ?? target.entry}:${stream}` });
      const found = await find(target);
      const { path, deleted } = fields(found);
      const bytes = await sleuthKit.readFile(context, volume, found.inode, start, length);
      return fileContent.make(otherVolume.class, cite(found), {
        path,
        size: found.size,
        start,
        deleted,
        ...spell(bytes),
      });
    },

    async bodyfile(period) {
      const found = (await all()).filter(({ body }) =>
        !period ||
        body.split("|").slice(-4).some((time) => +time >= period.from && +time <= period.to)
      );
      return lazyRows(
        found,
        (found) =>
          bodyLines.make(otherVolume.class, cite(found), {
            path: fields(found).path,
            lines: [found.body],
          }),
      );
    },
  };
}

function slashed(path: string): string {
  return rootedPath(path).replaceAll("\\", "/").replace(/\/$/, "");
}

/** A partition of a plain file is read where it lies. Any other has to be copied. */
async function locate(context: Context, image: EvidenceFile): Promise<ForeignVolume> {
  const { id, name, parent } = image;
  const table = parent?.kind === disk && parent.file.diskPath
    ? await context.load(parent as Source<PartitionTable>)
    : undefined;
  const partition = table?.partitions.find((found) => found.name === name);
  return partition
    ? { id, image: parent!.file, offset: partition.offset }
    : { id, image, offset: 0 };
}
