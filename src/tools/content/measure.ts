import { startDigest } from "../../crypto/digest.ts";
import type { ByteSource } from "../../evidence/byte_source.ts";
import { scan, type Watch } from "../../evidence/scan.ts";
import { countBytes, entropyOf } from "../../formats/entropy.ts";
import type { EntropyFields, Hashes } from "./observations.ts";

const BLOCK = 64 * 1024;

export async function hashesOf(bytes: ByteSource, watch: Watch): Promise<Hashes> {
  const [md5, sha1] = [startDigest("md5"), startDigest("sha1")];
  const sha256 = await scan(
    bytes,
    (chunk) => [md5, sha1].forEach((one) => one.update(chunk)),
    watch,
  );
  return { md5: md5.digest("hex"), sha1: sha1.digest("hex"), sha256 };
}

export async function measureEntropy(bytes: ByteSource, watch: Watch): Promise<EntropyFields> {
  const total = new Float64Array(256);
  let [lowest, highest] = [8, 0];
  await scan(bytes, (chunk, offset) => {
    for (let at = 0; at < chunk.length; at += BLOCK) {
      const counts = countBytes(chunk.subarray(at, at + BLOCK));
      counts.forEach((count, value) => total[value] += count);
      // A short last block would look orderly only for being short.
      if (at + BLOCK > chunk.length && offset + at > 0) break;
      [lowest, highest] = [
        Math.min(lowest, entropyOf(counts)),
        Math.max(highest, entropyOf(counts)),
      ];
    }
  }, watch);
  return {
    size: bytes.size,
    entropy: entropyOf(total),
    highest,
    lowest: Math.min(lowest, highest),
  };
}
