import { z } from "zod";
import { VolumeArgument } from "../filter.ts";
import { ArgumentError, defineTool, type Tool } from "../tool.ts";
import { browse } from "./browser.ts";

/** In hex, this many bytes still fit in one reply to a model. */
const MAX_LENGTH = 8192;

const volume = VolumeArgument
  .describe("A volume from discover_evidence, or a partition from disk_partitions.");
const TARGET = {
  volume,
  path: z.string().optional().describe("From the volume's root."),
  entry: z.number().int().nonnegative().optional().describe("Or its $MFT entry or inode."),
};
const Time = z.iso.datetime({ offset: true }).optional();

const fsInfo = defineTool({
  name: "disk_fs_info",
  description: "Shows a file system's type, label, serial number and geometry.",
  proves: "What the volume says of itself.",
  roles: ["triage", "disk"],
  binaries: ["fsstat"],
  input: { volume },
  run: async ({ volume }, context) => ({
    observations: await (await browse(context, volume)).info(),
  }),
});

const listFiles = defineTool({
  name: "disk_list_files",
  description: "Lists the files in a folder of a volume, deleted ones too.",
  proves: "The file system holds or held the file. One whose record was reused is not listed.",
  roles: ["disk"],
  binaries: ["fls"],
  input: {
    volume,
    path: z.string().default("\\").describe("The folder. By default, the root."),
    recursive: z.boolean().default(false),
    deleted: z.boolean().optional().describe("Only deleted files or, when false, only live ones."),
  },
  run: async ({ volume, ...listing }, context) => ({
    observations: await (await browse(context, volume)).list(listing),
  }),
});

const fileMetadata = defineTool({
  name: "disk_file_metadata",
  description: "Shows one file's times, size, links and streams.",
  proves: "What its record holds now. A program can set the times.",
  roles: ["disk"],
  binaries: ["fls", "istat"],
  input: TARGET,
  run: async ({ volume, ...target }, context) => ({
    observations: [await (await browse(context, volume)).metadata(target)],
  }),
});

const readFile = defineTool({
  name: "disk_read_file",
  description: "Reads part of a file in a volume, as text or in hex.",
  proves: "What its clusters hold now. A deleted file's may have gone to another file.",
  roles: ["disk"],
  binaries: ["fls", "icat"],
  input: {
    ...TARGET,
    stream: z.string().default("").describe("An alternate data stream."),
    start: z.number().int().nonnegative().default(0).describe("The first byte."),
    length: z.number().int().positive().max(MAX_LENGTH).default(MAX_LENGTH / 2),
  },
  async run({ volume, stream, start, length, ...target }, context) {
    const part = await (await browse(context, volume)).read(target, stream, start, length);
    // Such a row would cite the file for a number that only the caller gave.
    if (start > 0 && part.length === 0) throw new ArgumentError("`start` is past the file's end.");
    return { observations: [part] };
  },
});

const timelineBodyfile = defineTool({
  name: "timeline_bodyfile",
  description:
    "Gives a volume's files as lines of a bodyfile, which mactime sorts into a timeline.",
  proves: "The last time of each kind, to the second. Earlier activity is not in it.",
  roles: ["disk"],
  binaries: ["fls"],
  input: {
    volume,
    from: Time.describe("Only files with a time at or after this."),
    to: Time.describe("Only files with a time at or before this."),
  },
  async run({ volume, from, to }, context) {
    const seconds = (time: string): number => Math.floor(Date.parse(time) / 1000);
    const period = { from: from ? seconds(from) : 1, to: to ? seconds(to) : 2 ** 40 };
    const browser = await browse(context, volume);
    return { observations: await browser.bodyfile(from || to ? period : undefined) };
  },
});

export const diskTools: Tool[] = [fsInfo, listFiles, fileMetadata, readFile, timelineBodyfile];
