// A clerk that is killed outright takes its agent with it, so the next one clears up after both.
import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isWithin } from "./paths.ts";

/**
 * The system lets go of a lock when its holder dies, however that happens. It bears its folder's
 * name, so that a folder that someone copied or renamed to keep it has none.
 */
const lockOf = (folder: string): string => join(folder, `${basename(folder)}.lock`);

/** Marks a new scratch folder as in use, clears abandoned ones, and gives the way to remove it. */
export function holdScratch(home: string, evidence: string): () => void {
  let lock = lockIn(home);
  removeAbandoned(dirname(home), evidence);
  return () => {
    lock?.close();
    lock = undefined;
    remove(home);
  };
}

/** The file gets its name only once it is locked, so that a live folder never looks abandoned. */
function lockIn(home: string): Deno.FsFile | undefined {
  const draft = `${lockOf(home)}.new`;
  let file: Deno.FsFile | undefined;
  try {
    file = Deno.openSync(draft, { write: true, createNew: true });
    file.lockSync(true);
    Deno.renameSync(draft, lockOf(home));
  } catch {
    // Where files cannot be locked, the folder stays unmarked and no other run touches it.
  }
  return file;
}

function removeAbandoned(parent: string, evidence: string): void {
  for (const folder of foldersIn(parent)) {
    try {
      if (!basename(folder).startsWith("probative-") || isWithin(folder, evidence)) continue;
      if (isAbandoned(folder)) remove(folder);
    } catch {
      // It is no scratch folder, or another run is removing it.
    }
  }
}

function foldersIn(parent: string): string[] {
  try {
    return [...Deno.readDirSync(parent)].filter(({ isDirectory }) => isDirectory)
      .map(({ name }) => join(parent, name));
  } catch {
    return [];
  }
}

function isAbandoned(folder: string): boolean {
  const { isDirectory, uid } = Deno.lstatSync(folder);
  if (!isDirectory || uid !== Deno.uid()) return false;
  using lock = Deno.openSync(lockOf(folder), { write: true });
  return lock.tryLockSync(true);
}

function remove(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
