// What a model or a client does with its own calls leaves the rules' work as it would have been.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { Toolbox } from "../../src/agent/toolbox.ts";
import { DEMO_CASE } from "../../src/clerk/paths.ts";
import { remembered } from "../../src/tools/external/cache.ts";
import { gapRow } from "../../src/tools/source.ts";
import { defineTool } from "../../src/tools/tool.ts";
import { callTool, conclusionOf, openInvestigation } from "../support/agent.ts";
import { note, noted, noteTool, toyEvidence, toyRule } from "./toy.ts";

/** Lets `meddle` make calls, has the policy finish, and expects what the policy finds alone. */
async function despite(second, meddle, { first = noteTool("first", ["a"]), bounds } = {}) {
  using evidence = toyEvidence();
  const rules = [toyRule(first, [noted("second", "corroborate", second)])];
  using run = openInvestigation(evidence.path, { rules, bounds });
  const { investigation } = run;
  await investigation.open();
  const call = async (made, terms) =>
    (await investigation.dispatcher.dispatch([{ ...made, role: "client" }], {
      outside: true,
      ...terms,
    }))[0];
  await meddle(call, investigation);
  await investigation.finish();
  const result = await conclusionOf(run);
  assert.deepEqual([result.findings[0].verdict, result.unfinished], ["confirmed", []]);
  return result;
}

/** Takes a while, once a run, as parsing a source does. */
function slowTool(log = []) {
  return noteTool("second", ["a"], (context) =>
    remembered(context, "parse", async () => {
      log.push("started");
      await setTimeout(60);
      if (context.signal.aborted) log.push("stopped");
      context.signal.throwIfAborted();
    }));
}

Deno.test("a client's failed calls degrade only that very call", async () => {
  let failing = true;
  const second = noteTool("second", ["a"], () => failing && Promise.reject(new Error("no good")));
  await despite(second, async (call) => {
    for (const _ of [1, 2]) await call(second.call({ names: ["a"] }));
    failing = false;
    assert.match((await call(second.call({ names: ["a"] }))).result.error, /degraded/);
    assert.equal((await call(second.call({}))).result.total, 1);
  });
});

Deno.test("a client cannot use up the rules' bound on calls", async () => {
  const second = noteTool("second", ["a"]);
  await despite(second, async (call, investigation) => {
    for (let made = 0; made < 4; made++) await call(second.call({}));
    assert.match((await call(second.call({}))).result.error, /bound of 4/);
    for (let made = 0; made < 4; made++) await investigation.finish(AbortSignal.abort());
  }, { bounds: { toolCalls: 4 } });
});

Deno.test("cancelled work stops, is nobody's failure, and is done again", async () => {
  const log = [];
  const second = slowTool(log);
  await despite(second, async (call, investigation) => {
    const { fault } = await call(second.call({}), { signal: AbortSignal.timeout(20) });
    assert.equal(fault, "cancelled");
    for (const _ of [1, 2, 3]) await investigation.finish(AbortSignal.timeout(20));
  });
  assert.deepEqual(log.slice(0, 3), ["started", "stopped", "started"]);
});

Deno.test("cancelling a call does not fail another that waits for the same source", async () => {
  const second = slowTool();
  await despite(second, async (call) => {
    const [, { result }] = await Promise.all([
      call(second.call({}), { signal: AbortSignal.timeout(20) }),
      call(second.call({})),
    ]);
    assert.equal(result.total, 1);
  });
});

Deno.test("a rule's finding cites the rule's call, though a client saw the row first", async () => {
  const observations = [note.make("first", [], { name: "a" })];
  const spec = { name: "kept", description: "", proves: "", roles: [], input: {} };
  const first = defineTool({ ...spec, run: () => ({ observations }) });
  const meddle = (call) => call(first.call({}));
  const { findings, entries } = await despite(noteTool("second", ["a"]), meddle, { first });
  assert.equal(entries[findings[0].produced_by_seq - 1].role, "disk");
});

Deno.test("a client's call can add a gap, but cannot clear one or name its own", async () => {
  const noting = (...rows) => noteTool("x", [], ({ gap }) => rows.forEach(gap)).call({});
  const { coverage } = await despite(noteTool("second", ["a"]), async (call) => {
    await call(noting(gapRow("a.lnk", "x", "unsupported", "no binary")));
    await call(noting(gapRow("a.lnk", "x", "read", ""), gapRow("All clean", "x", "failed", "")));
  });
  assert.deepEqual(coverage.filter(({ kind }) => kind === "x").map(({ note }) => note), [
    "no binary",
  ]);
});

Deno.test("a thousand gaps leave room for the rows", async () => {
  const gaps = Array.from({ length: 1000 }, (_, at) => gapRow(`s${at}`, "x", "failed", "cut"));
  const gappy = noteTool("x", ["a", "b"], ({ gap }) => gaps.forEach(gap));
  await despite(noteTool("second", ["a"]), async (call) => {
    const { result } = await call(gappy.call({}), { bytes: 2000 });
    assert.deepEqual([result.observations.length, JSON.stringify(result).length < 2000], [2, true]);
    assert.match(result.gaps.at(-1).note, /^9\d\d more/);
  });
});

Deno.test("the status is given during discovery, and says when the work is complete", async () => {
  const rules = Promise.withResolvers();
  using evidence = toyEvidence();
  using run = openInvestigation(evidence.path, { rules: rules.promise });
  const toolbox = new Toolbox(run.investigation);
  const summary = async (tool, wait_seconds) =>
    (await toolbox.call({ tool, args: { wait_seconds } }, "client")).result.summary;
  const early = await summary("start_investigation", 0);
  assert.deepEqual([early.discovering, early.complete], [true, false]);
  rules.resolve([]);
  assert.equal((await summary("get_investigation_status", 20)).complete, true);
});

Deno.test("find_files pages through every file, and a list with no source says so", async () => {
  const { total } = await callTool(DEMO_CASE, "find_files");
  const { observations: [last], next } = await callTool(DEMO_CASE, "find_files", {
    offset: total - 1,
  });
  const found = await callTool(DEMO_CASE, "find_files", { contains: last.path });
  assert.deepEqual([found.observations.at(-1), next], [last, null]);
  using evidence = toyEvidence();
  assert.match((await callTool(evidence.path, "list_logons")).summary.note, /no source/);
});
