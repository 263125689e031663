import { z } from "zod";
import { Damage } from "../../formats/damage.ts";
import { holdsSequence, pathOf } from "../../formats/ntfs/file_table.ts";
import type { IndexEntry } from "../../formats/ntfs/folder_index.ts";
import { DOS_NAMESPACE, fileNames } from "../../formats/ntfs/record.ts";
import { VolumeArgument } from "../filter.ts";
import type { FileTimes } from "../host_observations.ts";
import {
  defineObservation,
  lazyRows,
  type Observation,
  type ObservationType,
} from "../observation.ts";
import { gapRow } from "../source.ts";
import { defineTool, type Tool } from "../tool.ts";
import {
  citePlace,
  type Files,
  formatTimes,
  loadContents,
  loadFiles,
  observeRecord,
} from "./files.ts";

const RECORDS = {
  volume: VolumeArgument,
  entries: z.array(z.number().int().nonnegative()).describe("$MFT entry numbers."),
};
type RecordTool = Tool<z.input<z.ZodObject<typeof RECORDS>>>;

interface IndexEntryFields {
  path: string;
  volume: string;
  entry: number;
  /** Null where the index no longer says. The entry is then matched by its name. */
  sequence: number | null;
  parent_entry: number;
  name: string;
  /** A leftover, which can hold times that the file had earlier. */
  slack: boolean;
  size: number;
  times: FileTimes;
}

/** The copy of a file's `$SI` times that its folder keeps. */
export const indexEntry: ObservationType<IndexEntryFields> = defineObservation("index-entry");

export const inspectMft: RecordTool = defineTool({
  name: "inspect_mft",
  description: "Shows $MFT records: $SI and $FN times, links, streams, and the last LSN and USN.",
  proves:
    "What the record holds now. Any program can set $SI times, and a move copies them to $FN.",
  roles: ["disk"],
  input: RECORDS,
  async run({ volume, entries }, context) {
    const files = await loadFiles(context, context.inventory.volume(volume));
    if (!files) return { observations: [] };
    const rows = entries.flatMap((entry) => files.table.rowOf(entry) ?? []);
    return { observations: lazyRows(rows, (row) => observeRecord(files, row)) };
  },
});

export const inspectI30: RecordTool = defineTool({
  name: "inspect_i30",
  description:
    "Shows the times that the $I30 index of each file's folder holds for it, with slack.",
  proves: "What NTFS last copied from $SI. An edit made off line leaves it as it was.",
  roles: ["disk"],
  input: RECORDS,
  async run({ volume, entries }, context) {
    const { hasIndexBlocks, readIndex } = await import("../../formats/ntfs/folder_index.ts");
    const files = await loadContents(context, context.inventory.volume(volume));
    if (!files) return { observations: [], summary: { not_searched: entries } };
    const { table, clusters, source } = files;
    const damage = new Damage();
    const indexes = new Map<number, Map<string, IndexEntry[]>>();
    const observations: Observation[] = [];
    const unsearched = new Set<number>();
    for (const entry of entries) {
      const row = table.rowOf(entry);
      const record = row === undefined ? undefined : table.record(row);
      if (row === undefined || !record) {
        unsearched.add(entry);
        continue;
      }
      for (const { name, namespace, parent } of fileNames(record)) {
        const folderRow = table.rowOf(parent.entry);
        if (namespace === DOS_NAMESPACE || folderRow === undefined) continue;
        const folder = table.record(folderRow)!;
        if (!clusters && hasIndexBlocks(folder)) unsearched.add(entry);
        const index = indexes.getOrInsertComputed(
          folderRow,
          () => Map.groupBy(readIndex(folder, clusters, damage), (found) => found.name),
        );
        for (const found of index.get(name) ?? []) {
          const { file } = found;
          if (file && (file.entry !== entry || !holdsSequence(table, row, file.sequence))) continue;
          observations.push(observeEntry(files, row, found));
        }
      }
    }
    if (damage.problems.length > 0) {
      const id = `${source.file.parent?.id ?? source.id}/$I30`;
      context.gap(gapRow(id, "i30", "partial", damage.problems.join("; ")));
    }
    // A collected $MFT holds the index of only a small folder, and an export holds none.
    return { observations, summary: { not_searched: [...unsearched] } };
  },
});

function observeEntry(files: Files, row: number, found: IndexEntry): Observation {
  return indexEntry.make("mft", [citePlace(files, found.place)], {
    path: pathOf(files.table, row),
    volume: files.source.volume!,
    entry: files.table.entry[row],
    sequence: found.file?.sequence ?? null,
    parent_entry: found.parent.entry,
    name: found.name,
    slack: found.slack,
    size: found.size,
    times: formatTimes(found.times),
  });
}
