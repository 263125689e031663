// Signs in $MFT alone, for files older than both journals. They rank, and never establish.
import { type FileTable, timesAt } from "../../formats/ntfs/file_table.ts";
import { Reason } from "../../formats/usn/record.ts";
import { DAY, elapsed, isWhole, newSetting, type Setting, SLACK } from "./setting.ts";
import type { Changes } from "./streams.ts";

/** The high half of a FILETIME counts about seven minutes. */
const HIGH_PER_DAY = 201;

/** Rows whose creation time is not that of their `$FN`, and is a whole second or still to come. */
export function staticSettings(table: FileTable, skip: Set<number>, changes?: Changes): Setting[] {
  const halves = new Uint32Array(table.times.buffer, table.times.byteOffset, table.rows * 8);
  const settings: Setting[] = [];
  for (let row = 0; row < table.rows; row++) {
    // Every whole second is a multiple of 128 ticks, which spares most rows a BigInt.
    const ahead = halves[row * 8 + 1] > halves[row * 8 + 5] + HIGH_PER_DAY;
    if ((!ahead && (halves[row * 8] & 127) !== 0) || halves[row * 8 + 1] === 0) continue;
    const [created, named] = [table.times[row * 4], table.nameTimes[row * 4]];
    if (named === 0n || Math.abs(elapsed(named, created)) <= SLACK || skip.has(row)) continue;
    // Where $FN has whole seconds too, the driver that wrote the volume keeps no more.
    const whole = table.hasFractions && isWhole(created) && !isWhole(named);
    const future = ahead && elapsed(named, created) > DAY;
    if (!whole && !future) continue;

    const setting = newSetting("record", table.entry[row], timesAt(table.times, row));
    setting.row = row;
    setting.set = ["created"];
    setting.before = [named, 0n, 0n, 0n];
    setting.whole_second = whole;
    setting.future = future;
    if (changes) tieToLastChange(setting, changes);
    settings.push(setting);
  }
  return settings;
}

/** An open that did nothing else, and gave the file its entry-changed time, sets it apart. */
function tieToLastChange(setting: Setting, changes: Changes): void {
  const { journal, history } = changes;
  const records = history.recordsOf(setting.entry);
  const index = records.findLast((at) => journal.reasons[at] === Reason.BASIC_INFO_CHANGE);
  if (index === undefined) return;
  const stamped = Math.abs(elapsed(journal.time[index], setting.after[2])) <= SLACK;
  const same = records.every((at) => journal.attributes[at] === journal.attributes[index]);
  if (!same || !(stamped || setting.after[2] === setting.after[0])) return;
  setting.record = { changes, index };
  setting.open = "bare";
  setting.sole = false;
  setting.at = journal.time[index];
}
