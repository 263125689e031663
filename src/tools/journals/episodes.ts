// The survey's episodes, as observations.
import { lsnOf } from "../../formats/logfile/log.ts";
import { nameChangesNear } from "../../formats/logfile/names.ts";
import { holdsSequence, ORPHANS, pathOf, ROOT_ENTRY } from "../../formats/ntfs/file_table.ts";
import { formatOptionalTime } from "../../formats/time.ts";
import { Reason } from "../../formats/usn/record.ts";
import type { Change } from "../../guard/finding.ts";
import { citeRow } from "../ntfs/files.ts";
import type { Citation, Observed } from "../observation.ts";
import type { Trait } from "./fingerprint_set.ts";
import type { Match } from "./fingerprints.ts";
import { type Member, timeSetting } from "./observations.ts";
import { birthIn, elapsed, type Setting, signsOf } from "./setting.ts";
import { FIELDS, onArrival } from "./signs.ts";
import type { Streams } from "./streams.ts";

const CLASSES = { update: "logfile", replay: "logfile", journal: "usn", record: "mft" } as const;
const MOST_SETTINGS = 20;
const NAME_REACH = 100;

/** The settings of one file, the most telling first, as one observation. */
export function observeEpisode(
  streams: Streams,
  [first, ...rest]: Setting[],
  match: (traits: Trait[]) => Match,
): Observed<typeof timeSetting> {
  // What a file arrived with is not part of a later rewrite.
  const rewrites = rest.filter((setting) => !onArrival(setting) && setting.basis === first.basis);
  const settings = [first, ...rewrites].slice(0, MOST_SETTINGS);
  const { entry, sequence, row, at, born, record } = first;
  const { files, logged } = streams;
  const changes = record?.changes ?? streams.changes;
  const made = changes && sequence !== null && first.basis !== "record"
    ? birthIn(changes, entry, sequence)
    : undefined;
  const citations: Citation[] = [
    ...settings.flatMap(({ updates }) => updates.flatMap((index) => logged!.cite(index))),
    ...record?.changes.cite(record.index) ?? [],
    ...made !== undefined && made !== record?.index ? changes!.cite(made) : [],
    ...first.basis === "update" ? [] : [citeRow(files!, row!)],
  ];
  const traits = traitsOf(settings);
  return timeSetting.make(CLASSES[first.basis], citations, {
    path: pathFor(streams, first),
    entry,
    sequence,
    time: formatOptionalTime(at),
    born: formatOptionalTime(born || (made === undefined ? 0n : changes!.journal.time[made])),
    changes: settings.flatMap((setting) => changesOf(streams, setting)),
    usn: record ? String(BigInt(record.changes.journal.usn[record.index])) : null,
    signs: signsOf(first),
    traits,
    fingerprint: match(traits),
  });
}

/** A file among others of one observation, with its most telling change. */
export function memberOf(streams: Streams, [first]: Setting[]): Member {
  const { entry, sequence } = first;
  const changes = changesOf(streams, first).slice(0, 1);
  return { path: pathFor(streams, first), entry, sequence, changes };
}

/** Only the log knows what a time was before. `$FN` and the birth are at best what it once was. */
function changesOf(
  { logged }: Streams,
  { basis, set, before, after, at, updates }: Setting,
): Change[] {
  return set.map((field) => ({
    field,
    from: basis === "record" ? null : formatOptionalTime(before[FIELDS.indexOf(field)]),
    to: formatOptionalTime(after[FIELDS.indexOf(field)]),
    at: formatOptionalTime(at),
    lsn: basis === "update" ? String(lsnOf(logged!.log, updates[0])) : null,
  }));
}

function traitsOf(settings: Setting[]): Trait[] {
  const [first] = settings;
  const seen: [Trait, boolean][] = [
    ...FIELDS.map((
      field,
    ): [Trait, boolean] => [`${field}-set`, settings.some(({ set }) => set.includes(field))]),
    ["later-open", first.open !== null && first.open !== "unflagged" && !onArrival(first)],
    ["bare-open", first.open === "bare"],
    ["whole-second", first.whole_second],
    ["one-value", first.one_value],
    ["future", first.future],
    ["cloned", first.twin !== null],
    ["renamed-between", isRenamedAndSetAgain(first)],
    [
      "unlogged",
      first.basis === "replay" || (first.basis === "journal" && first.open === "unflagged"),
    ],
  ];
  return seen.filter(([, holds]) => holds).map(([trait]) => trait);
}

function isRenamedAndSetAgain({ record, entry, sequence, at }: Setting): boolean {
  if (!record) return false;
  const { journal, history } = record.changes;
  const next = history.recordsOf(entry).filter((index) =>
    index > record.index && journal.sequence[index] === sequence &&
    elapsed(at, journal.time[index]) <= 60
  ).map((index) => journal.reasons[index]);
  const renamed = next.findIndex((reasons) => reasons & Reason.RENAME_NEW_NAME);
  return renamed >= 0 && next.slice(renamed).includes(Reason.BASIC_INFO_CHANGE);
}

/** Where the file is now or, once its entry has been reused, where a journal last saw it. */
function pathFor(
  { files, logged }: Streams,
  { entry, sequence, row, record, updates }: Setting,
): string {
  const table = files?.table;
  if (row !== undefined) return pathOf(table!, row);
  if (record) {
    const { journal, history } = record.changes;
    return history.path(
      history.recordsOf(entry).findLast((index) => journal.sequence[index] === sequence)!,
      table,
    );
  }
  const birth = logged!.lives.of(entry).find(({ records }) => records.includes(updates[0]))?.birth;
  const named = nameChangesNear(
    logged!.log,
    birth ?? updates[0],
    NAME_REACH,
    (owner) => owner === entry,
  ).findLast(({ file }) => file.sequence === (sequence ?? file.sequence));
  if (!named) return `${ORPHANS}\\OrphanFile-${entry}`;
  if (named.parent.entry === ROOT_ENTRY) return `\\${named.name}`;
  const folder = table?.rowOf(named.parent.entry);
  const known = folder !== undefined && holdsSequence(table!, folder, named.parent.sequence);
  return `${known ? pathOf(table!, folder) : ORPHANS}\\${named.name}`;
}
