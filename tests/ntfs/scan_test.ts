import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { startDigest } from "../../src/crypto/digest.ts";
import { EvidenceError, slice } from "../../src/evidence/byte_source.ts";
import { openFile } from "../../src/evidence/file.ts";
import { lenient } from "../../src/evidence/lenient.ts";
import { CHUNK_SIZE, scan, scanAhead } from "../../src/evidence/scan.ts";
import { concat, missing, zeros } from "../../src/evidence/stitch.ts";
import { mapRuns } from "../../src/formats/ntfs/runs.ts";
import { tempFolder } from "../support/temp.ts";

/** Large enough to be hashed by a worker. Each chunk has bytes of its own. */
function large(seed, failAt = Infinity) {
  const size = 50 * CHUNK_SIZE + seed;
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

function largeFile(temp, name = "image") {
  Deno.writeFileSync(temp.join(name), randomBytes(26 * CHUNK_SIZE + 7));
  return openFile(temp.join(name));
}

Deno.test("scanAhead() gives the hash of what it showed, however the bytes lie in files", async () => {
  using temp = tempFolder();
  const [first, second] = [largeFile(temp), largeFile(temp, "other")];
  const disk = concat([first, slice(second, 511, Infinity)]);
  const runs = [
    { start: 0, length: 30 * CHUNK_SIZE, offset: 20 * CHUNK_SIZE + 512 },
    { start: 30 * CHUNK_SIZE, length: 20 * CHUNK_SIZE, offset: 4096 },
  ];
  const sources = {
    joined: disk,
    fragmented: lenient(mapRuns(disk, runs, 49 * CHUNK_SIZE + 3)),
    sparse: concat([first, zeros(100), second]),
    damaged: lenient(concat([first, missing(4096, "a segment is lost"), second])),
    unmapped: lenient(mapRuns(disk, runs, 50 * CHUNK_SIZE + 4096)),
  };
  for (const [name, source] of Object.entries(sources)) {
    const shown = startDigest();
    const { sha256: hash } = await scanAhead(source, (chunk) => shown.update(chunk));
    assert.equal(await hash, shown.digest("hex"), name);
  }
});

Deno.test("scanAhead() gives no hash of a file that was cut before the thread read it", async () => {
  using temp = tempFolder();
  const file = largeFile(temp);
  Deno.truncateSync(temp.join("image"), CHUNK_SIZE);
  const { sha256 } = await scanAhead(lenient(concat([file, file])), () => {});
  await assert.rejects(sha256, /became shorter/);
});
