import assert from "node:assert/strict";
import { daysAgo, work } from "../../cases/ntfs/everyday.ts";
import { timestompCase, variedMachine } from "../../cases/ntfs/timestomp_cases.ts";
import { TICKS_PER_SECOND } from "../../src/formats/time.ts";
import { findingsOn, verdicts } from "./support.ts";

function steppedBack(seed: number, seconds: bigint) {
  const pc = variedMachine(seed);
  work(pc, "Users/ana/Documents", 10, 2);
  pc.setClock(pc.now - seconds * TICKS_PER_SECOND);
  work(pc, "Users/ana/Documents", 10, 2);
  return pc;
}

Deno.test("a clock set back is one anomaly, from both journals or either", async () => {
  for (const [seed, without] of [[], ["$LogFile"], ["$Extend"]].entries()) {
    const findings = await findingsOn(steppedBack(seed, 7200n), ...without);
    assert.deepEqual(verdicts(findings), ["clock-step: anomaly"]);
    assert.ok(Math.abs(findings[0].details.seconds - 7200) < 10);
    const both = findings[0].checks.find(({ id }) => id === "both-journals");
    assert.equal(both.result, without.length ? "untestable" : "holds");
  }
});

Deno.test("a small correction is not a step", async () => {
  assert.deepEqual(await findingsOn(steppedBack(4, 20n)), []);
});

Deno.test("copies and forged times are not a step", async () => {
  const pc = variedMachine(5);
  for (let i = 0; i < 10; i++) {
    const time = daysAgo(pc, 100 - i, 100 - i);
    pc.copyIn(`Copies/${i}.txt`, 900, { modified: time, changed: time });
  }
  assert.deepEqual(await findingsOn(pc), []);
  for (const name of ["set, rename, set", "many rewritten in a burst", "set forward"] as const) {
    assert.deepEqual(await findingsOn(timestompCase(name, 6).pc), [], name);
  }
});
