import { z } from "zod";
import type { GptCopy } from "../../formats/partitions/gpt.ts";
import type { Extent } from "../../formats/partitions/partition.ts";
import type { PartitionTable } from "../../formats/partitions/table.ts";
import type { Context } from "../context.ts";
import {
  type Citation,
  defineObservation,
  type Observation,
  type ObservationType,
} from "../observation.ts";
import type { Source } from "../source.ts";
import { ArgumentError, defineTool, type Tool } from "../tool.ts";
import { disk, ntfsVolume, otherVolume } from "./images.ts";
import { BOOT_SIZE } from "../../formats/ntfs/boot.ts";
import { read } from "../../evidence/byte_source.ts";
import { attempt } from "../../formats/attempt.ts";
import { FOREIGN_HEAD, foreignVolume } from "../../formats/partitions/signature.ts";

interface TableFields {
  disk: string;
  scheme: "mbr" | "gpt";
  sector_size: number;
  /** The state of each copy of a GPT. */
  primary: GptCopy["state"] | null;
  backup: GptCopy["state"] | null;
}

interface PartitionFields {
  disk: string;
  /** Its id in the evidence. */
  id: string;
  /** In bytes. */
  start: number;
  size: number;
  partition_type: string;
  label: string | null;
  /** What its content shows it to be. */
  file_system: string | null;
}

export const partitionTable: ObservationType<TableFields> = defineObservation("partition-table");
export const partition: ObservationType<PartitionFields> = defineObservation("partition");

export const diskPartitions: Tool<{ source?: string }> = defineTool({
  name: "disk_partitions",
  description: "Lists the partition tables of disks, and their partitions.",
  proves: "What the table says now. Space between partitions is not examined.",
  roles: ["triage", "disk"],
  input: {
    source: z.string().optional().describe(
      "A disk from discover_evidence. By default, all of them.",
    ),
  },
  async run({ source }, context) {
    const wanted = source === undefined ? undefined : context.inventory.file(source).id;
    // The disk in an E01 or a VHD is a member of it.
    const disks = [...context.inventory.sources.values()].filter(({ kind, id, file }) =>
      kind === disk && [undefined, id, file.parent?.id].includes(wanted)
    ) as Source<PartitionTable>[];
    if (source !== undefined && disks.length === 0) {
      throw new ArgumentError(`"${source}" has no partition table.`);
    }
    const observations: Observation[] = [];
    for (const found of disks) observations.push(...await observeDisk(found, context));
    return { observations };
  },
});

async function observeDisk(
  source: Source<PartitionTable>,
  context: Context,
): Promise<Observation[]> {
  const table = await context.load(source);
  if (!table) return [];
  const { gpt, partitions, sectorSize } = table;
  const cite = (place: Extent): Citation => ({ source: source.id, ...place });
  const copies = gpt && [gpt.primary, gpt.backup].filter(({ state }) => state !== "missing");
  const places = copies?.map(({ place }) => place) ?? [{ offset: 0, length: BOOT_SIZE }];
  return [
    partitionTable.make(disk.class, places.map(cite), {
      disk: source.id,
      scheme: gpt ? "gpt" : "mbr",
      sector_size: sectorSize,
      primary: gpt?.primary.state ?? null,
      backup: gpt?.backup.state ?? null,
    }),
    ...partitions.map(({ name, offset, length, type, label, entry }) =>
      partition.make(disk.class, [cite(entry)], {
        disk: source.id,
        id: `${source.id}/${name}`,
        start: offset,
        size: length,
        partition_type: type,
        label,
        file_system: fileSystemOf(context.inventory.sources.get(`${source.id}/${name}`)),
      })
    ),
  ];
}

function fileSystemOf(source: Source | undefined): string | null {
  if (source?.kind === ntfsVolume) return "NTFS";
  if (source?.kind !== otherVolume) return null;
  return attempt(() => foreignVolume(read(source.bytes, 0, FOREIGN_HEAD))?.name) ?? null;
}
