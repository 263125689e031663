import { read } from "../../evidence/byte_source.ts";
import { attempt } from "../../formats/attempt.ts";
import { type Boot, BOOT_SIZE, isNtfsBoot, parseBoot } from "../../formats/ntfs/boot.ts";
import type { FileTable } from "../../formats/ntfs/file_table.ts";
import { recordSizeAt } from "../../formats/ntfs/signature.ts";
import { baseName } from "../../formats/text.ts";
import { file } from "../host_observations.ts";
import type { EvidenceFile, SourceKind } from "../source.ts";

/** `$Boot` takes 8 KiB or one cluster. Anything longer that starts as it does is a volume. */
function isBootSized(size: number, head: Uint8Array): boolean {
  return size <= Math.max(8192, attempt(() => parseBoot(head).clusterSize) ?? 0);
}

function isNamed({ name }: EvidenceFile, wanted: string): boolean {
  return baseName(name).toLowerCase() === wanted;
}

export const boot: SourceKind<Boot> = {
  kind: "boot",
  class: "mft",
  recognise: (file, head) =>
    isNamed(file, "$boot") || (isNtfsBoot(head) && isBootSized(file.size, head)),
  read: ({ bytes }) => Promise.resolve({ value: parseBoot(read(bytes, 0, BOOT_SIZE)), records: 1 }),
};

export const mft: SourceKind<FileTable> = {
  kind: "mft",
  class: "mft",
  // $MFTMirr repeats the first records of $MFT, and would pass for one that is cut short.
  recognise: (file, head) =>
    isNamed(file, "$mft") ||
    (!/mftmirr/i.test(baseName(file.name)) &&
      [0, 1024, 4096].some((at) => recordSizeAt(head, at))),
  async read({ bytes }, context) {
    const { readMft } = await import("../../formats/ntfs/mft.ts");
    const { table, ...reading } = await readMft(bytes, context);
    return { value: table, ...reading };
  },
  provides: [file],
  observe: async (...args) => (await import("./files.ts")).observeFiles(...args),
};
