import assert from "node:assert/strict";
import { startDigest } from "../../src/crypto/digest.ts";
import { EvidenceError } from "../../src/evidence/byte_source.ts";
import { CHUNK_SIZE, scan } from "../../src/evidence/scan.ts";

/** Large enough to be hashed by a worker. Each chunk has bytes of its own. */
function large(seed, failAt = Infinity) {
  const size = 13 * CHUNK_SIZE + seed;
  return {
    size,
    readInto(target, offset) {
      if (offset >= failAt) throw new EvidenceError("bad sector");
      return target.subarray(0, size - offset).fill(seed + offset / CHUNK_SIZE).length;
    },
  };
}

Deno.test("overlapping scans of large sources each hash what they showed", async () => {
  await Promise.all([1, 50].map(async (seed) => {
    const shown = startDigest();
    assert.equal(await scan(large(seed), (chunk) => shown.update(chunk)), shown.digest("hex"));
  }));
});

Deno.test("a large scan that fails or is cancelled says why", async () => {
  await assert.rejects(scan(large(1, 6 * CHUNK_SIZE)), /bad sector/);
  const stop = new AbortController();
  const watch = {
    signal: stop.signal,
    progress: (done) => done > 0 && stop.abort(new Error("stopped")),
  };
  await assert.rejects(scan(large(1), undefined, watch), /stopped/);
});
