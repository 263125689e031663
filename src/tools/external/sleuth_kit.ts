// File systems other than NTFS (FAT, exFAT, ext, HFS+, ISO 9660…), through The Sleuth Kit.
import { Buffer } from "node:buffer";
import { EvidenceError } from "../../evidence/byte_source.ts";
import { BODY_DELETED } from "../../formats/ntfs/export_layouts.ts";
import { formatTime, fromUnixMilliseconds } from "../../formats/time.ts";
import type { Context } from "../context.ts";
import type { FileTimes } from "../host_observations.ts";
import { type EvidenceFile, gapRow } from "../source.ts";
import type { BinaryName } from "./allowlist.ts";
import { type Argv, argv } from "./argv.ts";
import { remembered } from "./cache.ts";
import { onDisk } from "./places.ts";
import { covering, lines, output, requireBinary, stream } from "./runner.ts";

const KIND = "filesystem";
const SECTOR = 512;
// https://wiki.sleuthkit.org/index.php?title=Body_file. A name may itself hold a `|`.
const BODY_LINE =
  /^0\|(.*)\|(\d+)(?:-[-\d]*)?\|([^|]+)\|\d+\|\d+\|(\d+)\|(-?\d+)\|(-?\d+)\|(-?\d+)\|(-?\d+)$/s;

/** Where a file system lies. An image that is not a plain file is first copied to scratch. */
export interface ForeignVolume {
  /** The id that gaps in coverage are noted under. */
  id: string;
  image: EvidenceFile;
  /** Of the file system in the image, in bytes. */
  offset: number;
}

export interface ForeignFile {
  /** From the root, with `/`. */
  path: string;
  inode: number;
  size: number;
  directory: boolean;
  deleted: boolean;
  /** To the second. FAT keeps local time with no zone, which is given here as if it were UTC. */
  times: FileTimes;
  /** Its line of a bodyfile. */
  body: string;
}

/** What `fsstat` reports: its `Name: value` lines. */
export function fileSystemInfo(
  context: Context,
  volume: ForeignVolume,
): Promise<Record<string, string>> {
  return covering(context, volume.id, KIND, async () => {
    const args = await locate(context, "fsstat", volume);
    const { text } = await output(context, { binary: "fsstat", args });
    // What follows is a table with a row for each block group or cluster chain.
    return namedValues(text.split(/^(?:Group: 0:|FAT CONTENTS)/m)[0]);
  });
}

/** Every file that `fls` finds, deleted ones too. A listing that broke off is noted as a gap. */
export async function listFiles(context: Context, volume: ForeignVolume): Promise<ForeignFile[]> {
  const list = async (): Promise<{ files: ForeignFile[]; problem?: string }> => {
    const files: ForeignFile[] = [];
    let unread: string | undefined;
    const args = argv`-r -m / ${await locate(context, "fls", volume)}`;
    const { problem } = await lines(context, { binary: "fls", args }, (line) => {
      const file = parseBodyLine(line);
      if (file) files.push(file);
      else unread = "fls printed lines that are not a bodyfile's";
    });
    if (problem && files.length === 0) throw new EvidenceError(problem);
    return { files, problem: problem ?? unread };
  };
  const once = (): ReturnType<typeof list> => remembered(context, `fls ${volume.id}`, list);
  const { files, problem } = await covering(context, volume.id, KIND, once);
  if (problem) context.gap(gapRow(volume.id, KIND, "partial", problem));
  return files;
}

/** What `istat` reports of one file: whether it is allocated, and its `Name: value` lines. */
export async function fileMetadata(
  context: Context,
  volume: ForeignVolume,
  inode: number,
): Promise<Record<string, string>> {
  const args = argv`${await locate(context, "istat", volume)} ${inode}`;
  const { text } = await output(context, { binary: "istat", args });
  const state = /^(Not )?Allocated/m.exec(text)?.[0] ?? "Unknown";
  return { State: state, ...namedValues(text) };
}

/** Up to `length` bytes of a file's content from `offset`, through `icat`. */
export async function readFile(
  context: Context,
  volume: ForeignVolume,
  inode: number,
  offset: number,
  length: number,
): Promise<Uint8Array> {
  const args = argv`${await locate(context, "icat", volume)} ${inode}`;
  const enough = new Error("the bytes that were asked for have come");
  const parts: Uint8Array[] = [];
  let seen = 0;
  try {
    const { problem } = await stream(context, { binary: "icat", args }, (chunk) => {
      if (seen + chunk.length > offset) parts.push(chunk.subarray(Math.max(0, offset - seen)));
      // A file that ends near by is left to end, so that the log has the program's own exit code.
      if ((seen += chunk.length) > offset + length + 1024 * 1024) throw enough;
    });
    if (problem) throw new EvidenceError(problem);
  } catch (error) {
    if (error !== enough) throw error;
  }
  return Buffer.concat(parts).subarray(0, length);
}

async function locate(context: Context, binary: BinaryName, volume: ForeignVolume): Promise<Argv> {
  await covering(context, volume.id, KIND, () => requireBinary(context, binary));
  return argv`-o ${volume.offset / SECTOR} ${await onDisk(context, volume.image)}`;
}

function parseBodyLine(body: string): ForeignFile | undefined {
  const match = BODY_LINE.exec(body);
  if (!match) return undefined;
  const [, name, inode, mode, size, ...seconds] = match;
  const [accessed, modified, changed, created] = seconds.map(Number)
    .map((time) => time === 0 ? null : formatTime(fromUnixMilliseconds(time * 1000)));
  const path = name.replace(BODY_DELETED, "");
  return {
    path: mode[2] === "l" ? path.split(" -> ")[0] : path,
    inode: Number(inode),
    size: Number(size),
    directory: /^(.\/[dV]|d\/-)/.test(mode),
    deleted: path !== name,
    times: { created, modified, changed, accessed },
    body,
  };
}

function namedValues(report: string): Record<string, string> {
  const pairs = report.matchAll(/^([A-Za-z][^:\n]*):[ \t]+(\S.*?)[, ]*$/gm);
  return Object.fromEntries(pairs.map(([, name, value]) => [name, value]));
}
