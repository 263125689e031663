// A wiping tool renames a file many times before it deletes it, to overwrite the name in the folder's
// index. The journal keeps every one of those names, and the real one before them.
import { TICKS_PER_SECOND } from "../../formats/time.ts";
import type { Journal } from "../../formats/usn/journal.ts";
import { Reason } from "../../formats/usn/record.ts";

/** Indexes into a journal. */
export interface RenameChain {
  /** One for each rename, oldest first: the record that holds the name given up. */
  renames: number[];
  deletion: number;
  /** The write just before the first rename, if there was one. */
  overwrite: number | undefined;
}

const LEAST_RENAMES = 5;
const LONGEST_PAUSE = 5n * TICKS_PER_SECOND;
/** How many records before the chain its overwrite is sought. */
const REACH = 200;

/** Whether a name is one character repeated, dots aside: `AAAA.AAA`, `0000`. */
export function isFiller(name: string): boolean {
  return /^\.*([^.])(\1|\.)*$/.test(name);
}

/** Files that were renamed again and again without a pause, and then deleted. */
export function renameChains(journal: Journal): RenameChain[] {
  const { length, reasons, entry, sequence } = journal;
  const renamed = new Map<number, number[]>();
  const chains: RenameChain[] = [];
  for (let index = 0; index < length; index++) {
    if (reasons[index] & Reason.RENAME_OLD_NAME) {
      renamed.getOrInsertComputed(entry[index], () => []).push(index);
    } else if (reasons[index] & Reason.FILE_DELETE) {
      const renames = renamed.get(entry[index]);
      renamed.delete(entry[index]);
      if (!renames || renames.length < LEAST_RENAMES) continue;
      const own = renames.filter((rename) => sequence[rename] === sequence[index]);
      const chain = chainEnding(journal, own, index);
      if (chain.renames.length >= LEAST_RENAMES) chains.push(chain);
    }
  }
  return chains;
}

/** Goes back from the deletion while the names are fillers or, failing that, equally long. */
function chainEnding(journal: Journal, earlier: number[], deletion: number): RenameChain {
  const { time } = journal;
  const last = journal.name(deletion);
  const belongs = isFiller(last) ? isFiller : (name: string) => name.length === last.length;
  const renames: number[] = [];
  let next = deletion;
  for (const rename of earlier.toReversed()) {
    // The name that a rename gave is the one that the next record gives up.
    const name = journal.name(next);
    const onlyMoved = name === journal.name(rename);
    if (onlyMoved || !belongs(name) || time[next] - time[rename] > LONGEST_PAUSE) break;
    renames.push(next = rename);
  }
  return { renames: renames.reverse(), deletion, overwrite: overwriteBefore(journal, next) };
}

function overwriteBefore({ entry, reasons }: Journal, rename: number): number | undefined {
  for (let index = rename; index >= Math.max(0, rename - REACH); index--) {
    if (entry[index] !== entry[rename]) continue;
    if (reasons[index] & Reason.DATA_OVERWRITE) return index;
    if (index < rename) return;
  }
}
