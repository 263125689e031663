import { sha256, startDigest } from "../../crypto/digest.ts";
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

export function attachmentOf(name: string | null, bytes: Uint8Array, inline: boolean): Attachment {
  const program = hasMagic(bytes, "MZ");
  const hashes: Attachment["hashes"] = { sha256: sha256(bytes) };
  for (const algorithm of program ? ["sha1", "md5"] as const : []) {
    hashes[algorithm] = startDigest(algorithm).update(bytes).digest("hex");
  }
  return { name, size: bytes.length, hashes, program, inline };
}
