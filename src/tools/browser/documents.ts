// What a host knows of the files that someone might send away.
import { baseName } from "../../formats/text.ts";
import { comparablePath } from "../../formats/windows_path.ts";
import type { Context } from "../context.ts";
import { file, fileAccess } from "../host_observations.ts";
import { gather } from "../list.ts";
import { loadFiles, observeFile } from "../ntfs/files.ts";
import type { Observed } from "../observation.ts";
import type { Scope } from "../scope.ts";
import { shortcut } from "../windows/observations.ts";

const ARCHIVES = [".zip", ".7z", ".rar", ".tar", ".tgz", ".gz", ".001"];
const RECENT = /\\recent\\[^\\]+\.lnk$/;

/** Openings that have a time. Windows writes a shortcut in Recent again each time, so that is one. */
export async function openingsOf(
  context: Context,
  host: Scope,
): Promise<Observed<typeof fileAccess>[]> {
  const timed = (await gather(context, host, fileAccess)).filter(({ time }) => time);
  const links = (await gather(context, host, shortcut, { kinds: ["lnk"] }))
    .filter((link) => RECENT.test(comparablePath(`/${link.file}`)) && !link.directory);
  const names = links.map((link) => baseName(link.file));
  const records = names.length > 0 ? await gather(context, host, file, { names }) : [];
  const byName = Map.groupBy(records, ({ path }) => baseName(path).toLowerCase());
  return timed.concat(links.flatMap(({ file: id, path, size, medium, user, citations }) => {
    const record = byName.get(baseName(id).toLowerCase())
      ?.find((one) => !one.deleted && comparablePath(id).endsWith(comparablePath(one.path)));
    const time = record?.times.modified;
    if (!time) return [];
    const fields = { artifact: "lnk", path, time, size, medium, user };
    return fileAccess.make("lnk", [...citations, ...record.citations], fields);
  }));
}

/** The files that are named as archives, deleted ones too. */
export async function archivesOf(
  context: Context,
  host: Scope,
  minSize: number,
): Promise<Observed<typeof file>[]> {
  const found: Observed<typeof file>[] = [];
  for (const volume of context.inventory.volumes.values()) {
    const files = volume.host === host.host ? await loadFiles(context, volume) : undefined;
    if (!files) continue;
    const { links, size } = files.table;
    for (const link of links.named([], ARCHIVES)) {
      if (size[links.row[link]] >= minSize) found.push(observeFile(files, links.row[link], link));
    }
  }
  return found;
}
