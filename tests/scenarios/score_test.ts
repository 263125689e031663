import assert from "node:assert/strict";
import { allScenarios } from "../../cases/scenarios/scenario.ts";
import { faults, figures, mistakes, pair, score } from "../../cases/score.ts";
import { testWith } from "../support/needs.ts";

for (const scenario of await allScenarios()) {
  testWith(scenario.needs ?? [], `${scenario.name} and its twin keep to their floor`, async () => {
    const pairs = await score(scenario);
    assert.deepEqual(faults(scenario, pairs), [], mistakes(pairs).join("\n"));
    assert.ok(pairs.some(({ label }) => label), "it labels nothing");
  });
}

const about = (path, verdict) => ({ kind: "timestomp", subject: { path }, verdict });

Deno.test("an unlabelled lead, and a second report of one thing, are false positives", () => {
  const leads = [about("A", "anomaly"), about("a", "anomaly"), about("b", "anomaly")];
  const pairs = pair([about("a", "anomaly"), about("c", "anomaly")], leads);
  assert.deepEqual(figures(pairs), {
    right: 1,
    wrong: 2,
    missed: 1,
    precision: 1 / 3,
    recall: 0.5,
    f1: 0.4,
  });
  assert.equal(faults({}, pairs).length, 2);
  assert.deepEqual(faults({ floor: { precision: 0.3, recall: 0.5 } }, pairs), []);
});

Deno.test("no floor excuses a confirmed that the evidence does not support", () => {
  const pairs = pair([about("a", "provisional")], [about("a", "confirmed")]);
  assert.deepEqual(faults({ floor: { precision: 0, recall: 0 } }, pairs), ["1 false confirmed"]);
  assert.equal(figures(pairs, "provisional").missed, 1);
});
