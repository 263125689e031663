import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { segmentName } from "../formats/ewf/names.ts";
import { splitNames, startsSplit } from "../tools/containers/segments.ts";

/** The plain files beside one that are part of it, by name alone: segments and transaction logs. */
export function companionsOf(path: string): string[] {
  const [folder, own] = [dirname(path), basename(path)];
  const names = namesIn(folder);
  const stem = own.replace(/[^.]*$/, "");
  const images = [...names].filter((name) => stem && name.startsWith(stem)).map((name) => {
    if (/^[es]01$/i.test(name.slice(stem.length))) return ewfNames(name, names);
    const size = statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
    return startsSplit({ name, size }) ? splitNames(name, (other) => names.has(other)) : [];
  });
  const segments = new Set(images.filter((image) => image.includes(own)).flat());
  const belongs = (name: string): boolean =>
    segments.has(name) || name === `${own}-wal` || name === `${own}.idx` ||
    isLogOf(own, name, names);
  return [...names].filter((name) => name !== own && belongs(name))
    .map((name) => join(folder, name)).sort();
}

/** Windows keeps `ntuser.dat.LOG1` beside `NTUSER.DAT`, so case counts only between rivals. */
function isLogOf(own: string, name: string, names: Set<string>): boolean {
  const hive = /^(.*)\.log[12]?$/is.exec(name)?.[1];
  return hive === own || (hive?.toLowerCase() === own.toLowerCase() && !names.has(hive));
}

/** After E99 come EAA to ZZZ. Only an unbroken run of those counts, or `.TXT` would. */
function ewfNames(first: string, names: Set<string>): string[] {
  const run = Array.from({ length: 99 }, (_, index) => segmentName(first, index + 1));
  while (names.has(run.at(-1)!)) run.push(segmentName(first, run.length + 1));
  return run;
}

function namesIn(folder: string): Set<string> {
  try {
    return new Set(Deno.readDirSync(folder).filter((e) => e.isFile).map(({ name }) => name));
  } catch {
    // A folder may let a file be opened and not be listed.
    return new Set();
  }
}
