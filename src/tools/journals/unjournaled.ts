// Signs in $MFT alone, for files older than both journals. They rank, and never establish.
import { type FileTable, holdsSequence, timesAt } from "../../formats/ntfs/file_table.ts";
import { halvesOf } from "../../formats/time.ts";
import { Reason } from "../../formats/usn/record.ts";
import { DAY, elapsed, isWhole, newSetting, type Setting, SLACK } from "./setting.ts";
import { type Arrivals, countCohorts } from "./crowds.ts";
import { COHORT } from "./signs.ts";
import type { Changes } from "./streams.ts";

/** The high half of a FILETIME counts about seven minutes. */
const HIGH_PER_DAY = 201;
/** Installed files that are kept as examples. */
const EXAMPLES = 100;

interface StaticSettings {
  settings: Setting[];
  /** Files that came in a cohort and are only counted. A system drive has very many. */
  installed: number;
}

interface Candidates extends Arrivals {
  rows: number[];
}

export function staticSettings(
  table: FileTable,
  skip: Set<number>,
  changes?: Changes,
): StaticSettings {
  const candidates = candidatesIn(table, skip);
  const crowds = countCohorts(candidates, table);
  const settings: Setting[] = [];
  let installed = -EXAMPLES;
  for (let i = 0; i < candidates.rows.length; i++) {
    const [row, cohort, kin] = [candidates.rows[i], crowds.cohort[i], crowds.kin[i]];
    // A date that it shares with its cohort came with it, whatever opened it later.
    const last = changes && kin < COHORT ? lastBareChange(changes, table, row) : undefined;
    if (last === undefined && cohort >= COHORT && ++installed > 0) continue;
    const setting = newSetting("record", table.entry[row], timesAt(table.times, row));
    Object.assign(setting, {
      row,
      set: ["created"],
      whole_second: table.hasFractions && isWhole(setting.after[0]),
      future: elapsed(table.nameTimes[row * 4], setting.after[0]) > DAY &&
        elapsed(setting.after[2], setting.after[0]) > DAY,
      cohort,
      kin,
      namesake: null,
    });
    if (last !== undefined) {
      setting.record = { changes: changes!, index: last };
      setting.at = changes!.journal.time[last];
      setting.open = "bare";
      setting.sole = false;
    }
    settings.push(setting);
  }
  return { settings, installed: Math.max(0, installed) };
}

/** Rows whose creation time is not that of their `$FN`, and is a whole second or still to come. */
function candidatesIn(table: FileTable, skip: Set<number>): Candidates {
  const [times, nameTimes] = [halvesOf(table.times), halvesOf(table.nameTimes)];
  const candidates: Candidates = { rows: [], time: [], created: [], parent: [] };
  for (let row = 0, at = 0; row < table.rows; row++, at += 8) {
    const ahead = times[at + 1] > times[at + 5] + HIGH_PER_DAY;
    if (!ahead && !isWholeAt(times, at)) continue;
    const created = secondsAt(times, at);
    const time = secondsAt(nameTimes, at);
    if (created === 0 || time === 0 || Math.abs(created - time) <= SLACK || skip.has(row)) continue;
    // Where $FN has whole seconds too, the driver that wrote the volume keeps no more.
    const whole = table.hasFractions && isWholeAt(times, at) && !isWholeAt(nameTimes, at);
    if (!whole && !(ahead && created - time > DAY)) continue;
    candidates.rows.push(row);
    candidates.time.push(time);
    candidates.created.push(created);
    candidates.parent.push(table.links.parent[table.link[row]] ?? 0);
  }
  return candidates;
}

function isWholeAt(halves: Uint32Array, at: number): boolean {
  return (halves[at] & 127) === 0 &&
    (halves[at + 1] % 1e7 * (2 ** 32 % 1e7) + halves[at]) % 1e7 === 0;
}

function secondsAt(halves: Uint32Array, at: number): number {
  return (halves[at + 1] * 2 ** 32 + halves[at]) / 1e7;
}

/** The record of an open that did nothing else, and gave the file its entry-changed time. */
function lastBareChange(
  { journal, history }: Changes,
  table: FileTable,
  row: number,
): number | undefined {
  if (!journal.spans(Number(table.usn[row]))) return undefined;
  const records = history.recordsOf(table.entry[row]).filter((at) =>
    holdsSequence(table, row, journal.sequence[at])
  );
  const index = records.findLast((at) => journal.reasons[at] === Reason.BASIC_INFO_CHANGE);
  if (index === undefined) return undefined;
  const [created, , changed] = timesAt(table.times, row);
  const stamped = Math.abs(elapsed(journal.time[index], changed)) <= SLACK;
  const same = records.every((at) => journal.attributes[at] === journal.attributes[index]);
  return same && (stamped || changed === created) ? index : undefined;
}
