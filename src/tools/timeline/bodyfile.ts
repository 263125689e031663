// A file table as `fls -m` would list it. Tests hold its quick way to `bodyLinesOf`.
import { Buffer } from "node:buffer";
import { bodyLinesOf, bodyName } from "../../formats/ntfs/body_lines.ts";
import { BODY_FILE_NAME } from "../../formats/ntfs/export_layouts.ts";
import { type FileTable, Flag, pathOf } from "../../formats/ntfs/file_table.ts";
import { halvesOf } from "../../formats/time.ts";
import { CHANGE, LATE, type Lines, Paths } from "./file_system.ts";
import type { Origin } from "./layouts.ts";
import { secondsOf, type Writer } from "./writer.ts";

const SECONDS_TO_1970 = 11_644_473_600;
/** Accessed, modified, changed, created. */
const ORDER = [3, 1, 2, 0];
const [BAR, END] = ["|", "\n"].map((text) => text.charCodeAt(0));

function unixSeconds(low: number, high: number): number {
  return low === 0 && high === 0 ? 0 : secondsOf(low, high) - SECONDS_TO_1970;
}

/** A journal record has one time, which stands for all four. */
export function bodyLines(out: Writer, { source }: Origin): Lines {
  const [opening, middle] = [`0|${bodyName(`[${source}] ${CHANGE}: `)}`, "|0|-/----------|0|0|0"]
    .map((text) => Buffer.from(text));
  let seconds = 0;
  return {
    escape: bodyName,
    start(_meaning, low, high): void {
      seconds = unixSeconds(low, high);
      out.bytes(opening);
    },
    end(): void {
      out.bytes(middle);
      for (const _ of ORDER) {
        out.byte(BAR);
        out.number(seconds);
      }
      out.byte(END);
    },
  };
}

/** `root` starts each path. */
export async function writeBody(out: Writer, table: FileTable, root: string): Promise<void> {
  const { links, flags } = table;
  const [times, nameTimes] = [table.times, table.nameTimes].map(halvesOf);
  const start = `0|${bodyName(root)}`;
  const opening = Buffer.from(start);
  const paths = new Paths(out, (path) => bodyName(path.replaceAll("\\", "/")), table.folder);
  const [ofName, ofData] = [[48, 48], [128, 144]].map(([file, folder]) =>
    [`-${file}-0|r/rrwxrwxrwx|0|0|`, `-${folder}-0|d/drwxrwxrwx|0|0|`].map((text) =>
      Buffer.from(text)
    )
  );

  function rest(row: number, middles: Uint8Array[], size: number, words: Uint32Array): void {
    if (!(flags[row] & Flag.IN_USE)) out.plain(" (deleted)");
    out.byte(BAR);
    out.number(table.entry[row]);
    out.bytes(middles[flags[row] & Flag.DIRECTORY ? 1 : 0]);
    out.number(size);
    for (const field of ORDER) {
      out.byte(BAR);
      out.number(unixSeconds(words[row * 8 + field * 2], words[row * 8 + field * 2 + 1]));
    }
    out.byte(END);
  }

  function isOrdinary(row: number, link: number): boolean {
    for (let high = row * 8 + 1; high < row * 8 + 8; high += 2) {
      if (times[high] >= LATE || nameTimes[high] >= LATE || nameTimes[high] === 0) return false;
    }
    return link === table.link[row] && !(flags[row] & Flag.NAMED_STREAMS);
  }

  for (let link = 0; link < links.count; link++) {
    const row = links.row[link];
    if (isOrdinary(row, link)) {
      const from = out.used;
      out.bytes(opening);
      paths.writeLink(table, link);
      const to = out.used;
      out.plain(BODY_FILE_NAME);
      rest(row, ofName, 0, nameTimes);
      out.repeat(from, to);
      rest(row, ofData, table.size[row], times);
    } else for (const line of bodyLinesOf(table, link)) out.text(`${start}${line.slice(2)}\n`);
    if (out.full) await out.flush();
  }
  for (let row = 0; row < table.rows; row++) {
    if (!(flags[row] & Flag.FILE) || table.link[row] >= 0) continue;
    out.text(start + paths.escape(pathOf(table, row)));
    rest(row, ofData, table.size[row], times);
    if (out.full) await out.flush();
  }
}
