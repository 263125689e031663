import { Buffer } from "node:buffer";
import { type ByteSource, EvidenceError, read } from "../../evidence/byte_source.ts";
import { scan, type Watch } from "../../evidence/scan.ts";
import { attempt } from "../attempt.ts";
import { Damage } from "../damage.ts";
import { encodingOf } from "../table/head.ts";
import { fromUnixMilliseconds, TICKS_PER_SECOND } from "../time.ts";
import { BODY_DELETED, BODY_FILE_NAME, BODY_LINE } from "./export_layouts.ts";
import { type Export, type ExportedFile, ExportTable } from "./export_table.ts";
import { Flag, pathOf, ROOT_ENTRY } from "./file_table.ts";
import type { Times } from "./record.ts";

const UNIX_EPOCH = fromUnixMilliseconds(0);
const MAX_LINE = 128 * 1024;

/** One line. On NTFS it is about one attribute of its file. */
interface Line {
  file: ExportedFile;
  about: "file" | "name" | "stream" | "index";
  /** Of the stream or index. */
  name: string;
}

/** Reads what `fls -m` and its imitators write. Its times are kept to the second. */
export async function readBodyfile(source: ByteSource, watch?: Watch): Promise<Export> {
  const files = new ExportTable();
  const damage = new Damage();
  const nameTimes = new Map<string, Times>();
  const implied: ExportedFile[] = [];
  const keyOf = (entry: number, path: string): string => `${entry}${path}`;
  const take = ({ file, about, name }: Line): void => {
    if (about === "file") files.add(file);
    else if (about === "name") {
      nameTimes.set(keyOf(file.entry, `${file.folder}\\${file.name}`), file.times);
    } else implied.push({ ...file, size: 0 });
    if (about === "stream") files.addStream(file.entry, { name, size: file.size });
  };
  let number = 0;
  await eachLine(source, watch, (text, place) => {
    number++;
    if (/^\s*(#[^\0\ufffd]*)?$/.test(text)) return;
    attempt(() => take(parseLine(text, place)), (cause) => damage.add(cause, `line ${number}`));
  });
  // A file with no unnamed stream has no line of its own.
  for (const file of implied) if (!files.has(file.entry)) files.add(file);

  const table = files.finish(false);
  if (table.rows === 0) {
    throw new EvidenceError(`no file can be read: ${damage.problems.join("; ")}`);
  }
  const folders = new Map([["", ROOT_ENTRY]]);
  for (let row = 0; row < table.rows; row++) {
    const path = pathOf(table, row);
    if (table.flags[row] & Flag.DIRECTORY) folders.set(path, table.entry[row]);
    table.nameTimes.set(nameTimes.get(keyOf(table.entry[row], path)) ?? [], row * 4);
  }
  for (let link = 0; link < table.links.count; link++) {
    table.links.parent[link] = folders.get(table.folder(link)) ?? 0;
  }
  return { table, problems: damage.problems };
}

function parseLine(text: string, place: ExportedFile["place"]): Line {
  const [, spelled, inode, attribute, mode, size, seconds] = BODY_LINE.exec(text) ?? [];
  if (spelled === undefined) throw new EvidenceError("a line is not a bodyfile's");
  if (Number(inode) >= 2 ** 32) throw new EvidenceError("an inode number is too large");
  const [accessed, modified, changed, created] = seconds.slice(1).split("|").map(fromSeconds);
  const live = spelled.replace(BODY_DELETED, "");
  const isName = live.endsWith(BODY_FILE_NAME);
  const path = (mode[2] === "l" ? live.split(" -> ")[0] : live.replace(BODY_FILE_NAME, ""))
    .replaceAll("/", "\\").replace(/^([a-z]:)?\\*/i, "\\");
  const cut = path.lastIndexOf("\\");
  // Only NTFS numbers a file's attributes, and only there does a colon start a stream's name.
  const [name, part = ""] = attribute ? path.slice(cut + 1).split(":") : [path.slice(cut + 1)];
  return {
    about: isName ? "name" : !part ? "file" : attribute.startsWith("-128-") ? "stream" : "index",
    name: part,
    file: {
      entry: Number(inode),
      sequence: 0,
      inUse: live === spelled,
      directory: /^(.\/[dV]|d\/-|d[^/])/.test(mode),
      size: Number(size),
      times: [created, modified, changed, accessed],
      folder: path.slice(0, cut),
      name,
      place,
    },
  };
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
  visit: (line: string, place: ExportedFile["place"]) => void,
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
