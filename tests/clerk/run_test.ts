import * as fc from "fast-check";
import assert from "node:assert/strict";
import { sha256 } from "../../src/crypto/digest.ts";
import { demoKey } from "../../src/custody/key.ts";
import { trustIn } from "../../src/custody/trust.ts";
import { verifyRun } from "../../src/custody/verify.ts";
import { CheckResult, type Draft, Verdict } from "../../src/guard/finding.ts";
import { conclusion, draft, HOW, KEY, openSampleRun, sampleRun } from "../custody/forge.ts";
import { tempFolder } from "../support/temp.ts";

async function sealed(drafts: Draft[], key = KEY) {
  using temp = tempFolder();
  await openSampleRun(temp.path, key).seal(conclusion(drafts), HOW);
  return verifyRun(temp.path, trustIn(key));
}

Deno.test("no claim of the agent changes a verdict, and each false one is logged", async () => {
  const verdicts = fc.constantFrom(...Verdict.options);
  const results = fc.constantFrom(...CheckResult.options);
  const property = fc.asyncProperty(verdicts, results, async (verdict, innocent) => {
    const honest = draft("a", innocent);
    const { leaves, audit } = await sealed([{
      ...honest,
      finding: { ...honest.finding, verdict },
    }]);
    assert.equal(leaves[0].finding.verdict, honest.finding.verdict);
    const clamps = audit.filter(({ event }) => event === "clamp").map(({ claimed }) => claimed);
    assert.deepEqual(clamps, verdict === honest.finding.verdict ? [] : [verdict]);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

Deno.test("a second class counts only if an observation has it", async () => {
  const claim = draft("a");
  claim.observations[1].class = "logfile";
  const [{ finding }] = (await sealed([claim])).leaves;
  assert.deepEqual([claim.finding.verdict, finding.verdict], ["confirmed", "provisional"]);
});

Deno.test("nothing is confirmed under the demo key", async () => {
  const [{ finding }] = (await sealed([draft("a")], demoKey())).leaves;
  assert.deepEqual(finding.unmet, ["signed with the public demo key"]);
});

Deno.test("findings are numbered most serious first, in whatever order they came", async () => {
  const drafts = [draft("d", "holds"), draft("c", "untestable"), draft("b"), draft("a")];
  const { leaves } = await sealed(drafts);
  assert.deepEqual(leaves.map(({ finding }) => finding.lead), ["a", "b", "c", "d"]);
  assert.deepEqual((await sealed(drafts.toReversed())).leaves, leaves);
});

Deno.test("a run of more than 999 findings verifies", async () => {
  const { leaves } = await sealed(Array.from({ length: 1001 }, (_, at) => draft(`lead ${at}`)));
  assert.deepEqual(leaves.slice(998).map(({ finding }) => finding.id), [
    "F-999",
    "F-1000",
    "F-1001",
  ]);
});

Deno.test("a finding that cites a call never made is not signed, and the run says so", async () => {
  const invented = draft("a");
  invented.finding.corroborated_by_seq = [99];
  const { leaves, seal } = await sealed([invented, draft("b")]);
  assert.deepEqual([leaves.length, seal.complete], [1, false]);
  assert.match(seal.unfinished[0], /for a was not signed/);
});

Deno.test("an unpaired surrogate does not keep a finding from being signed", async () => {
  const [{ finding }] = (await sealed([draft("x\ud800 \\ud800")])).leaves;
  assert.equal(finding.subject.path, "x<U+D800> \\ud800");
});

Deno.test("an entry cannot forge the chain or speak for the clerk", async () => {
  using temp = tempFolder();
  const run = openSampleRun(temp.path);
  assert.equal(run.record({ event: "reasoning", seq: 1, prev: "none", ts: "never" }), 4);
  assert.throws(() => run.record({ event: "end" }), /Only the clerk/);
  await run.seal(conclusion([]), HOW);
  assert.notEqual(verifyRun(temp.path, trustIn(KEY)).audit[3].ts, "never");
});

Deno.test("a run says that it is incomplete until it is sealed", () => {
  using temp = tempFolder();
  const run = openSampleRun(temp.path);
  assert.equal(JSON.parse(Deno.readTextFileSync(temp.join("findings.json"))).complete, false);
  run.discard();
});

Deno.test("the seal covers added files, and one that fails costs no finding", async () => {
  using temp = tempFolder();
  const report = () => ({ "report.html": "<p>" });
  await openSampleRun(temp.join("a")).seal(conclusion([draft("a")]), HOW, report);
  assert.equal(verifyRun(temp.join("a"), trustIn(KEY)).seal.files["report.html"], sha256("<p>"));

  await openSampleRun(temp.join("b")).seal(conclusion([draft("a")]), HOW, () => assert.fail("no"));
  const { leaves, seal } = verifyRun(temp.join("b"), trustIn(KEY));
  assert.deepEqual([leaves.length, seal.complete], [1, false]);
});

Deno.test("a run is never overwritten", async () => {
  using temp = tempFolder();
  await sampleRun(temp.path);
  assert.throws(() => openSampleRun(temp.path), /never overwritten/);
  assert(verifyRun(temp.path, trustIn(KEY)).trusted);
});
