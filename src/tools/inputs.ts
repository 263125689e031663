import { basename, join } from "node:path";

export interface InputEntry {
  /** From the name of what the user gave: `rules/apt/one.yml`. */
  name: string;
  path: string;
  /** Unset for a device, and for a link, which could lead out of what the user named. */
  isFile: boolean;
}

/** What is at a path that the user named, or below that folder and not hidden, in a fixed order. */
export function entriesAt(path: string, name = basename(path)): InputEntry[] {
  const { isDirectory, isFile } = Deno.statSync(path);
  if (!isDirectory) return [{ name, path, isFile }];
  return [...Deno.readDirSync(path)].filter((entry) => entry.name[0] !== ".")
    .sort((a, b) => a.name < b.name ? -1 : 1).flatMap((entry) => {
      const inner = { name: `${name}/${entry.name}`, path: join(path, entry.name) };
      return entry.isDirectory
        ? entriesAt(inner.path, inner.name)
        : { ...inner, isFile: entry.isFile };
    });
}

/** The paths of the files among those entries. */
export function filesAt(path: string): string[] {
  return entriesAt(path).filter(({ isFile }) => isFile).map((entry) => entry.path);
}
