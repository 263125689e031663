// The lines of a volume's file table and change journal, straight from their columns.
import { bodyLinesOf } from "../../formats/ntfs/body_lines.ts";
import {
  type FileTable,
  Flag,
  linkPath,
  linkTimes,
  pathOf,
} from "../../formats/ntfs/file_table.ts";
import { reasonNames } from "../../formats/usn/record.ts";
import type { Changes } from "../journals/streams.ts";
import { bodyName, positionOf } from "./layouts.ts";
import { type TimelineWriter, wordsOf } from "./writer.ts";

const FIELDS = ["created", "modified", "changed", "accessed"];

/** By a bit for each field that holds the time: `$SI created modified`. */
const [STANDARD, NAME] = ["$SI", "$FN"].map((attribute) =>
  Array.from(
    { length: 16 },
    (_, bits) => [attribute, ...FIELDS.filter((_, field) => bits >> field & 1)].join(" "),
  )
);

/** Every file under each of its names. `root` starts a bodyfile's paths, as `fls -m` has it. */
export function writeFiles(out: TimelineWriter, table: FileTable, root: string): void {
  const { links, flags } = table;
  const [times, nameTimes] = [table.times, table.nameTimes].map(wordsOf);
  const begin = (row: number, path: string): void => {
    const what = flags[row] & Flag.DIRECTORY ? "folder" : `${table.size[row]} bytes`;
    const state = (flags[row] & Flag.IN_USE ? "" : ", deleted") +
      (flags[row] & Flag.DAMAGED ? ", damaged record" : "");
    const message = `${path} (entry ${table.entry[row]}, ${what}${state})`;
    out.about({ message, path, position: positionOf(table.locate(row)) });
    writeTimes(out, times, row, STANDARD);
  };
  const start = `0|${bodyName(root)}`;
  for (let link = 0; link < links.count; link++) {
    if (out.format === "bodyfile") {
      for (const line of bodyLinesOf(table, link)) {
        out.text(`${root ? start + line.slice(2) : line}\n`);
      }
      continue;
    }
    const row = links.row[link];
    begin(row, linkPath(table, link));
    if (link === table.link[row]) writeTimes(out, nameTimes, row, NAME);
    else {writeTimes(
        out,
        wordsOf(BigUint64Array.from(linkTimes(table, row, link) ?? [0n, 0n, 0n, 0n])),
        0,
        NAME,
      );}
  }
  for (let row = 0; row < table.rows; row++) {
    if (flags[row] & Flag.FILE && table.link[row] < 0) begin(row, pathOf(table, row));
  }
}

/** One line for each distinct time among a row's four. */
function writeTimes(
  out: TimelineWriter,
  words: Uint32Array,
  row: number,
  meanings: string[],
): void {
  for (let field = 0, written = 0; field < 4; field++) {
    if (written >> field & 1) continue;
    const at = row * 8 + field * 2;
    let bits = 0;
    for (let other = field; other < 4; other++) {
      const there = row * 8 + other * 2;
      if (words[there] === words[at] && words[there + 1] === words[at + 1]) bits |= 1 << other;
    }
    written |= bits;
    out.atColumn(words, row * 4 + field, meanings[bits]);
  }
}

export function writeChanges(out: TimelineWriter, changes: Changes, table?: FileTable): void {
  const { journal, history } = changes;
  const times = wordsOf(journal.time);
  const reasons = new Map<number, string>();
  const spell = (bits: number): string => reasonNames(bits).join(" ");
  for (let index = 0; index < journal.length; index++) {
    const path = history.path(index, table);
    const why = reasons.getOrInsertComputed(journal.reasons[index], spell);
    const message = `${path} (entry ${journal.entry[index]}, USN ${journal.usn[index]}) ${why}`;
    out.about({ message, path, position: positionOf(changes.cite(index)[0]) });
    out.atColumn(times, index, "Journal record");
  }
}
