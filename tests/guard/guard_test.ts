import assert from "node:assert/strict";
import * as fc from "fast-check";
import { CheckResult, CheckRole } from "../../src/guard/finding.ts";
import { guard } from "../../src/guard/guard.ts";

const check = (role, result, extra = {}) => ({ id: role, role, result, classes: [], ...extra });
const PROVED = [
  check("establish", "holds", { classes: ["logfile"] }),
  check("corroborate", "holds", { classes: ["usn"] }),
];

for (
  const [condition, checks, verdict] of [
    ["two classes agree", PROVED, "confirmed"],
    ["nothing was checked", [], "anomaly"],
    ["sources agree on a sign, and none records the event", [
      check("corroborate", "holds", { classes: ["mft", "usn"] }),
    ], "anomaly"],
    [
      "both sources are of one class",
      [PROVED[0], { ...PROVED[1], classes: ["logfile"] }],
      "provisional",
    ],
    ["an innocent cause fits", [...PROVED, check("explain", "holds")], "explained"],
    ["an innocent cause is untestable", [...PROVED, check("explain", "untestable")], "provisional"],
    ["a contradiction is open", [...PROVED, check("contradict", "holds")], "provisional"],
    ["another contradiction was resolved", [
      ...PROVED,
      check("contradict", "holds"),
      check("tiebreak", "holds", { resolves: "other" }),
    ], "provisional"],
    ["the contradiction is resolved", [
      ...PROVED,
      check("contradict", "holds"),
      check("tiebreak", "holds", { resolves: "contradict" }),
    ], "confirmed"],
    ["a gate is untestable", [...PROVED, check("gate", "untestable")], "provisional"],
    ["the premise is untestable", [...PROVED, check("premise", "untestable")], "anomaly"],
    ["the premise is false", [...PROVED, check("premise", "refuted")], "clean"],
  ]
) {
  Deno.test(`guard() gives ${verdict} when ${condition}`, () => {
    assert.equal(guard(checks, "engagement").verdict, verdict);
  });
}

Deno.test("guard() never confirms under the demo key, and no order of checks changes a verdict", () => {
  const anyCheck = fc.record({
    id: fc.constantFrom("a", "b"),
    role: fc.constantFrom(...CheckRole.options),
    result: fc.constantFrom(...CheckResult.options),
    classes: fc.subarray(["mft", "usn"]),
    resolves: fc.constantFrom("a", "b"),
  });
  fc.assert(
    fc.property(fc.array(anyCheck, { maxLength: 5 }), (more) => {
      const checks = [...PROVED, ...more];
      const { verdict, confidence, unmet } = guard(checks, "engagement");
      assert.notEqual(guard(checks, "demo").verdict, "confirmed");
      assert.equal(guard(checks.toReversed(), "engagement").verdict, verdict);
      assert.ok(confidence >= 0 && confidence <= 1);
      assert.equal(unmet.length > 0, verdict === "anomaly" || verdict === "provisional");
    }),
    { seed: 1, numRuns: 2000 },
  );
});
