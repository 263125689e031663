import { disk } from "../../tools/ntfs/images.ts";
import { diskPartitions, partition, partitionTable } from "../../tools/ntfs/partition_tool.ts";
import type { Observed } from "../../tools/observation.ts";
import { defineRule, holds, type Lead, refuted, type Rule, untestable } from "../rule.ts";

interface WipeLead extends Lead {
  table: Observed<typeof partitionTable>;
  partitions: Observed<typeof partition>[];
}

/** A disk's primary GPT is gone while its backup is whole. */
export const wipedGpt: Rule = defineRule<WipeLead>({
  id: "wiped-gpt",
  kind: "gpt-wipe",
  techniques: ["T1561.002"],
  analyst: "disk",
  scope: "host",
  survey: (host) => host.of(disk).map(({ id }) => diskPartitions.call({ source: id })),
  raise: (facts) =>
    facts.of(partitionTable)
      .filter(({ primary, backup }) => backup === "intact" && primary !== "intact")
      .map((table) => ({
        key: table.disk,
        observations: [table],
        table,
        partitions: facts.of(partition).filter((listed) => listed.disk === table.disk),
      })),
  checks: [
    {
      id: "stale-backup",
      role: "explain",
      question: "Is the backup left over from an earlier use of the disk?",
      settle({ partitions }) {
        const live = partitions.filter(({ file_system }) => file_system !== null);
        if (live.length > 0) {
          const found = live.map(({ id, file_system }) => `${id} holds ${file_system}`).join(", ");
          return refuted(`The backup still describes the disk: ${found}.`, ...live);
        }
        return partitions.length === 0
          ? holds("The backup lists no partitions, so nothing was lost with the primary.")
          : untestable(
            "No file system is found where the backup says: it is stale, or they were wiped too.",
            ...partitions,
          );
      },
    },
    {
      id: "primary-replaced",
      role: "establish",
      question: "Was the primary replaced outright, and not merely damaged?",
      settle: ({ table }) =>
        table.primary === "corrupt"
          ? refuted("It is still a GPT and only fails its checksum, as after a torn write.", table)
          : holds(`It is ${table.primary}, while the backup passes both its checksums.`, table),
    },
    {
      id: "unreadable-sectors",
      role: "explain",
      question: "Did the imager fill in sectors that it could not read?",
      settle: () => untestable("The image does not say. See the acquisition log for read errors."),
    },
  ],
  describe: ({ table, partitions }) => ({
    title: `The primary GPT of ${table.disk} is ${table.primary}, and its backup is intact`,
    severity: table.primary === "corrupt" ? "low" : "high",
    subject: { source: table.disk },
    time: null,
    details: { partitions: partitions.map(({ id }) => id) },
  }),
});
