import { createReadStream, rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { z } from "zod";
import { EvidenceError, read } from "../../evidence/byte_source.ts";
import { openFile } from "../../evidence/file.ts";
import { formatTime, fromUnixMilliseconds, parseTime } from "../../formats/time.ts";
import type { Context } from "../context.ts";
import { FILTER, matching } from "../filter.ts";
import {
  defineObservation,
  lazyRows,
  type ObservationType,
  type Observed,
} from "../observation.ts";
import { gapRow } from "../source.ts";
import { defineTool, type Tool } from "../tool.ts";
import { argv, type Place } from "./argv.ts";
import { remembered } from "./cache.ts";
import { inScratch, onDisk } from "./places.ts";
import { type Command, covering, lines, requireBinary } from "./runner.ts";

const KIND = "plaso";
const MAX_MESSAGE = 4000;

const SUBJECT = {
  source: z.string().optional()
    .describe(
      "A file or image id. Without it, the evidence's loose files, but not into its images.",
    ),
  preset: z.enum(["android", "ios", "linux", "macos", "webhist", "win7", "win_gen", "winxp"])
    .optional().describe("Which parsers to run. Without it, plaso chooses."),
};
type Subject = z.infer<z.ZodObject<typeof SUBJECT>>;

/** A line of psort's `json_line`. */
interface PlasoEvent {
  timestamp: number;
  timestamp_desc: string;
  parser: string;
  message: string;
  display_name: string;
  file_system_type?: string;
}

interface EventFields {
  time: string | null;
  meaning: string;
  parser: string;
  message: string;
  /** The file that plaso found it in. */
  path: string;
}

const timelineEvent: ObservationType<EventFields> = defineObservation("timeline-event");

/** The events stay in scratch, as there can be millions. */
interface Timeline {
  input: Place;
  jsonPath: string;
  /** Oldest first. */
  index: { row: number; offset: number; length: number; microseconds: number; parser: string }[];
  warnings: number;
}

export const timelinePlaso: Tool = defineTool({
  name: "timeline_plaso",
  description:
    "Builds a super timeline with plaso, and counts its events. An image can take hours.",
  proves: "How many events each of plaso's parsers found. Read them with timeline_query.",
  roles: ["disk"],
  binaries: ["log2timeline", "psort"],
  input: SUBJECT,
  async run(subject, context) {
    const { index, warnings } = await timelineOf(context, subject);
    const parsers: Record<string, number> = {};
    for (const { parser } of index) parsers[parser] = (parsers[parser] ?? 0) + 1;
    const [first, last] = [index.find(isDated), index.findLast(isDated)]
      .map((entry) => timeOf(entry?.microseconds ?? 0));
    return { observations: [], summary: { events: index.length, first, last, parsers, warnings } };
  },
});

export const timelineQuery: Tool = defineTool({
  name: "timeline_query",
  description: "Lists events of a plaso timeline, oldest first. It builds the timeline if need be.",
  proves: "plaso read this from that file. A time that was stored without a zone may be local.",
  roles: ["disk"],
  binaries: ["log2timeline", "psort"],
  input: {
    ...SUBJECT,
    parser: z.string().optional().describe("Only parsers whose name starts so, such as winreg."),
    contains: FILTER.contains,
    from: FILTER.from,
    to: FILTER.to,
  },
  async run({ source, preset, parser = "", contains, ...range }, context) {
    const { input, jsonPath, index } = await timelineOf(context, { source, preset });
    const json = openFile(jsonPath);
    const make = ({ row, offset, length }: Timeline["index"][number]) =>
      eventOf(JSON.parse(new TextDecoder().decode(read(json, offset, length))), input, row);
    const [from, to] = [range.from, range.to].map((time) =>
      time ? Number(parseTime(time) - fromUnixMilliseconds(0)) / 10 : undefined
    );
    const keep = matching({ contains });
    const wanted = index.filter((entry) =>
      entry.microseconds >= (from ?? -Infinity) && entry.microseconds <= (to ?? Infinity) &&
      entry.parser.startsWith(parser) && (!contains || keep(make(entry)))
    );
    return {
      observations: lazyRows(wanted, (entry) => {
        const event = make(entry);
        return { ...event, message: event.message.slice(0, MAX_MESSAGE) };
      }),
    };
  },
});

async function timelineOf(context: Context, subject: Subject): Promise<Timeline> {
  const id = subject.source ?? ".";
  const key = `plaso ${subject.preset} ${id}`;
  const once = (): Promise<Timeline> =>
    remembered(context, key, () => build(context, key, subject));
  const timeline = await covering(context, id, KIND, once);
  if (timeline.warnings > 0) {
    const note = `plaso could not read everything (warnings: ${timeline.warnings})`;
    context.gap({ ...gapRow(id, KIND, "partial", note), records: timeline.index.length });
  }
  return timeline;
}

async function build(
  context: Context,
  key: string,
  { source, preset }: Subject,
): Promise<Timeline> {
  const file = source === undefined ? undefined : context.inventory.file(source);
  requireBinary(context, "log2timeline");
  requireBinary(context, "psort");
  const input: Place = file
    ? await onDisk(context, file)
    : { path: context.job.evidence, shown: ".", identity: () => "." };
  const [storage, json, log] = ["timeline.plaso", "timeline.jsonl", "plaso.log.gz"]
    .map((name) => inScratch(context, key, name));
  // plaso adds to what an attempt that was cancelled left behind.
  for (const { path } of [storage, json]) rmSync(path, { force: true });

  let warnings = 0;
  const run = async (command: Command): Promise<void> => {
    const { problem } = await lines(context, command, (line) => {
      warnings += Number(/^Number of warnings generated.*: (\d+)/.exec(line)?.[1] ?? 0);
    });
    if (problem) throw new EvidenceError(problem);
  };
  const quietly = argv`--unattended --status_view none --logfile ${log}`;
  // Its workers would talk over sockets, and the agent has no network.
  const how = argv`--single_process --no_dependencies_check --hashers none --partitions all
    --volumes all --vss_stores none ${preset ? argv`--parsers ${preset}` : []}`;
  await run({
    binary: "log2timeline",
    args: argv`${quietly} ${how} --storage_file ${storage} ${input}`,
  });
  await run({ binary: "psort", args: argv`${quietly} -o json_line -w ${json} ${storage}` });
  return { input, jsonPath: json.path, index: await indexOf(json.path), warnings };
}

async function indexOf(jsonPath: string): Promise<Timeline["index"]> {
  const index: Timeline["index"] = [];
  let offset = 0;
  // plaso escapes all that is not ASCII, so a line has as many bytes as characters.
  for await (const line of createInterface(createReadStream(jsonPath, "latin1"))) {
    const { timestamp, parser, file_system_type }: PlasoEvent = JSON.parse(line);
    // The times of a loose file are those of its copy on the examiner's disk.
    if (file_system_type !== "OS") {
      const row = index.length + 1;
      index.push({ row, offset, length: line.length, microseconds: timestamp, parser });
    }
    offset += line.length + 1;
  }
  return index;
}

function eventOf(event: PlasoEvent, input: Place, row: number): Observed<typeof timelineEvent> {
  // plaso writes where a file lies as `OS:/path` or `GZIP:/path`.
  const relative = (text: string): string =>
    text.replaceAll(`:${input.path}`, () => `:${input.shown}`);
  return timelineEvent.make(KIND, [{ source: input.shown, row }], {
    time: timeOf(event.timestamp),
    meaning: event.timestamp_desc,
    parser: event.parser,
    message: relative(event.message ?? ""),
    path: relative(event.display_name ?? "").replace(/^OS:(\.\/)?/, ""),
  });
}

/** plaso gives 0 to an event that has no time, and any number to one whose time is garbage. */
function isDated({ microseconds }: { microseconds: number }): boolean {
  return microseconds !== 0 && microseconds > -1.16e16 && microseconds < 2.5e17;
}

function timeOf(microseconds: number): string | null {
  if (!isDated({ microseconds })) return null;
  return formatTime(fromUnixMilliseconds(0) + BigInt(microseconds) * 10n);
}
