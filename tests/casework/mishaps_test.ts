import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { openCase } from "../../src/casework/case.ts";
import { verifyCase } from "../../src/casework/verify.ts";
import { findBubblewrap } from "../../src/clerk/bubblewrap.ts";
import { PROJECT } from "../../src/clerk/paths.ts";
import { asText } from "../support/cli.ts";
import { testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { sampleCase } from "./support.ts";

const BUBBLEWRAP = findBubblewrap();
const here = (name) => join(import.meta.dirname!, name);
const reasonsIn = ({ folder }) => openCase(folder).entries.flatMap(({ reason }) => reason ?? []);

/** Runs a command again and again, killed a step later each time, until it gets through. */
async function killedAtEachStep(command, afterwards) {
  const main = ["run", "-A", "--preload", here("die.ts"), join(PROJECT, "src/cli/main.ts")];
  for (let step = 1;; step++) {
    const options = {
      args: [...main, ...command(step), "--by", "Dana"],
      env: { DIE_AT: String(step) },
    };
    const output = await new Deno.Command(Deno.execPath(), options).output();
    if (output.success) return assert(step > 6);
    assert.equal(output.signal, "SIGKILL", asText(output).stderr);
    await afterwards(step);
  }
}

Deno.test("a kill at any write of a decision loses none before it, and tears none", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path);
  const approve = ["findings", "approve", sample.folder, "F-001", "--key-file", sample.keyFile];
  let recorded = [];
  const outcomes = new Set();
  await killedAtEachStep((step) => [...approve, "--reason", `killed ${step}`], async (step) => {
    assert.deepEqual((await verifyCase(sample.folder)).faults, []);
    const landed = reasonsIn(sample).includes(`killed ${step}`);
    outcomes.add(landed);
    sample.decide("F-002", "rejected", `after ${step}`);
    recorded = [...recorded, ...landed ? [`killed ${step}`] : [], `after ${step}`];
    assert.deepEqual(reasonsIn(sample), recorded);
  });
  assert.equal(outcomes.size, 2);
});

Deno.test("a kill at any write of case init leaves a whole case or none", async () => {
  using temp = tempFolder();
  const folder = (step) => temp.join(`case-${step}`);
  await killedAtEachStep((step) => ["case", "init", folder(step), "--demo-key"], (step) => {
    if (existsSync(folder(step))) assert.equal(openCase(folder(step)).id, `case-${step}`);
  });
});

Deno.test("reviewers who decide at once all have every decision recorded", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path);
  const script = `
    import { actorIn, decide } from "./src/casework/acts.ts";
    import { openCase } from "./src/casework/case.ts";
    import { reviewOf } from "./src/casework/findings.ts";
    const [folder, keyFile, by] = Deno.args;
    const held = openCase(folder);
    const [actor, [finding]] = [actorIn(held, { keyFile, by }), reviewOf(held).findings];
    decide(held, actor, [finding], { state: "approved", reason: by + " is ready" });
    for (let n = 0; n < 2000 && openCase(folder).entries.length < 7; n++) {
      await new Promise((go) => setTimeout(go, 10));
    }
    for (let n = 0; n < 25; n++) {
      decide(held, actor, [finding], { state: "approved", reason: by + n });
    }`;
  const reviewers = ["Ann", "Bob", "Cem"];
  const outputs = await Promise.all(reviewers.map((by) => {
    const args = ["eval", script, sample.folder, sample.keyFile, by];
    return new Deno.Command(Deno.execPath(), { args, cwd: PROJECT }).output();
  }));
  for (const { code, stderr } of outputs.map(asText)) assert.equal(code, 0, stderr);
  assert.equal(new Set(reasonsIn(sample)).size, 3 * 26);
  assert.equal((await sample.verify()).code, 0);
});

testWith(["bubblewrap"], "a full disk refuses a decision and loses none", async () => {
  using temp = tempFolder();
  const small = ["--dev-bind", "/", "/", "--size", String(2 ** 21), "--tmpfs", temp.path];
  const args = [...small, "--", Deno.execPath(), "run", "-A", here("fill_disk.ts"), temp.path];
  const { code, stdout, stderr } = asText(await new Deno.Command(BUBBLEWRAP!, { args }).output());
  assert.equal(code, 0, stderr);
  const { recorded, refused } = JSON.parse(stdout);
  assert(recorded >= 2);
  assert.deepEqual(refused.slice(-4), [3, 2, 1, 0]);
});
