// What the clerk knows of evidence: names, sizes and times. It never opens any.
import { basename, dirname, join, sep } from "node:path";
import { attempt, walk } from "../custody/files.ts";
import { companionsOf } from "./companions.ts";
import { isWithin, realTarget } from "./paths.ts";

/** A file, link or device, or a folder that cannot be listed. */
export interface Entry {
  /** Relative to the evidence folder, or to the folder of a single file. */
  name: string;
  path: string;
  /** `unreadable` is also what has gone since its folder was listed. */
  kind: "file" | "link" | "folder" | "other" | "unreadable";
  size: number;
  /** Changes when it is written to or replaced. */
  stamp: string;
}

export interface Evidence {
  /** Real and absolute. */
  path: string;
  companions: string[];
  /** All that it held when it was located, by name. */
  entries: Entry[];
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
  const root = join(isFile ? dirname(path) : path, sep);
  const list = (): Entry[] => {
    const names = isFile
      ? [path, ...companions].map((file) => basename(file)).sort()
      : walk(path).map(({ name }) => name);
    return names.map((name) => entryAt(name, root + name.replaceAll("/", sep)));
  };
  const entries = list();
  return {
    path,
    companions,
    entries,
    escapes: entries.filter(({ kind }) => kind === "link").map((link) => link.path)
      .filter((link) => !isWithin(path, realTarget(link))),
    changed(): string[] {
      const before = new Map(entries.map(({ name, stamp }) => [name, stamp]));
      const added: string[] = [];
      for (const { name, stamp } of list()) {
        if (before.get(name) === stamp) before.delete(name);
        else if (!before.has(name)) added.push(name);
      }
      return [...before.keys(), ...added];
    },
  };
}

/** Refuses a path that lies inside the evidence. */
export function ensureOutside(evidence: Evidence, path: string, what: string, fix: string): void {
  if (isWithin(evidence.path, realTarget(path))) {
    throw new Error(`${what} ${path} lies inside the evidence. ${fix}`);
  }
}

function entryAt(name: string, path: string): Entry {
  try {
    const { isFile, isSymlink, isDirectory, size, ino, mtime, ctime } = Deno.lstatSync(path);
    const kind = isFile ? "file" : isSymlink ? "link" : isDirectory ? "folder" : "other";
    return {
      name,
      path,
      kind,
      size,
      stamp: [size, ino, mtime?.getTime(), ctime?.getTime()].join(),
    };
  } catch {
    return { name, path, kind: "unreadable", size: 0, stamp: "" };
  }
}
