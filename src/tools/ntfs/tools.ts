import { z } from "zod";
import { VolumeArgument } from "../filter.ts";
import { lazyRows } from "../observation.ts";
import { defineTool, type Tool } from "../tool.ts";
import { loadFiles, observeRecord } from "./files.ts";

const Entries = z.array(z.number().int().nonnegative()).describe("$MFT entry numbers.");

export const inspectMft: Tool<{ volume?: string; entries: number[] }> = defineTool({
  name: "inspect_mft",
  description: "Shows $MFT records: $SI and $FN times, links, streams, and the last LSN and USN.",
  proves:
    "What the record holds now. Any program can set $SI times, and a move copies them to $FN.",
  roles: ["disk"],
  input: { volume: VolumeArgument, entries: Entries },
  async run({ volume, entries }, context) {
    const files = await loadFiles(context, context.inventory.volume(volume));
    if (!files) return { observations: [] };
    const rows = entries.flatMap((entry) => files.table.rowOf(entry) ?? []);
    return { observations: lazyRows(rows, (row) => observeRecord(files, row)) };
  },
});

export const tools: Tool[] = [inspectMft];
