import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { Inventory } from "../../src/tools/inventory.ts";
import { gapRow } from "../../src/tools/source.ts";
import { examine } from "../support/agent.ts";
import { noted, noteTool, toyEvidence, toyRule } from "./toy.ts";

const first = noteTool("first", ["a", "b", "c"]);
const second = noteTool("second", ["a", "b"]);
const verdicts = (run) => Object.fromEntries(run.findings.map((f) => [f.subject.name, f.verdict]));
const tools = (run) => run.entries.filter((e) => e.event === "tool").map((e) => e.tool);

async function run(checks, options = {}, survey = first) {
  using evidence = toyEvidence();
  return await examine(evidence.path, { rules: [toyRule(survey, checks)], ...options });
}

Deno.test("a lead is confirmed only where a second class agrees", async () => {
  const result = await run([noted("second", "corroborate", second)]);
  assert.deepEqual(verdicts(result), { a: "confirmed", b: "confirmed", c: "provisional" });
  assert.ok(result.complete);
  const [{ produced_by_seq, corroborated_by_seq }] = result.findings;
  assert.equal(result.entries[produced_by_seq - 1].tool, "read_first");
  assert.deepEqual(corroborated_by_seq.map((seq) => result.entries[seq - 1].tool), ["read_second"]);
  assert.ok(result.entries.some((e) => e.event === "handoff" && e.to === "verifier"));
  const moves = result.entries.filter((e) => e.lead?.endsWith(":a")).map((e) => e.to);
  assert.deepEqual(moves, ["provisional", "confirmed"]);
});

Deno.test("a tiebreaker is called only for a contradiction, and restores part of the score", async () => {
  const checks = (against) => [
    noted("second", "corroborate", second),
    noted("against", "contradict", noteTool("against", against)),
    noted("tie", "tiebreak", noteTool("tie", ["a"]), { resolves: "against" }),
  ];
  assert.ok(!tools(await run(checks([]))).includes("read_tie"));
  const result = await run(checks(["a", "b"]));
  assert.deepEqual(verdicts(result), { a: "confirmed", b: "provisional", c: "provisional" });
  const [, before, fallen, restored] = result.findings[0].checks.map((check) => check.confidence);
  assert.ok(fallen < restored && restored < before);
});

Deno.test("explained leads share a finding, and withdrawn ones are only in the log", async () => {
  const result = await run([
    noted("real", "premise", second),
    noted("update", "explain", noteTool("update", ["a", "b"])),
  ]);
  assert.equal(result.findings.length, 1);
  assert.equal(result.findings[0].cause, "update");
  assert.deepEqual(result.findings[0].members.map((member) => member.name), ["a", "b"]);
  assert.ok(result.entries.some((e) => e.to === "clean" && e.leads[0].endsWith(":c")));
});

Deno.test("absence from a damaged source refutes no innocent cause", async () => {
  const damaged = noteTool(
    "update",
    [],
    (context) => context.gap(gapRow("x", "x", "partial", "cut")),
  );
  const result = await run([
    noted("update", "explain", damaged),
    noted("s", "corroborate", second),
  ]);
  assert.deepEqual(result.findings[0].unmet, ["innocent cause not ruled out: update"]);
  assert.equal(result.complete, false);
});

Deno.test("a tool that fails twice is degraded, and the loop goes on by other routes", async () => {
  const broken = noteTool("broken", [], () => Promise.reject(new Error("no good")));
  const result = await run([noted("x", "contradict", broken), noted("s", "corroborate", second)]);
  assert.equal(tools(result).filter((name) => name === "read_broken").length, 2);
  assert.equal(result.entries.filter((e) => e.event === "degraded").length, 1);
  assert.equal(verdicts(result).a, "provisional");
  assert.match(result.unfinished[0], /read_broken failed: no good/);
});

Deno.test("a call that fails once is made again", async () => {
  let calls = 0;
  const flaky = noteTool("second", ["a"], () => calls++ === 0 && Promise.reject(new Error("once")));
  const result = await run([noted("second", "corroborate", flaky)]);
  assert.equal(verdicts(result).a, "confirmed");
  assert.deepEqual(result.unfinished, []);
});

Deno.test("a call that overruns its time fails", async () => {
  const slow = noteTool("slow", [], ({ signal }) => setTimeout(60_000, 0, { signal }));
  const result = await run([noted("slow", "contradict", slow)], { bounds: { callSeconds: 1 } });
  assert.match(result.unfinished[0], /did not finish in 1 s/);
});

Deno.test("a bound leaves leads as they stand, never confirmed, and the run unfinished", async () => {
  const checks = [
    noted("second", "corroborate", second),
    noted("against", "contradict", noteTool("against", []), { after: ["second"] }),
  ];
  for (const bounds of [{ iterations: 2 }, { toolCalls: 3 }]) {
    const result = await run(checks, { bounds });
    assert.deepEqual(result.findings[0].unmet, ["gate not passed: finished"]);
    assert.match(result.unfinished[0], /^The bound of/);
  }
});

Deno.test("the bound on a result's size pages it, and loses no lead", async () => {
  const names = Array.from({ length: 450 }, (_, index) => `n${index}`);
  const checks = [noted("second", "corroborate", noteTool("second", names))];
  const result = await run(checks, { bounds: { resultBytes: 4000 } }, noteTool("first", names));
  assert.equal(result.findings.filter((f) => f.verdict === "confirmed").length, 450);
  assert.ok(result.entries.every((e) => (e.result?.length ?? 0) < 4100));
});

Deno.test("calls are recorded in the order of dispatch, however they finish", async () => {
  const slow = noteTool("slow", [], () => setTimeout(20));
  const result = await run([noted("slow", "corroborate", slow), noted("s", "corroborate", second)]);
  assert.deepEqual(tools(result).slice(1, 4), ["read_first", "read_slow", "read_second"]);
});

Deno.test("a rule that throws leaves the run unfinished, with its cause", async () => {
  const settle = () => assert.fail("a bug");
  const result = await run([noted("second", "corroborate", second, { settle })]);
  assert.match(result.unfinished[0], /Rule toy .* a bug/);
  assert.equal(verdicts(result).a, "provisional");
});

Deno.test("a source that is still being read is in coverage, as not read", () => {
  const inventory = new Inventory();
  const kind = { kind: "slow", read: () => new Promise(() => {}) };
  const source = { id: "a", kind, file: {}, host: "." };
  inventory.sources.set(source.id, source);
  inventory.load(source, {});
  assert.deepEqual(inventory.coverage.map(({ source, status }) => [source, status]), [[
    "a",
    "failed",
  ]]);
});
