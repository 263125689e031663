// Writes a report or an export: whole or not at all, never over a file, and never where it would
// change what has been hashed or sealed.
import { appendFileSync, existsSync, lstatSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "../custody/files.ts";
import { AUDIT, FINDINGS } from "../custody/layout.ts";
import { isWithin, realTarget } from "./paths.ts";

export type Content = string | Uint8Array;

/** Enough of a run's sources to know its evidence by. */
const MAX_PROBED = 50;

/** Refuses `out`, before any work is done, unless a new file may be made there. */
export function ensureWritable(out: string, evidence: string[], sources: string[]): void {
  const target = realTarget(out);
  const refuse = (reason: string): never => {
    throw new Error(`Cannot write ${out}: ${reason}. Give --out another place.`);
  };
  if (attempt(`write ${out}`, () => lstatSync(out, { throwIfNoEntry: false }))) {
    refuse("it exists already");
  }
  if (evidence.some((path) => isWithin(realTarget(path), target))) {
    refuse("it lies inside the evidence");
  }
  for (let folder = dirname(target); folder !== dirname(folder); folder = dirname(folder)) {
    if ([AUDIT, FINDINGS].every((name) => existsSync(join(folder, name)))) {
      refuse("it lies inside a run");
    }
    if (holds(folder, sources)) refuse(`it lies inside the evidence, ${folder}`);
  }
}

/**
 * A run does not record where its evidence was, but a folder of evidence is known by its sources.
 * One file and its companions share a stem, and may have been named alone.
 */
function holds(folder: string, sources: string[]): boolean {
  const present = sources.slice(0, MAX_PROBED).filter((source) => existsSync(join(folder, source)));
  const stems = new Set(present.map((source) => source.split(".")[0]));
  return stems.size > 1 || present.some((source) => source.includes("/"));
}

function claim(path: string): void {
  Deno.writeFileSync(path, new Uint8Array(), { createNew: true });
}

/** Neither way replaces a file that has appeared meanwhile. FAT has no links. */
function publish(partial: string, out: string): void {
  try {
    Deno.linkSync(partial, out);
  } catch {
    claim(out);
    Deno.renameSync(partial, out);
  }
}

/** Writes what `make` gives, after whatever it has put in the unfinished file itself. */
export async function writeNew(
  out: string,
  make: (partial: string) => Content | Promise<Content>,
): Promise<void> {
  const writing = (action: () => void): void => attempt(`write ${out}`, action);
  const partial = `${out}.${Deno.pid}.partial`;
  const discard = (): void => rmSync(partial, { force: true, recursive: true });
  writing(() => claim(partial));
  globalThis.addEventListener("unload", discard);
  try {
    const content = await make(partial);
    writing(() => {
      appendFileSync(partial, content);
      publish(partial, out);
    });
  } finally {
    globalThis.removeEventListener("unload", discard);
    discard();
  }
}
