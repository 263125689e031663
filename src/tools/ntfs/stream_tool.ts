import { type ByteSource, read } from "../../evidence/byte_source.ts";
import { attempt } from "../../formats/attempt.ts";
import { bufferOf, hasMagic, viewOf } from "../../formats/bytes.ts";
import { RUNNABLE } from "../../formats/indicators/programs.ts";
import { locateContent, openRow } from "../../formats/ntfs/content.ts";
import { Flag, type NamedStream, pathOf } from "../../formats/ntfs/file_table.ts";
import { WOF_STREAM, WOF_TAG } from "../../formats/ntfs/wof.ts";
import { z } from "zod";
import { VolumeArgument } from "../filter.ts";
import {
  defineObservation,
  lazyRows,
  type ObservationType,
  type Observed,
} from "../observation.ts";
import { defineTool, type Tool } from "../tool.ts";
import { citePlace, citeRow, type Files, loadContents } from "./files.ts";

const DOS_HEADER = 64;
/** The most that is read to learn whether a stream repeats its file. */
const MAX_COMPARED = 64 * 1024 * 1024;

interface StreamFields {
  /** With the stream's name: `\notes.txt:hidden.exe`. */
  path: string;
  volume: string;
  entry: number;
  sequence: number | null;
  name: string;
  size: number;
  deleted: boolean;
  /** Whether it holds a Windows program (PE). Null when its content cannot be read. */
  program: boolean | null;
  /** Whether it is the file's own content: as Windows compresses it, or a copy. Null if not known. */
  own_content: boolean | null;
}

export const alternateStream: ObservationType<StreamFields> = defineObservation("alternate-stream");

export const listStreams: Tool<{ volume?: string; runnable?: boolean }> = defineTool({
  name: "list_alternate_streams",
  description: "Lists alternate data streams, and whether each holds a program.",
  proves: "The file has the stream. It does not show that the stream was run.",
  roles: ["disk"],
  input: {
    volume: VolumeArgument,
    runnable: z.boolean().default(false)
      .describe("Only those that hold a program, or are named as a program or a script."),
  },
  async run({ volume, runnable }, context) {
    const files = await loadContents(context, context.inventory.volume(volume));
    if (!files) return { observations: [] };
    const { table } = files;
    const found: [row: number, stream: NamedStream][] = [];
    for (let row = 0; row < table.rows; row++) {
      if (!(table.flags[row] & Flag.NAMED_STREAMS)) continue;
      for (const stream of table.streams(row)) {
        if (runnable && !RUNNABLE.test(stream.name) && !holdsProgram(files, row, stream)) continue;
        found.push([row, stream]);
      }
    }
    return { observations: lazyRows(found, ([row, stream]) => observeStream(files, row, stream)) };
  },
});

function observeStream(
  files: Files,
  row: number,
  stream: NamedStream,
): Observed<typeof alternateStream> {
  const { table } = files;
  const program = holdsProgram(files, row, stream);
  const header = program && locateContent(files, row, stream.name, 0, DOS_HEADER);
  return alternateStream.make("mft", [
    citeRow(files, row),
    ...header ? [citePlace(files, header)] : [],
  ], {
    path: `${pathOf(table, row)}:${stream.name}`,
    volume: files.source.volume!,
    entry: table.entry[row],
    sequence: table.sequence[row] || null,
    ...stream,
    deleted: !(table.flags[row] & Flag.IN_USE),
    program,
    own_content: isWof(files, row, stream) || repeatsFile(files, row, stream),
  });
}

function isWof({ table }: Files, row: number, { name }: NamedStream): boolean {
  return table.reparseTag[row] === WOF_TAG && name === WOF_STREAM;
}

/** A deleted file's clusters may hold another's content by now, so only its record is believed. */
function believable(files: Files, row: number, name: string): ByteSource {
  return openRow(files.table.flags[row] & Flag.IN_USE ? files : { table: files.table }, row, name);
}

function holdsProgram(files: Files, row: number, stream: NamedStream): boolean | null {
  if (stream.size < DOS_HEADER) return false;
  if (isWof(files, row, stream)) return null;
  return attempt(() => {
    const content = believable(files, row, stream.name);
    const header = read(content, 0, DOS_HEADER);
    return hasMagic(header, "MZ") && header.length === DOS_HEADER &&
      hasMagic(read(content, viewOf(header).getUint32(0x3c, true), 4), "PE\0\0");
  }) ?? null;
}

function repeatsFile(files: Files, row: number, { name, size }: NamedStream): boolean | null {
  if (size !== files.table.size[row]) return false;
  if (size > MAX_COMPARED) return null;
  const content = (stream: string): Uint8Array => read(believable(files, row, stream));
  return attempt(() => bufferOf(content(name)).equals(content(""))) ?? null;
}
