// Bursts in which many documents were rewritten or given another extension.
import { halvesOf, TICKS_PER_SECOND } from "../../formats/time.ts";
import type { Journal } from "../../formats/usn/journal.ts";
import { Reason } from "../../formats/usn/record.ts";
import {
  asksToBeRead,
  couldBeNote,
  extensionOf,
  isDocument,
  speaksOfRansom,
} from "./file_names.ts";

interface Victim {
  /** The first record that shows the document, and the last that shows what became of it. */
  first: number;
  last: number;
  /** Its content was overwritten, or a new file took its place. */
  rewritten: boolean;
  /** Its new extension, or null where it kept its own. */
  extension: string | null;
}

export interface MassChange {
  victims: Victim[];
  /** The creation of each copy of the likeliest note. */
  notes: number[];
}

/** One file's records within a burst. */
interface Life {
  /** The first record in which it has a document's name. */
  document?: number;
  last: number;
  name: string;
  /** All its reasons, and those of the opens that did not create it. */
  reasons: number;
  laterReasons: number;
}

/** A burst changes this many files within a minute, and a finding has this many documents. */
const MANY = 20;
const MINUTE = 60 * Number(TICKS_PER_SECOND);
const LEAST_NOTE_FOLDERS = 3;
const DESTROYS = Reason.DATA_OVERWRITE | Reason.DATA_TRUNCATION;
const CHANGES = DESTROYS | Reason.RENAME_NEW_NAME | Reason.FILE_DELETE;
const DIRECTORY = 0x10;

export function massChanges(journal: Journal): MassChange[] {
  return bursts(journal).flatMap(([from, to]) => {
    const lives = livesIn(journal, from, to);
    const victims = victimsAmong(journal, lives);
    if (victims.length < MANY) return [];
    const notes = notesAmong(journal, lives, victims);
    // Rewriting alone is what every sync client and editor does.
    const renamed = victims.filter((victim) => victim.extension !== null);
    return notes.length > 0 || renamed.length >= MANY ? [{ victims, notes }] : [];
  });
}

/** Ranges of records, each with a minute's margin in which a note may be left. */
function bursts({ length, entry, sequence, reasons, time }: Journal): [from: number, to: number][] {
  const halves = halvesOf(time);
  const ticks = (index: number): number => halves[2 * index] + halves[2 * index + 1] * 2 ** 32;
  const isSameFile = (a: number, b?: number): boolean =>
    b !== undefined && entry[a] === entry[b] && sequence[a] === sequence[b];
  const ranges: [number, number][] = [];
  const changes: number[] = [];
  for (let index = 0; index < length; index++) {
    if (!(reasons[index] & Reason.CLOSE && reasons[index] & CHANGES)) continue;
    // A file that is written and then renamed, or saved in several steps, counts once.
    if (isSameFile(index, changes.at(-1)) || isSameFile(index, changes.at(-2))) continue;
    if (changes.push(index) < MANY) continue;
    let from = changes[changes.length - MANY];
    if (Math.abs(ticks(index) - ticks(from)) > MINUTE) continue;
    const previous = ranges.at(-1);
    const reached = previous?.[1] ?? 0;
    const [earliest, latest] = [ticks(from) - MINUTE, ticks(index) + MINUTE];
    while (from > reached && ticks(from - 1) >= earliest) from--;
    let to = Math.max(index, reached);
    while (to < length && ticks(to) <= latest) to++;
    if (previous && from <= reached) previous[1] = to;
    else ranges.push([from, to]);
  }
  return ranges;
}

function livesIn(journal: Journal, from: number, to: number): Life[] {
  const { entry, sequence, attributes } = journal;
  const lives: Life[] = [];
  const holders = new Map<number, Life>();
  for (let index = from; index < to; index++) {
    if (attributes[index] & DIRECTORY) continue;
    const reasons = journal.reasons[index];
    let life = holders.get(entry[index]);
    if (!life || sequence[life.last] !== sequence[index]) {
      lives.push(life = { last: index, name: "", reasons: 0, laterReasons: 0 });
      holders.set(entry[index], life);
    }
    if (!life.name || reasons & Reason.RENAME_NEW_NAME) {
      life.name = journal.name(index);
      if (isDocument(life.name)) life.document ??= index;
    }
    life.last = index;
    life.reasons |= reasons;
    if (!(reasons & Reason.FILE_CREATE)) life.laterReasons |= reasons;
  }
  return lives;
}

function victimsAmong(journal: Journal, lives: Life[]): Victim[] {
  // `report.docx.locked` stands in for a deleted `report.docx`, and so does a new `report.docx`.
  const successors = new Map<string, Life>();
  for (const life of lives.filter(isNew)) {
    const path = `${journal.parent[life.last]}\\${life.name}`;
    successors.set(path, life);
    for (let dot = path.lastIndexOf("."); dot > 0; dot = path.lastIndexOf(".", dot - 1)) {
      successors.getOrInsert(path.slice(0, dot), life);
    }
  }
  return lives.flatMap((life) => {
    const first = life.document;
    if (first === undefined) return [];
    const name = journal.name(first);
    const deleted = life.reasons & Reason.FILE_DELETE;
    const end = deleted ? successors.get(`${journal.parent[first]}\\${name}`) : life;
    if (!end) return [];
    const rewritten = end !== life || (life.laterReasons & DESTROYS) !== 0;
    const extension = extensionOf(end.name) === extensionOf(name) ? null : extensionOf(end.name);
    return rewritten || extension !== null ? [{ first, last: end.last, rewritten, extension }] : [];
  });
}

/** A note is one name that is new in several of the victims' folders, or that speaks of ransom. */
function notesAmong(journal: Journal, lives: Life[], victims: Victim[]): number[] {
  const folders = new Set(victims.map((victim) => journal.parent[victim.first]));
  const taken = new Set(victims.map((victim) => victim.last));
  const anyRenamed = victims.some((victim) => victim.extension !== null);
  const texts = lives.filter((life) =>
    isNew(life) && !taken.has(life.last) && couldBeNote(life.name)
  );
  const notes = [...Map.groupBy(texts, (life) => life.name)].filter(([name, copies]) => {
    const beside = copies.filter((copy) => folders.has(journal.parent[copy.last]));
    return speaksOfRansom(name) ||
      (beside.length >= LEAST_NOTE_FOLDERS && (anyRenamed || asksToBeRead(name)));
  });
  const [likeliest] = notes.sort(([a, copiesOfA], [b, copiesOfB]) =>
    Number(speaksOfRansom(b)) - Number(speaksOfRansom(a)) || copiesOfB.length - copiesOfA.length
  );
  return likeliest?.[1].map((copy) => copy.last) ?? [];
}

function isNew({ reasons }: Life): boolean {
  return (reasons & (Reason.FILE_CREATE | Reason.FILE_DELETE)) === Reason.FILE_CREATE;
}
