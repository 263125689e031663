// The lines of a volume's file table and change journal, straight from their columns.
import { Buffer } from "node:buffer";
import {
  type FileTable,
  Flag,
  linkTimes,
  ORPHANS,
  ROOT_ENTRY,
} from "../../formats/ntfs/file_table.ts";
import { formatTime, halvesOf, parseTime } from "../../formats/time.ts";
import { Reason, reasonNames } from "../../formats/usn/record.ts";
import type { Changes } from "../journals/streams.ts";
import { LAST_TIME, lateNote, type Layout, type Origin } from "./layouts.ts";
import { BLANK_TIME, type Writer } from "./writer.ts";

const FIELDS = ["created", "modified", "changed", "accessed"];
export const CHANGE = "Journal record";
const FOLDER_ATTRIBUTE = 0x10;
const RENAMED = Reason.RENAME_OLD_NAME | Reason.RENAME_NEW_NAME;
const LAST_TICKS = parseTime(LAST_TIME);
/** A FILETIME whose high word is below this has a four-digit year. */
export const LATE: number = Number(LAST_TICKS >> 32n);

/** By a bit for each of a file's eight times: `$SI created modified, $FN created`. */
const MEANINGS = Array.from(
  { length: 256 },
  (_, bits) =>
    ["$SI", "$FN"].flatMap((attribute, half) => {
      const fields = FIELDS.filter((_, field) => bits >> 4 * half + field & 1);
      return fields.length > 0 ? [attribute, ...fields].join(" ") : [];
    }).join(", "),
);

/** Writes paths, escaping each folder's once. */
export class Paths {
  readonly #folders = new Map<number, { sequence: number; bytes: Uint8Array }>();

  constructor(
    readonly out: Writer,
    readonly escape: (text: string) => string,
    readonly folderOf: (index: number) => string,
  ) {}

  /** `index` is the link or record that has this parent. */
  write(index: number, parent: number, sequence: number, name: string): void {
    this.#writeFolder(index, parent, sequence);
    if (!this.out.plain(name)) this.#writeEscaped(name);
  }

  writeLink({ links, entry }: FileTable, link: number): void {
    if (entry[links.row[link]] === ROOT_ENTRY && links.name(link) === ".") {
      return this.out.text(this.escape("\\"));
    }
    this.#writeFolder(link, links.parent[link], links.parentSequence[link]);
    if (!this.out.plainName(links, link)) this.#writeEscaped(links.name(link));
  }

  #writeFolder(index: number, parent: number, sequence: number): void {
    let folder = this.#folders.get(parent);
    if (folder?.sequence !== sequence) {
      folder = { sequence, bytes: Buffer.from(this.escape(`${this.folderOf(index)}\\`)) };
      this.#folders.set(parent, folder);
    }
    this.out.bytes(folder.bytes);
  }

  /** After a dot, no format takes a name for the start of a formula. */
  #writeEscaped(name: string): void {
    this.out.text(this.escape(`.${name}`).slice(1));
  }

  forget(): void {
    this.#folders.clear();
  }
}

/** Writes the parts of a line that stand around a path and its description. */
export interface Lines {
  escape(text: string): string;
  /** `meaning` is an index into those that it was made with. */
  start(meaning: number, low: number, high: number): void;
  end(pathStart: number, pathEnd: number, position: number): void;
}

class LaidOut implements Lines {
  readonly escape: Lines["escape"];
  readonly #heads: Uint8Array[];
  readonly #path?: Uint8Array;
  readonly #position: Uint8Array;
  readonly #end: Uint8Array;

