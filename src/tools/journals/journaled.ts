// Settings that $J shows, where the log no longer does: it has the birth, and $MFT the new time.
import { type FileTable, holdsSequence, nameOf, timesAt } from "../../formats/ntfs/file_table.ts";
import type { Open } from "../../formats/usn/history.ts";
import { Reason } from "../../formats/usn/record.ts";
import {
  DAY,
  elapsed,
  firstWith,
  isShifted,
  isWhole,
  kindOf,
  newSetting,
  placeIn,
  type Setting,
  SLACK,
} from "./setting.ts";
import { isPrompt } from "./signs.ts";
import type { Changes } from "./streams.ts";

/**
 * The ways in which a file may have come by its creation time: on arrival or just after, and in a
 * later open. `undefined` when the journal did not see it made.
 */
export interface Accounts {
  early?: Setting;
  late?: Setting;
}

export function journaledSettings(
  changes: Changes,
  table: FileTable,
  row: number,
): Accounts | undefined {
  const { journal, history } = changes;
  const records = history.recordsOf(table.entry[row]);
  const last = records.at(-1)!;
  const sequence = journal.sequence[last];
  if (!holdsSequence(table, row, sequence) || !isOneFile(changes, table, row, last)) {
    return undefined;
  }
  const own = records.filter((index) => journal.sequence[index] === sequence);
  if (!(journal.reasons[own[0]] & Reason.FILE_CREATE)) return undefined;

  const born = journal.time[own[0]];
  const exact = table.hasFractions && journal.hasFractions;
  const [created, modified] = [table.times[row * 4], table.times[row * 4 + 1]];
  const moved = created !== 0n && Math.abs(elapsed(born, created)) > (exact ? SLACK : DAY);
  const ahead = elapsed(journal.time[last], modified) > DAY;
  if (!moved && !(exact && (ahead || isWhole(modified)))) return {};

  const opens = history.opens(own);
  const at = (position: number): Setting => {
    const setting = newSetting("journal", table.entry[row], timesAt(table.times, row));
    placeIn(setting, changes, opens, position);
    const value = moved ? created : modified;
    setting.row = row;
    setting.born = born;
    setting.set = [moved ? "created" : "modified"];
    setting.whole_second = table.hasFractions && isWhole(value);
    setting.future = elapsed(setting.at, value) > DAY;
    setting.shifted = moved && isShifted(table.nameTimes[row * 4], created);
    return setting;
  };
  if (moved) {
    const accounts = accountsOfCreated(changes, opens, table.nameTimes[row * 4] === created, at);
    // A journal that ends before the record's last change may lack the open that set it.
    const behind = Number(table.usn[row]) > journal.usn[journal.length - 1];
    return behind && accounts.early?.open === "unflagged" ? undefined : accounts;
  }

  // Modified alone: only when no open since the last write, but one late one, could have set it.
  const written = opens.findLastIndex((open) => kindOf(open) !== "bare");
  const setters = opens.keys().filter((i) => i >= written && sets(opens[i])).toArray();
  if (
    setters.length !== 1 || setters[0] === written || !setsTimesOnly(changes, opens, setters[0])
  ) return {};
  const late = at(setters[0]);
  return Math.abs(elapsed(late.at, modified)) > DAY ? { late } : {};
}

/**
 * `$SI` names the file's last journal record. If that is another file's, so is the journal. Where
 * the journal does not reach that far, the name has to tell.
 */
function isOneFile({ journal }: Changes, table: FileTable, row: number, last: number): boolean {
  const usn = Number(table.usn[row]);
  return usn !== 0 && journal.spans(usn)
    ? journal.entry[journal.find(usn)] === table.entry[row]
    : journal.name(last) === nameOf(table, row);
}

function accountsOfCreated(
  changes: Changes,
  opens: Open[],
  inName: boolean,
  at: (position: number) => Setting,
): Accounts {
  // A rename copies $SI into $FN. If the two agree, created was as it is now by the last of them.
  const renamed = opens.findLastIndex(({ reasons }) => reasons & Reason.RENAME_NEW_NAME);
  const until = inName ? Math.max(0, renamed) : opens.length - 1;
  const setters = opens.keys().filter((i) => i <= until && sets(opens[i])).toArray();
  const settings = setters.map(at);
  // If created changed after the birth, the only open that set anything did it, whatever else too.
  const onlyOne = setters.length === 1 && !inName;
  const isLate = (setting: Setting, i: number): boolean =>
    !isPrompt(setting) &&
    (setting.open === "bare"
      ? onlyOne || setsTimesOnly(changes, opens, setters[i])
      : onlyOne && setting.open === "writing");
  const late = settings.find(isLate);
  const early = settings.find((setting, i) => !isLate(setting, i)) ?? (late ? undefined : at(0));
  if (
    early &&
    (inName && renamed < 0 || early.open === "writing" || early.open === "bare" && !isPrompt(early))
  ) {
    // It came with the record, or with a write or a change of attributes, as a copy over it does.
    early.open = early.open === "unflagged" ? "creating" : "replacing";
  }
  if (late) late.sole = !early;
  return { early, late };
}

function sets({ reasons }: Open): boolean {
  return (reasons & Reason.BASIC_INFO_CHANGE) !== 0;
}

/** BASIC_INFO_CHANGE is also raised for attributes, which each record shows. */
function setsTimesOnly({ journal }: Changes, opens: Open[], position: number): boolean {
  const flagged = firstWith(journal, opens[position], Reason.BASIC_INFO_CHANGE)!;
  const previous = opens[position - 1]?.records.at(-1);
  return previous !== undefined && journal.attributes[flagged] === journal.attributes[previous];
}
