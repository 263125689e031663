import { bisect } from "../../evidence/bisect.ts";
import { byPath } from "../../formats/windows_path.ts";
import { fileAccess } from "../../tools/host_observations.ts";
import type { Observed } from "../../tools/observation.ts";
import type { Facts } from "../facts.ts";

export type Opening = Observed<typeof fileAccess>;

const DOCUMENT =
  /\.(docx?|xls[xmb]?|pptx?|pdf|rtf|od[tsp]|csv|txt|dwg|vsdx?|pst|kdbx|sql|db|bak|zip|7z|rar|tar|t?gz)$/;
const SOFTWARE = /^\\(windows|program files[^\\]*)\\(?!temp\\)/;

/** Finds the rows from `before` seconds before a time to `after` seconds after it, oldest first. */
export function timeline<T extends { time?: string | null }>(
  rows: T[],
): (time: string, before: number, after: number) => T[] {
  const timed = rows.map((row) => ({ row, at: Date.parse(row.time ?? "") / 1000 }))
    .filter(({ at }) => !Number.isNaN(at)).sort((a, b) => a.at - b.at);
  return (time, before, after) => {
    const at = Date.parse(time) / 1000;
    const first = bisect(timed.length, (index) => timed[index].at < at - before);
    const end = bisect(timed.length, (index) => timed[index].at <= at + after);
    return timed.slice(first, end).map(({ row }) => row);
  };
}

export function openedDocuments(facts: Facts): Opening[] {
  return facts.of(fileAccess).filter((row) =>
    DOCUMENT.test(byPath(row)) && !SOFTWARE.test(byPath(row))
  );
}
