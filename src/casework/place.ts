// Where cases are kept. A name is an id, or the path of a case's folder.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { HEAD, LOG } from "./schemas.ts";

export function casesHome(): string {
  return resolve(Deno.env.get("PROBATIVE_CASES") || join(homedir(), "probative-cases"));
}

/** Whether a folder is a case, or what is left of one. */
export function isCase(folder: string): boolean {
  return [LOG, HEAD].some((name) => existsSync(join(folder, name)));
}

/** The folder of the case with this id or path, if there is one. */
export function findCase(name: string): string | undefined {
  const found = [...new Set([resolve(name), placeFor(name)])].filter(isCase);
  if (found.length < 2) return found[0];
  throw new Error(`Both ${found.join(" and ")} are cases. Give the path of the one you mean.`);
}

/** Where a case of this name belongs. */
export function placeFor(name: string): string {
  return name === basename(name) && !/^\.\.?$/.test(name) ? join(casesHome(), name) : resolve(name);
}

/** The folders of the cases that have an id. One whose name starts with a dot is being made. */
export function caseFolders(): string[] {
  const home = casesHome();
  const names = existsSync(home) ? [...Deno.readDirSync(home)].map(({ name }) => name) : [];
  return names.filter((name) => !name.startsWith(".")).sort().map((name) => join(home, name))
    .filter(isCase);
}
