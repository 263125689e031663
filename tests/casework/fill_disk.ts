// Run with a small disk mounted at the folder that it is given. It decides with less and less room.
import assert from "node:assert/strict";
import { join } from "node:path";
import { openCase } from "../../src/casework/case.ts";
import { verifyCase } from "../../src/casework/verify.ts";
import { sampleCase } from "./support.ts";

const PAGE = 4096;
const [disk] = Deno.args;
const sample = await sampleCase(disk);
const reasons = () => openCase(sample.folder).entries.flatMap(({ reason }) => reason ?? []);
const filler = join(disk, "filler");
const recorded = [];
const refused = [];

for (const pages of [8, 4, 3, 2, 1, 0, 8]) {
  assert.throws(() => Deno.writeFileSync(filler, new Uint8Array(2 ** 22)), /No space left/);
  Deno.truncateSync(filler, Deno.statSync(filler).size - pages * PAGE);
  const reason = String(pages).repeat(3 * PAGE);
  try {
    sample.decide("F-001", "rejected", reason);
    recorded.push(reason);
  } catch (error) {
    assert.match(error.message, /so nothing was recorded: .*no space left on device/i);
    refused.push(pages);
  }
  assert.deepEqual(reasons(), recorded);
  assert.deepEqual((await verifyCase(sample.folder)).faults, []);
}
console.log(JSON.stringify({ recorded: recorded.length, refused }));
