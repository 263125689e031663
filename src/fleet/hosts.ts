// Which hosts a folder holds. Like the clerk, this knows names, sizes and times, and opens nothing.
import { basename, dirname, join } from "node:path";
import { locateEvidence } from "../clerk/evidence.ts";
import { realTarget } from "../clerk/paths.ts";
import { startDigest } from "../crypto/digest.ts";
import { attempt, walk } from "../custody/files.ts";

export interface Host {
  /** The entry's name or, for a split image, its first segment's. */
  name: string;
  /** Absolute, and real if the entry leads anywhere. */
  path: string;
  /** The files beside it that its run takes in: later segments and transaction logs. */
  parts: string[];
  size: number;
  /** Changes when any of its files is added, removed or written to. */
  stamp: string;
}

/** What a file manager or a file system leaves in any folder. */
const LITTER = /^(\.DS_Store|\._.*|Thumbs\.db|desktop\.ini)$/;
const FOUND = /^lost\+found$/;

export function listHosts(folder: string): Host[] {
  const entries = attempt(`list the hosts in ${folder}`, () => [...Deno.readDirSync(folder)]);
  const names = entries.filter(({ name, isFile }) => !(isFile ? LITTER : FOUND).test(name))
    .map(({ name }) => name)
    .sort((a, b) => compare(a.toLowerCase(), b.toLowerCase()) || compare(a, b));
  const hosts: Host[] = [];
  const segments = new Set<string>();
  for (const name of names) {
    const path = realTarget(join(folder, name));
    if (segments.has(path)) continue;
    const host = hostAt(name, path);
    hosts.push(host);
    for (const part of host.parts) segments.add(join(dirname(path), part));
  }
  if (hosts.length > 0) return hosts;
  throw new Error(`${folder} is empty. Give a folder that has one file or folder for each host.`);
}

/** The host as this machine sees it now. `path` is real. */
export function hostAt(name: string, path: string): Host {
  const info = infoOf(path);
  const companions = info?.isFile ? locateEvidence(path).companions : [];
  const files = info?.isDirectory
    ? walk(path).map(({ name }) => [name, join(path, name)])
    : [path, ...companions].map((file) => [basename(file), file]);
  return { name, path, parts: companions.map((file) => basename(file)), ...measure(files) };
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
