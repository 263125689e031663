import { z } from "zod";
import { HostArgument, VolumeArgument } from "../filter.ts";
import { defineTool, type Tool } from "../tool.ts";

const Entries = z.array(z.number().int().nonnegative()).describe("$MFT entry numbers.");
const SELECTION = {
  volume: VolumeArgument,
  entries: Entries.optional().describe("Only the records of these $MFT entries."),
  usns: z.array(z.string().regex(/^\d+$/)).optional().describe("Only the records with these USNs."),
};
type Selection = z.input<z.ZodObject<typeof SELECTION>>;

const engine = (): Promise<typeof import("./engine.ts")> => import("./engine.ts");

export const scanImage: Tool<{ volume?: string; all?: boolean }> = defineTool({
  name: "scan_image",
  description:
    "Surveys a volume's $LogFile, $J and $MFT for file times that the clock did not set. " +
    "The unexplained come first, and the summary counts every sort.",
  proves: "That a time was set, and what else that open did. Most are copies and saves.",
  roles: ["disk"],
  input: {
    volume: VolumeArgument,
    all: z.boolean().optional().describe(
      "List every one that a journal shows or nothing explains, not only the first of each sort.",
    ),
  },
  run: async ({ volume, all = false }, context) =>
    (await engine()).scanVolume(context, context.inventory.volume(volume), all),
});

export const detectRecord: Tool<{ volume?: string; entries: number[] }> = defineTool({
  name: "detect_record",
  description:
    "For each entry: its record, how far back $LogFile inverts it, and every time that was set.",
  proves: "The times that a file had before, as far back as the log reaches without a gap.",
  roles: ["disk"],
  input: { volume: VolumeArgument, entries: Entries },
  run: async ({ volume, entries }, context) =>
    (await engine()).detectEntries(context, context.inventory.volume(volume), entries),
});

export const inspectUsnjrnl: Tool<Selection> = defineTool({
  name: "inspect_usnjrnl",
  description: "Shows $UsnJrnl:$J records, each with the path that the file then had.",
  proves: "What kind of change was made, and when by the machine's clock. Never the values.",
  roles: ["disk"],
  input: SELECTION,
  run: async ({ volume, ...selection }, context) =>
    (await engine()).inspectJournal(context, context.inventory.volume(volume), selection),
});

export const inspectLogfile: Tool<Selection & { recovered?: boolean }> = defineTool({
  name: "inspect_logfile",
  description: "Shows $LogFile records, with the times before and after each update to $SI. " +
    "With `recovered` or `usns` it shows the copies of USN records that the log holds.",
  proves: "What NTFS changed, in order. On a system drive it reaches back only hours.",
  roles: ["disk"],
  input: {
    ...SELECTION,
    recovered: z.boolean().optional().describe("Show USN records recovered from the log."),
  },
  run: async ({ volume, ...selection }, context) =>
    (await engine()).inspectLog(context, context.inventory.volume(volume), selection),
});

export const listBirths: Tool<{ host?: string; names: string[] }> = defineTool({
  name: "list_births",
  description: "Gives the times at which the journals saw files of these names made.",
  proves: "When the file came to the volume, whatever its own times say. Older files have none.",
  roles: ["disk"],
  input: { host: HostArgument, names: z.array(z.string()).describe("File names, in any case.") },
  run: async ({ host, names }, context) =>
    (await engine()).birthsOf(context, context.inventory.host(host), names),
});

export const tools: Tool[] = [scanImage, detectRecord, inspectUsnjrnl, inspectLogfile, listBirths];