  constructor(
    readonly out: Writer,
    readonly layout: Layout,
    meanings: string[],
    unit: string,
    origin: Origin,
  ) {
    this.escape = layout.escape;
    this.#heads = meanings.map((meaning) =>
      Buffer.from(layout.opening + BLANK_TIME + layout.meaning(meaning))
    );
    this.#path = layout.path ? Buffer.from(layout.path) : undefined;
    this.#position = Buffer.from(`${layout.position}${unit} `);
    this.#end = Buffer.from(layout.end(origin));
  }

  start(meaning: number, low: number, high: number): void {
    const { out, layout } = this;
    const at = out.used + layout.opening.length;
    out.bytes(this.#heads[meaning]);
    if (high < LATE) return out.timeAt(at, low, high);
    const ticks = BigInt(high) << 32n | BigInt(low);
    const filed = ticks > LAST_TICKS ? LAST_TICKS : ticks;
    out.timeAt(at, Number(filed & 0xffffffffn), Number(filed >> 32n));
    if (filed !== ticks) out.text(lateNote(formatTime(ticks)));
  }

  end(pathStart: number, pathEnd: number, position: number): void {
    const { out } = this;
    if (this.#path) {
      out.bytes(this.#path);
      out.repeat(pathStart, pathEnd);
    }
    out.bytes(this.#position);
    out.number(position);
    out.bytes(this.#end);
  }
}

/** Every file under each of its names, with one line for each distinct time. */
export async function writeFiles(
  out: Writer,
  layout: Layout,
  table: FileTable,
  origin: Origin,
): Promise<void> {
  const { links, flags, recordSize } = table;
  const [times, nameTimes] = [table.times, table.nameTimes].map(halvesOf);
  const lines = new LaidOut(out, layout, MEANINGS, recordSize ? "offset" : "row", origin);
  const paths = new Paths(out, layout.escape, table.folder);
  const eight = new BigUint64Array(8);
  const words = halvesOf(eight);

  function describe(row: number, link: number): void {
    const pathStart = out.used;
    if (link >= 0) paths.writeLink(table, link);
    else out.text(layout.escape(`${ORPHANS}\\OrphanFile-${table.entry[row]}`));
    const pathEnd = out.used;
    out.plain(" (entry ");
    out.number(table.entry[row]);
    if (flags[row] & Flag.DIRECTORY) out.plain(", folder");
    else {
      out.plain(", size ");
      out.number(table.size[row]);
    }
    if (!(flags[row] & Flag.IN_USE)) out.plain(", deleted");
    out.plain(flags[row] & Flag.DAMAGED ? ", damaged record)" : ")");
    const place = table.locate(row);
    lines.end(pathStart, pathEnd, "row" in place ? place.row : place.offset);
  }

  function write(row: number, link: number): void {
    for (let i = 0; i < 8; i++) {
      words[i] = times[row * 8 + i];
      words[8 + i] = nameTimes[row * 8 + i];
    }
    if (link !== table.link[row]) eight.set(linkTimes(table, row, link) ?? [0n, 0n, 0n, 0n], 4);
    for (let at = 0, written = 0, start = 0, end = 0; at < 8; at++) {
      const low = words[at * 2];
      const high = words[at * 2 + 1];
      if (written >> at & 1 || (low === 0 && high === 0)) continue;
      let same = 0;
      for (let other = at; other < 8; other++) {
        if (words[other * 2] === low && words[other * 2 + 1] === high) same |= 1 << other;
      }
      written |= same;
      lines.start(same, low, high);
      if (end > 0) out.repeat(start, end);
      else {
        start = out.used;
        describe(row, link);
        end = out.used;
      }
    }
  }

  for (let link = 0; link < links.count; link++) {
    write(links.row[link], link);
    if (out.full) await out.flush();
  }
  for (let row = 0; row < table.rows; row++) {
    if (flags[row] & Flag.FILE && table.link[row] < 0) write(row, -1);
    if (out.full) await out.flush();
  }
}

export function changeLines(out: Writer, layout: Layout, origin: Origin): Lines {
  return new LaidOut(out, layout, [CHANGE], "offset", origin);
}

/** Each record under the path that its file had then. */
export async function writeChanges(
  out: Writer,
  lines: Lines,
  { journal, history, cite }: Changes,
  table?: FileTable,
): Promise<void> {
  const { parent, parentSequence } = journal;
  const times = halvesOf(journal.time);
  const folderOf = (index: number): string =>
    history.path(index, table).slice(0, -journal.name(index).length - 1);
  const paths = new Paths(out, lines.escape, folderOf);
  const reasons = new Map<number, Uint8Array>();
  const spell = (bits: number): Uint8Array => Buffer.from(`) ${reasonNames(bits).join(" ")}`);
  for (let index = 0; index < journal.length; index++) {
    if (journal.attributes[index] & FOLDER_ATTRIBUTE && journal.reasons[index] & RENAMED) {
      paths.forget();
    }
    lines.start(0, times[index * 2], times[index * 2 + 1]);
    const pathStart = out.used;
    if (journal.entry[index] === ROOT_ENTRY) out.text(lines.escape("\\"));
    else paths.write(index, parent[index], parentSequence[index], journal.name(index));
    const pathEnd = out.used;
    out.plain(" (entry ");
    out.number(journal.entry[index]);
    out.plain(", USN ");
    out.number(journal.usn[index]);
    out.bytes(reasons.getOrInsertComputed(journal.reasons[index], spell));
    const [place] = cite(index);
    lines.end(pathStart, pathEnd, "row" in place ? place.row : place.offset);
    if (out.full) await out.flush();
  }
}
