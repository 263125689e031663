import { Buffer } from "node:buffer";
import { type ByteSource, EvidenceError, read } from "../../evidence/byte_source.ts";
import { scan, type Watch } from "../../evidence/scan.ts";
import { attempt } from "../attempt.ts";
import { Damage } from "../damage.ts";
import { encodingOf } from "../table/head.ts";
import { fromUnixMilliseconds, TICKS_PER_SECOND } from "../time.ts";
import { BODY_LINE } from "./export_layouts.ts";
import { type Export, ExportTable } from "./export_table.ts";
import { type FileTable, Flag, linkPath, linkTimes, ROOT_ENTRY, timesAt } from "./file_table.ts";
import type { Times } from "./record.ts";

const UNIX_EPOCH = fromUnixMilliseconds(0);
const MAX_LINE = 128 * 1024;
const DELETED = / \(deleted(-realloc)?\)$/;
const FILE_NAME = " ($FILE_NAME)";

/** Reads what `fls -m` and its imitators write. Its times are kept to the second. */
export async function readBodyfile(source: ByteSource, watch?: Watch): Promise<Export> {
  const files = new ExportTable();
  const damage = new Damage();
  const nameTimes = new Map<string, Times>();
  let number = 0;
  await eachLine(source, watch, (line, place) => {
    number++;
    if (/^\s*(#|$)/.test(line)) return;
    attempt(
      () => addLine(files, nameTimes, line, place),
      (cause) => damage.add(cause, `line ${number}`),
    );
  });

  const table = files.finish(false);
  const { links } = table;
  const folders = new Map<string, number>();
  for (let row = 0; row < table.rows; row++) {
    const path = linkPath(table, table.link[row]);
    if (table.flags[row] & Flag.DIRECTORY) folders.set(path, table.entry[row]);
    table.nameTimes.set(nameTimes.get(`${table.entry[row]}${path}`) ?? [], row * 4);
  }
  for (let link = 0; link < links.count; link++) {
    links.parent[link] = table.folder(link) === ""
      ? ROOT_ENTRY
      : folders.get(table.folder(link)) ?? 0;
  }
  return { table, problems: damage.problems };
}

function addLine(
  files: ExportTable,
  nameTimes: Map<string, Times>,
  line: string,
  place: { offset: number; length: number },
): void {
  const [, spelled, inode, attribute, mode, size, seconds] = BODY_LINE.exec(line) ?? [];
  if (spelled === undefined) throw new EvidenceError("a line is not a bodyfile's");
  const [accessed, modified, changed, created] = seconds.slice(1).split("|").map(fromSeconds);
  const times: Times = [created, modified, changed, accessed];
  const live = spelled.replace(DELETED, "");
  const linked = mode[2] === "l" ? live.split(" -> ")[0] : live;
  const path = linked.replaceAll("/", "\\").replace(/^([a-z]:)?\\*/i, "\\");
  const entry = Number(inode);
  if (path.endsWith(FILE_NAME)) {
    return void nameTimes.set(entry + path.slice(0, -FILE_NAME.length), times);
  }

  const cut = path.lastIndexOf("\\");
  const [folder, name] = [path.slice(0, cut), path.slice(cut + 1)];
  // Only NTFS numbers a file's attributes. There, a colon names a stream (128) or an index.
  if (attribute && name.includes(":")) {
    const stream = { name: name.slice(name.indexOf(":") + 1), size: Number(size) };
    if (attribute.startsWith("-128-")) return files.addStream(entry, stream);
    return;
  }
  const directory = /^(.\/[dV]|d\/-|d[^/])/.test(mode);
  files.add({
    entry,
    sequence: 0,
    inUse: live === spelled,
    directory,
    size: Number(size),
    times,
    folder,
    name,
    place,
  });
}

function fromSeconds(text: string): bigint {
  const seconds = Math.floor(Number(text));
  if (!(Math.abs(seconds) < 2 ** 40)) throw new EvidenceError("a time is not a count of seconds");
  const time = UNIX_EPOCH + BigInt(seconds) * TICKS_PER_SECOND;
  return seconds === 0 || seconds === -1 || time < 0n ? 0n : time;
}

/** PowerShell saves a program's output as UTF-16, so a line's end may be two bytes. */
async function eachLine(
  source: ByteSource,
  watch: Watch | undefined,
  visit: (line: string, place: { offset: number; length: number }) => void,
): Promise<void> {
  const encoding = encodingOf(read(source, 0, 2));
  const decoder = new TextDecoder(encoding);
  const newline = Buffer.from({ "utf-8": "\n", "utf-16le": "\n\0", "utf-16be": "\0\n" }[encoding]);
  let rest = Buffer.alloc(0);
  let offset = 0;
  const take = (length: number): void => {
    visit(decoder.decode(rest.subarray(0, length)), { offset, length });
    rest = rest.subarray(length);
    offset += length;
  };
  await scan(source, (chunk) => {
    rest = Buffer.concat([rest, chunk]);
    for (let end = rest.indexOf(newline); end >= 0; end = rest.indexOf(newline)) {
      take(end + newline.length);
    }
    if (rest.length > MAX_LINE) take(rest.length);
  }, watch);
  take(rest.length);
}

/** A link's lines, as `fls -m` writes them: its `$FILE_NAME`, the file, and each of its streams. */
export function bodyLinesOf(table: FileTable, link: number): string[] {
  const row = table.links.row[link];
  // mactime reads these escapes back.
  const escape = (text: string): string => text.replace(/[%|\p{Cc}]/gu, encodeURIComponent);
  const path = escape(linkPath(table, link).replaceAll("\\", "/"));
  const mode = table.flags[row] & Flag.DIRECTORY ? "d/drwxrwxrwx" : "r/rrwxrwxrwx";
  const deleted = table.flags[row] & Flag.IN_USE ? "" : " (deleted)";
  const line = (suffix: string, type: number, size: number, times: Times): string => {
    const [created, modified, changed, accessed] = times.map(toSeconds);
    const inode = `${table.entry[row]}-${type}-0`;
    return [
      0,
      path + suffix + deleted,
      inode,
      mode,
      0,
      0,
      size,
      accessed,
      modified,
      changed,
      created,
    ].join("|");
  };
  const times = timesAt(table.times, row);
  const nameTimes = linkTimes(table, row, link);
  return [
    ...nameTimes?.some(Boolean) ? [line(FILE_NAME, 48, 0, nameTimes)] : [],
    line("", table.flags[row] & Flag.DIRECTORY ? 144 : 128, table.size[row], times),
    ...table.streams(row).map(({ name, size }) => line(`:${escape(name)}`, 128, size, times)),
  ];
}

function toSeconds(time: bigint): bigint {
  return time === 0n ? 0n : time / TICKS_PER_SECOND - UNIX_EPOCH / TICKS_PER_SECOND;
}

/** A test for the rows with any time in a period, whose ends are whole seconds since 1970. */
export function touchesPeriod(
  table: FileTable,
  from: number,
  to: number,
): (row: number) => boolean {
  const bounds = BigUint64Array.from(
    [from, to + 1],
    (seconds) => fromUnixMilliseconds(seconds * 1000),
  );
  const { times, nameTimes } = table;
  return (row) => {
    for (let i = row * 4; i < row * 4 + 4; i++) {
      if (times[i] >= bounds[0] && times[i] < bounds[1]) return true;
      if (nameTimes[i] >= bounds[0] && nameTimes[i] < bounds[1]) return true;
    }
    return false;
  };
}
