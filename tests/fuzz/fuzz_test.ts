import assert from "node:assert/strict";
import { tempFolder } from "../support/temp.ts";
import { fuzz } from "./fuzz.ts";
import { available } from "./targets.ts";

Deno.test("every sample is valid, and its mutants cause no hang, crash or programming error", async () => {
  using temp = tempFolder();
  const trials = available().filter((target) => !target.startsWith("real-")).flatMap((target) =>
    [0, 1, 2].map((seed) => ({ target, seed }))
  );
  const results = await Array.fromAsync(fuzz(trials, temp.path));
  assert.equal(results.length, trials.length);
  assert.deepEqual(results.filter(({ faults }) => faults.length > 0), []);
});
