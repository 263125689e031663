import type { FileTable } from "../../formats/ntfs/file_table.ts";
import { formatTime } from "../../formats/time.ts";
import type { Changes, Streams } from "../journals/streams.ts";
import type { Observation, Observed } from "../observation.ts";
import { massChange } from "./observations.ts";
import { type MassChange, massChanges } from "./mass_changes.ts";
import { isKnownFormat, isProgramFolder, speaksOfRansom } from "./file_names.ts";

/** How many documents, and how many copies of the note, are cited. */
const EXAMPLES = 20;

export function observeMassChanges({ files, changes, logged }: Streams): Observation[] {
  return [changes, logged?.recovered].flatMap((source) =>
    source ? massChanges(source.journal).map((burst) => observe(source, burst, files?.table)) : []
  );
}

function observe(
  changes: Changes,
  { victims, notes }: MassChange,
  table?: FileTable,
): Observed<typeof massChange> {
  const { journal, history, cite } = changes;
  const examples = victims.slice(0, EXAMPLES);
  const extensions = victims.flatMap(({ extension }) => extension ?? []);
  const [commonest] = [...Map.groupBy(extensions, (text) => text).values()]
    .sort((a, b) => b.length - a.length);
  const folders = [...Map.groupBy(victims, ({ first }) => journal.parent[first]).values()];
  const own = folders.filter(([{ first }]) => isProgramFolder(history.path(first, table)));
  const cited = [
    ...examples.flatMap(({ first, last }) => [first, last]),
    ...notes.slice(0, EXAMPLES),
  ];
  const note = notes.length > 0 ? journal.name(notes[0]) : null;
  return massChange.make(changes.class, cited.flatMap(cite), {
    usn: String(journal.usn[victims[0].first]),
    time: formatTime(journal.time[victims[0].first]),
    ended: formatTime(journal.time[victims.reduce((end, { last }) => Math.max(end, last), 0)]),
    documents: victims.length,
    rewritten: victims.filter(({ rewritten }) => rewritten).length,
    renamed: extensions.length,
    strangely_renamed: extensions.filter((extension) => !isKnownFormat(extension)).length,
    in_program_folders: own.flat().length,
    extension: commonest?.[0] ?? null,
    note: note === null ? null : {
      name: note,
      path: history.path(notes[0], table),
      copies: notes.length,
      speaks_of_ransom: speaksOfRansom(note),
    },
    examples: examples.map(({ first, last }) => ({
      path: history.path(first, table),
      became: journal.name(last),
    })),
  });
}
