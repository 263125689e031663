// What Velociraptor does to the files that it collects, undone.
import { type ByteSource, EvidenceError, read, slice } from "../../evidence/byte_source.ts";
import { concat, zeros } from "../../evidence/stitch.ts";
import { bufferOf } from "../../formats/bytes.ts";
import type { EvidenceFile, Member } from "../source.ts";
import { expand } from "./limits.ts";

const MAX_INDEX = 64 * 1024 * 1024;

/** A stretch of the original file, and where it is stored. A hole has no `stored` length. */
interface Range {
  originalOffset: number;
  length: number;
  fileOffset: number;
  stored: number;
}

/** Only an encoded drive, `C%3A`, shows it: event logs have names such as `…%4Admin.evtx`. */
export function hasEncodedNames(members: Member[]): boolean {
  return members.some(({ name }) => /(^|\/|%5C)[a-z]%3A\//i.test(name));
}

/** A slash inside a name stays encoded, or it would read as a folder. */
export function decodeName(name: string): string {
  return name.replace(
    /(%(?!2F)[\dA-F]{2})+/gi,
    (codes) => bufferOf(Uint8Array.fromHex(codes.replaceAll("%", ""))).toString(),
  );
}

/** A sparse file with its holes put back, if `index` is the `.idx` that lists them. */
export async function withHoles(
  file: EvidenceFile,
  index: EvidenceFile,
): Promise<EvidenceFile | undefined> {
  const ranges = rangesIn(bufferOf(read(await index.open(), 0, MAX_INDEX)).toString("latin1"));
  if (!ranges) return undefined;
  // The hole that starts a USN journal can be hundreds of gigabytes. Other collectors drop it too.
  const isJournal = /\$J$/i.test(file.name);
  const start = isJournal ? ranges.find(({ stored }) => stored > 0)?.originalOffset ?? 0 : 0;
  const kept = ranges.filter(({ originalOffset }) => originalOffset >= start);
  const size = kept.at(-1)!.originalOffset + kept.at(-1)!.length - start;
  expand(file, Math.max(0, size - file.size));
  const open = async (): Promise<ByteSource> => restore(await file.open(), kept, start);
  return { id: file.id, name: file.name, parent: file.parent, size, open };
}

/** An index is `{"ranges":[{…},…]}` or, from older versions, a range a line. Zeros are left out. */
function rangesIn(text: string): Range[] | undefined {
  if (!/^\s*\{/.test(text) || !/"file_length"|"original_offset"/.test(text)) return undefined;
  return text.match(/\{[^{}]*\}/g)?.map((range) => {
    const field = (name: string): number =>
      Number(new RegExp(`"${name}":\\s*"?(\\d+)`).exec(range)?.[1] ?? 0);
    return {
      originalOffset: field("original_offset"),
      length: field("length"),
      fileOffset: field("file_offset"),
      stored: field("file_length"),
    };
  });
}

function restore(bytes: ByteSource, ranges: Range[], start: number): ByteSource {
  const pieces = [];
  let end = start;
  let used = 0;
  for (const { originalOffset, length, fileOffset, stored } of ranges) {
    if (originalOffset < end || stored > length) throw new EvidenceError("its .idx is damaged");
    pieces.push(
      zeros(originalOffset - end),
      slice(bytes, fileOffset, stored),
      zeros(length - stored),
    );
    end = originalOffset + length;
    used += stored;
  }
  // A collection can be unpacked with the holes already filled.
  if (used !== bytes.size && end === bytes.size) return slice(bytes, start, end);
  if (used === bytes.size) return concat(pieces);
  throw new EvidenceError(
    `it has ${bytes.size} bytes and its .idx lists ${used}: one is cut short`,
  );
}
