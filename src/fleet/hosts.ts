// Which hosts a folder holds. Like the clerk, this knows names, sizes and times, and opens nothing.
import { basename, join } from "node:path";
import { locateEvidence } from "../clerk/evidence.ts";
import { realTarget } from "../clerk/paths.ts";
import { startDigest } from "../crypto/digest.ts";
import { attempt, walk } from "../custody/files.ts";

export interface Host {
  /** The entry's name or, for a split image, its first segment's. */
  name: string;
  /** Absolute, and real if the entry leads anywhere. */
  path: string;
  size: number;
  /** Changes when any of its files is added, removed or written to. */
  stamp: string;
}

/** What a file manager or a file system leaves in any folder. */
const LITTER = /^(\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|lost\+found)$/;

export function listHosts(folder: string): Host[] {
  const entries = attempt(`list the hosts in ${folder}`, () => [...Deno.readDirSync(folder)]);
  const names = entries.map(({ name }) => name).filter((name) => !LITTER.test(name))
    .sort((a, b) => compare(a.toLowerCase(), b.toLowerCase()) || compare(a, b));
  const hosts: Host[] = [];
  const segments = new Set<string>();
  for (const name of names) {
    const path = realTarget(join(folder, name));
    if (segments.has(path)) continue;
    const info = infoOf(path);
    const companions = info?.isFile ? locateEvidence(path).companions : [];
    for (const companion of companions) segments.add(companion);
    const files = info?.isDirectory
      ? walk(path).map(({ name }) => [name, join(path, name)])
      : [path, ...companions].map((file) => [basename(file), file]);
    hosts.push({ name, path, ...measure(files) });
  }
  if (hosts.length > 0) return hosts;
  throw new Error(`${folder} is empty. Give a folder that has one file or folder for each host.`);
}

/** By code unit, so that no order depends on a locale. */
export function compare(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

function measure(files: string[][]): Pick<Host, "size" | "stamp"> {
  const digest = startDigest();
  let size = 0;
  for (const [name, path] of files) {
    const info = infoOf(path);
    size += info?.size ?? 0;
    // A program can put back a file's mtime, but not its ctime.
    digest.update(JSON.stringify([name, info?.size, info?.mtime, info?.ctime]));
  }
  return { size, stamp: digest.digest("hex") };
}

function infoOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch {
    // Its own run will say why it cannot be read.
    return undefined;
  }
}
