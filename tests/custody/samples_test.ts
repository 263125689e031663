// What a release wrote must verify in every later one, so these runs are never written again.
import assert from "node:assert/strict";
import { join } from "node:path";
import { DEMO_CASE, PROJECT } from "../../src/clerk/paths.ts";
import { probative } from "../support/cli.ts";
import { readRun } from "../support/runs.ts";

for (const name of ["sample-demo", "sample-llama"]) {
  Deno.test(`logs/${name} verifies, also against the evidence`, async () => {
    const run = join(PROJECT, "logs", name);
    const { code, stdout } = await probative([
      "verify",
      run,
      "--demo-key",
      "--evidence",
      DEMO_CASE,
    ]);
    assert.equal(code, 0, stdout);
    const verdicts = readRun(run).findings.filter((f) => !f.inferred).map((f) => f.verdict);
    assert.deepEqual(verdicts, ["provisional", "provisional", "anomaly", "explained"]);
  });
}
