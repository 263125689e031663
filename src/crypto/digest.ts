import { createHash, type Hash } from "node:crypto";

export type Algorithm = "sha256" | "sha1" | "md5";

export function startDigest(algorithm: Algorithm = "sha256"): Hash {
  return createHash(algorithm);
}

/** The lower-case hex SHA-256 of bytes, or of text as UTF-8. */
export function sha256(data: Uint8Array | string): string {
  return startDigest().update(data).digest("hex");
}
