import { type Algorithm, startDigest } from "../../crypto/digest.ts";
import { hasMagic } from "../bytes.ts";

export interface Attachment {
  name: string | null;
  size: number;
  /** A program also has the SHA-1 and MD5 by which Amcache and Sysmon may know it. */
  hashes: { sha256: string; sha1?: string; md5?: string };
  /** It starts as a Windows program does, whatever its name. */
  program: boolean;
  /** A picture in the text, such as a signature's logo. */
  inline: boolean;
}

export function attachmentOf(
  name: string | null,
  content: Iterable<Uint8Array>,
  inline: boolean,
): Attachment {
  const digests = new Map([["sha256" as Algorithm, startDigest()]]);
  let size = 0;
  for (const piece of content) {
    if (size === 0 && hasMagic(piece, "MZ")) {
      digests.set("sha1", startDigest("sha1")).set("md5", startDigest("md5"));
    }
    for (const digest of digests.values()) digest.update(piece);
    size += piece.length;
  }
  const all = [...digests].map(([algorithm, digest]) => [algorithm, digest.digest("hex")]);
  return { name, size, hashes: Object.fromEntries(all), program: digests.size > 1, inline };
}
