import { relative, resolve } from "node:path";
import { isWithin, PROJECT } from "../clerk/paths.ts";

/** A command to copy, as this user would type it here. Objects are paths. */
export function commandLine(...words: (string | { path: string })[]): string {
  const program = isWithin(PROJECT, Deno.cwd()) ? "deno task probative" : "probative";
  const spelt = words.map((word) => typeof word === "string" ? word : quoted(nearby(word.path)));
  return [program, ...spelt].join(" ");
}

/** A path from the current folder, where it lies below it. */
export function nearby(path: string): string {
  const absolute = resolve(path);
  const short = isWithin(Deno.cwd(), absolute) ? relative(".", absolute) || "." : absolute;
  return short.startsWith("-") ? `./${short}` : short;
}

function quoted(word: string): string {
  return /^[\w./:@+=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
