// What the clerk knows of evidence: names, sizes and times. It never opens any.
import { basename, dirname, join } from "node:path";
import { attempt, walk } from "../custody/files.ts";
import { companionsOf } from "./companions.ts";
import { isWithin, realTarget } from "./paths.ts";

export interface Evidence {
  /** Real and absolute. */
  path: string;
  companions: string[];
  /** Links inside it that lead out of it. Deno's permissions would follow them. */
  escapes: string[];
  /** The files that were added, removed or written to since it was located. */
  changed(): string[];
}

export function locateEvidence(given: string): Evidence {
  const path = attempt(`read the evidence ${given}`, () => Deno.realPathSync(given));
  const { isFile, isDirectory } = Deno.statSync(path);
  if (!isFile && !isDirectory) {
    throw new Error(`${given} is not a file or a folder. Take an image of a device first.`);
  }
  const companions = isFile ? companionsOf(path) : [];
  const root = isFile ? dirname(path) : path;
  const list = (): string[] =>
    isFile ? [path, ...companions].map((file) => basename(file)) : walk(path).map((f) => f.name);
  const stamps = (names: string[]): Map<string, string> =>
    new Map(names.map((name) => [name, stampOf(join(root, name))]));

  const walked = isFile ? undefined : walk(path);
  const before = stamps(walked?.map(({ name }) => name) ?? list());
  const links = (walked ?? []).filter(({ kind }) => kind === "link");
  return {
    path,
    companions,
    escapes: links.map(({ name }) => join(path, name))
      .filter((link) => !isWithin(path, realTarget(link))),
    changed(): string[] {
      const after = stamps(list());
      return [...new Set([...before.keys(), ...after.keys()])]
        .filter((name) => before.get(name) !== after.get(name));
    },
  };
}

/** Refuses a path that lies inside the evidence. */
export function ensureOutside(evidence: Evidence, path: string, what: string, fix: string): void {
  if (isWithin(evidence.path, realTarget(path))) {
    throw new Error(`${what} ${path} lies inside the evidence. ${fix}`);
  }
}

function stampOf(path: string): string {
  try {
    const { size, ino, mtime, ctime } = Deno.lstatSync(path);
    return `${size} ${ino} ${mtime?.getTime()} ${ctime?.getTime()}`;
  } catch {
    return "unreadable";
  }
}
