import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Toolbox } from "../../src/agent/toolbox.ts";
import { DEMO_CASE } from "../../src/clerk/paths.ts";
import { Verdict } from "../../src/guard/finding.ts";
import { conclusionOf, examine, openInvestigation } from "../support/agent.ts";

const byRules = ({ findings }) =>
  findings.filter((f) => !f.inferred).map((
    { lead, verdict, confidence },
  ) => [lead, verdict, confidence]);

Deno.test("no sequence of a driver's claims changes a verdict", async () => {
  const expected = await examine(DEMO_CASE);
  assert.ok(expected.leads.length >= 3);
  const lead = fc.constantFrom("inferred:1", ...expected.findings.map((finding) => finding.lead));
  const verdict = fc.constantFrom(...Verdict.options);
  const citation = fc.record({ seq: fc.nat(12), quote: fc.constantFrom("exe", "202", "invented") });
  const call = (tool, args) => fc.record({ tool: fc.constant(tool), args: fc.record(args) });
  const claim = fc.oneof(
    call("follow_task", { task: fc.constant(expected.leads[0].lead.split(":", 2).join(":")) }),
    call("verify_finding", { lead, verdict }),
    call("retract_finding", { lead, reason: fc.constant("It is nothing.") }),
    call("add_finding", {
      statement: fc.constant("Look."),
      verdict,
      citations: fc.tuple(citation),
    }),
    call("inspect_mft", { entries: fc.array(fc.nat(60), { minLength: 1 }) }),
  );
  let inferred = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(claim, { maxLength: 15, size: "max" }), async (claims) => {
      using run = openInvestigation(DEMO_CASE);
      const toolbox = new Toolbox(run.investigation);
      for (const claim of claims) await toolbox.call(claim, "client");
      await run.investigation.finish();
      const result = await conclusionOf(run);
      assert.deepEqual(byRules(result), byRules(expected));
      for (const finding of result.findings.filter((f) => f.inferred)) {
        assert.equal(finding.verdict, "anomaly");
        inferred++;
      }
    }),
    { seed: 4, numRuns: 60 },
  );
  assert.ok(inferred > 0);
});
