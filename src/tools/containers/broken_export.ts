// Tells a tool's export that no kind knows any more from a file that never was one.
import { read } from "../../evidence/byte_source.ts";
import { isBodyfile } from "../../formats/ntfs/export_layouts.ts";
import { damagedStart, firstLines, mutilated, rowsLayout } from "../../formats/table/head.ts";
import { type EvidenceFile, HEAD_SIZE } from "../source.ts";

const EXPORT_NAME =
  /(ECmd|Parser|AppCompat|Shimcache|Amcache|UsnJrnl|plaso)[^/]*\.([ct]sv|jsonl?)$|\.body(file)?$/i;
/** Other programs leave such files empty, so only these tools' are expected to hold something. */
const NEVER_EMPTY = /(ECmd|Parser)[^/]*\.(csv|json)$|\.body(file)?$/i;
const TABLE_NAME = /\.([ct]sv|jsonl?|txt|body(file)?)$/i;
/** A hash, a name, an inode and a mode such as `r/rrwxrwxrwx`, with any separator. */
const SAVED_BODYFILE = /^"?[\da-f.+]+"?[|,;\t].*[|,;\t][" ]*[-a-z]\/[-a-z][-rwxst]{9}/i;
const DATED_ROW = /(^|[,\t])\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?([,\t]|$)/;
/** Eric Zimmerman's tools write a time to the tick, beside a Windows path or a stream's name. */
const TO_THE_TICK = /:\d\d\.\d{7}[,\t]/;

/** What is wrong with it, if it is an export. */
export async function exportFault(
  file: EvidenceFile,
  head: Uint8Array,
): Promise<string | undefined> {
  if (file.size === 0) return NEVER_EMPTY.test(file.name) ? "empty" : undefined;
  if (SAVED_BODYFILE.test(firstLines(head))) return "a bodyfile that a spreadsheet has rewritten";
  const lacking = mutilated(head);
  if (lacking) return lacking;
  const [opening, damaged] = [firstLines(head), damagedStart(head)];
  // Any other file whose start is wiped was opened already, so its end costs little.
  if (!TABLE_NAME.test(file.name) && (file.head || head.some((byte) => byte !== head[0]))) return;
  const isNamed = EXPORT_NAME.test(file.name);
  const isCsv = /\.[ct]sv$/i.test(file.name);
  const isOverwritten = damaged || opening.includes("\ufffd".repeat(8));
  if (!isOverwritten && !isCsv) return undefined;
  const tail = isOverwritten ? await tailOf(file) : head;
  if (isBodyfile(tail)) return "a bodyfile whose start is damaged";
  const layout = isOverwritten && rowsLayout(tail);
  if (layout) return `${layout.name} output whose start is damaged`;
  if (isNamed && damaged) return "an export whose start is damaged";
  const rows = firstLines(tail).split(/[\r\n]+/).filter((line) => DATED_ROW.test(line));
  const isExport = rows.some((row) => isNamed || (TO_THE_TICK.test(row) && /[\\$]/.test(row)));
  return isExport && !hasHeader(opening, rows) ? "an export that has lost its header" : undefined;
}

/** From the start of a line. */
async function tailOf(file: EvidenceFile): Promise<Uint8Array> {
  const bytes = await file.open();
  const tail = read(bytes, Math.max(0, bytes.size - HEAD_SIZE));
  return tail.subarray(tail.indexOf(0x0a) + 1);
}

/** Whether some line before the first row has a name for each cell. */
function hasHeader(opening: string, rows: string[]): boolean {
  const width = (line: string): number => line.replace(/"[^"]*"/g, "").split(/[,\t]/).length;
  const needed = Math.min(...rows.map(width));
  const lines = opening.split(/[\r\n]+/);
  const first = lines.findIndex((line) => DATED_ROW.test(line));
  return lines.slice(0, first < 0 ? undefined : first).some((line) => width(line) >= needed);
}
