// What, known from discovery alone, is reason to carve.
import { read } from "../../evidence/byte_source.ts";
import { attempt } from "../../formats/attempt.ts";
import { hasMagic } from "../../formats/bytes.ts";
import { isNtfsBoot } from "../../formats/ntfs/boot.ts";
import {
  backupGptSectorSize,
  FOREIGN_HEAD,
  foreignVolume,
  GPT_MAGIC,
} from "../../formats/partitions/signature.ts";
import { disk, ntfsVolume, otherVolume } from "../ntfs/images.ts";
import type { Scope } from "../scope.ts";
import type { Source } from "../source.ts";

export function isMemoryImage({ kind }: Source): boolean {
  return kind.kind === "memory" && kind.image === true;
}

/** A partition that is not blank, and has no file system left nor encryption that we know. */
export function isWiped(source: Source, host: Scope): boolean {
  if (source.kind === ntfsVolume) return !host.sources.some(({ file }) => file.parent === source);
  return source.kind === otherVolume && !foreignVolume(headOf(source));
}

/** A disk or volume that is known only by the backup at its end, or a volume on such a disk. */
export function lostItsStart(source: Source | undefined): boolean {
  if (source?.kind === ntfsVolume) {
    return !isNtfsBoot(headOf(source)) || lostItsStart(source.file.parent);
  }
  const sector = source?.kind === disk && attempt(() => backupGptSectorSize(source.bytes));
  return !!sector && !hasMagic(headOf(source), GPT_MAGIC, sector);
}

function headOf({ bytes }: Source): Uint8Array {
  return attempt(() => read(bytes, 0, FOREIGN_HEAD)) ?? new Uint8Array();
}
