import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

/** The folder that holds deno.json and src/. */
export const PROJECT: string = resolve(import.meta.dirname ?? ".", "..", "..");

export const DEMO_CASE: string = join(PROJECT, "cases", "demo");

/** Whether `path` is `folder` or lies below it. Both are real and absolute. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Where a path really leads, even if its last parts are still to be made. */
export function realTarget(path: string): string {
  const absolute = resolve(path);
  if (existsSync(absolute)) return Deno.realPathSync(absolute);
  const parent = dirname(absolute);
  return parent === absolute ? absolute : join(realTarget(parent), basename(absolute));
}
