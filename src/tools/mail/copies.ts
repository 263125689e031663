import { type ByteSource, EvidenceError } from "../../evidence/byte_source.ts";
import { scan } from "../../evidence/scan.ts";
import type { Attachment } from "../../formats/mail/attachment.ts";
import { openRow } from "../../formats/ntfs/content.ts";
import { Flag } from "../../formats/ntfs/file_table.ts";
import type { Context } from "../context.ts";
import { loadContents, observeFile } from "../ntfs/files.ts";
import type { Observed } from "../observation.ts";
import type { Scope } from "../scope.ts";
import { hashedFile } from "./observations.ts";

interface Copies {
  found: Observed<typeof hashedFile>[];
  /** Files of an attachment's size whose content the evidence does not hold. */
  unread: number;
}

/** The files of a host that have an attachment's content. Only those of the same size are hashed. */
export async function copiesOf(
  context: Context,
  host: Scope,
  attachments: Attachment[],
): Promise<Copies> {
  const sizes = new Set(attachments.map(({ size }) => size).filter(Boolean));
  const hashes = new Set(attachments.map(({ hashes }) => hashes.sha256));
  const copies: Copies = { found: [], unread: 0 };
  if (sizes.size === 0) return copies;

  async function matching(open: () => ByteSource | Promise<ByteSource>): Promise<string | false> {
    try {
      const sha256 = await scan(await open(), undefined, context);
      return hashes.has(sha256) && sha256;
    } catch (error) {
      if (!(error instanceof EvidenceError)) throw error;
      copies.unread++;
      return false;
    }
  }

  const { inventory } = context;
  for (const volume of inventory.volumes.values()) {
    const files = volume.host === host.host ? await loadContents(context, volume) : undefined;
    for (let row = 0; files && row < files.table.rows; row++) {
      const size = files.table.size[row];
      if (!sizes.has(size) || files.table.flags[row] & Flag.DIRECTORY) continue;
      const sha256 = await matching(() => openRow(files, row));
      if (!sha256) continue;
      const { path, citations, times, name_times } = observeFile(files, row);
      const { created } = name_times ?? times;
      copies.found.push(hashedFile.make("mft", citations, { path, size, sha256, created }));
    }
  }
  for (const file of inventory.files.values()) {
    const { id, size, parent } = file;
    const ours = inventory.hosts.size === 1 || id.startsWith(`${host.host}/`);
    if (!ours || !sizes.has(size) || parent?.kind.kind === "ntfs") continue;
    const sha256 = await matching(() => file.open());
    if (!sha256) continue;
    const citations = [{ source: id, offset: 0, length: size }];
    copies.found.push(
      hashedFile.make("file", citations, { path: id, size, sha256, created: null }),
    );
  }
  return copies;
}
