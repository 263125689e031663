// What the clerk knows of evidence: names, sizes and times. It never opens any.
import { basename, dirname, join } from "node:path";
import { attempt, walk } from "../custody/files.ts";
import { isWithin, realTarget } from "./paths.ts";

/** How the numbered segments of one image end. */
const SERIES = [/^\.e\d\d$/, /^\.s\d\d$/, /^\.\d\d$/, /^\.\d{3,}$/];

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

/** The plain files beside one that are part of it, by name alone: segments and transaction logs. */
function companionsOf(path: string): string[] {
  const own = basename(path).toLowerCase();
  const stem = own.replace(/\.[^.]*$/, "");
  const names = namesBeside(path);
  const after = (start: string, name: string): string =>
    name.toLowerCase().startsWith(start) ? name.slice(start.length).toLowerCase() : "";
  const series = SERIES.filter((ending) => ending.test(after(stem, own)));
  const lettered = letteredSegments(after(stem, own), new Set(names.map((n) => after(stem, n))));
  const belongs = (name: string): boolean =>
    /^(\.log[12]?|-wal|\.idx)$/.test(after(own, name)) ||
    series.some((ending) => ending.test(after(stem, name))) ||
    lettered.has(after(stem, name));
  return names.filter(belongs).map((name) => join(dirname(path), name))
    .filter((other) => other !== path).sort();
}

/**
 * After E99 come EAA to ZZZ, and `split` counts from `aa`. Only an unbroken run of them counts, or
 * `.txt` and `.db` would.
 */
function letteredSegments(own: string, endings: Set<string>): Set<string> {
  const follows99 = /^\.[es]\d\d$/.test(own) && endings.has(`.${own[1]}99`);
  const letter = (index: number): string => String.fromCharCode(0x61 + index);
  const run = new Set<string>();
  for (let n = 0; follows99 || own === ".aa"; n++) {
    const initial = follows99 ? letter(own.charCodeAt(1) - 0x61 + n / 676) : "";
    const ending = `.${initial}${letter(n / 26 % 26)}${letter(n % 26)}`;
    if (!endings.has(ending) || run.has(ending)) break;
    run.add(ending);
  }
  return run;
}

function namesBeside(path: string): string[] {
  try {
    return [...Deno.readDirSync(dirname(path))].filter((e) => e.isFile).map(({ name }) => name);
  } catch {
    // A folder may let a file be opened and not be listed.
    return [];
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
