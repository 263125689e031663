import type { FileTable } from "../../formats/ntfs/file_table.ts";
import { formatTime } from "../../formats/time.ts";
import type { Changes, Streams } from "../journals/streams.ts";
import type { Observation, Observed } from "../observation.ts";
import { wipe } from "./observations.ts";
import { lostNames } from "./logged_names.ts";
import { isFiller, type RenameChain, renameChains } from "./rename_chains.ts";

/** Two names that start with this many of the same characters are versions of one. */
const STEM = 3;

export function observeWipes({ files, changes, logged }: Streams): Observation[] {
  const inLog = logged &&
    (logged.recovered.journal.length ? logged.recovered : lostNames(logged));
  return [changes, inLog].flatMap((source) =>
    source ? renameChains(source.journal).map((chain) => observe(source, chain, files?.table)) : []
  );
}

function observe(changes: Changes, chain: RenameChain, table?: FileTable): Observed<typeof wipe> {
  const { journal, history, cite } = changes;
  const { renames, deletion, overwrite } = chain;
  const [first, last] = [journal.name(renames[0]), journal.name(deletion)];
  const cited = [...overwrite === undefined ? [] : [overwrite], ...renames, deletion];
  const related = first.slice(0, STEM) === last.slice(0, STEM);
  // Names of one character, as in counting from 1 to 6, fill nothing.
  const filled = isFiller(last) && journal.name(renames[1]).length > 1;
  return wipe.make(changes.class, cited.flatMap(cite), {
    path: isFiller(first) && first.length === last.length ? null : history.path(renames[0], table),
    entry: journal.entry[deletion],
    sequence: journal.sequence[deletion],
    time: formatTime(journal.time[deletion]),
    renames: renames.length,
    last_name: last,
    names: filled ? "filler" : related ? "related" : "scrambled",
    overwritten: overwrite !== undefined,
  });
}
