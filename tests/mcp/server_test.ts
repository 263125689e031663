import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { load } from "js-yaml";
import { fit } from "../../src/agent/reply.ts";
import { DEMO_CASE } from "../../src/clerk/paths.ts";
import { probative } from "../support/cli.ts";
import { corpus, testWith } from "../support/needs.ts";
import { keyOptions, readRun } from "../support/runs.ts";
import { tempFolder } from "../support/temp.ts";
import { connect } from "./client.ts";

const FIXED_NAMES = `open_case add_hypothesis update_hypothesis add_finding verify_finding
  retract_finding get_audit_entry start_investigation get_investigation_status
  get_investigation_results scan_image detect_record inspect_mft inspect_usnjrnl inspect_logfile
  verify_leaf verify_db disk_partitions disk_fs_info disk_list_files disk_file_metadata
  disk_read_file timeline_bodyfile timeline_plaso timeline_query registry_analyze extract_strings
  extract_iocs hash_file file_type`.split(/\s+/);

testWith(
  ["corpus"],
  "the official client investigates, and leaves a run that verifies",
  async () => {
    using temp = tempFolder();
    const [out, keys, evidence] = [
      temp.join("run"),
      await keyOptions(temp),
      corpus("ntfs", "timestomp"),
    ];
    {
      await using mcp = await connect(["mcp", evidence, "--out", out, ...keys]);
      assert.equal((await mcp.call("start_investigation")).summary.state, "finished");
      const [first] = (await mcp.call("get_investigation_results")).observations;
      const [whole] = (await mcp.call("verify_finding", { lead: first.lead })).observations;
      assert.deepEqual([whole.verdict, whole.subject.entry], ["confirmed", 51]);
      assert.match((await mcp.call("generate_report")).markdown, /F-001/);
      assert.deepEqual(mcp.errors, []);
    }
    assert.ok(readRun(out).complete && readdirSync(out).includes("report.html"));
    assert.equal((await probative(["verify", out, ...keys, "--evidence", evidence])).code, 0);
  },
);

Deno.test("every tool has schemas and is read-only, and the roles are prompts", async () => {
  using temp = tempFolder();
  await using mcp = await connect(["mcp", DEMO_CASE, "--demo-key", "--out", temp.join("run")]);
  const names = mcp.tools.map((tool) => tool.name);
  assert.deepEqual(FIXED_NAMES.filter((name) => !names.includes(name)), []);
  assert.equal(new Set(names).size, names.length);
  assert.ok(mcp.tools.every((tool) => tool.outputSchema && tool.annotations.readOnlyHint));
  const { prompts } = await mcp.client.listPrompts();
  assert.deepEqual(prompts.map(({ name }) => name).slice(0, 3), ["investigate", "triage", "disk"]);
  assert.match(
    (await mcp.client.getPrompt({ name: "verifier" })).messages[0].content.text,
    /verifier/,
  );
  await assert.rejects(mcp.call("approve_finding"), /no tool/);
});

Deno.test("replies are paged, and the pages add up to the total", async () => {
  using temp = tempFolder();
  await using mcp = await connect(["mcp", DEMO_CASE, "--demo-key", "--out", temp.join("run")]);
  let [rows, pages, total] = [0, 0, 0];
  for (let offset = 0; offset !== null; pages++) {
    const page = await mcp.call("inspect_logfile", { offset });
    assert.ok(JSON.stringify(page).length < 25_000 && page.proves);
    [rows, total, offset] = [rows + page.observations.length, page.total, page.next];
  }
  assert.ok(pages > 1);
  assert.equal(rows, total);
});

Deno.test("a row too long for a reply is clipped, and says so", () => {
  const reply = fit(
    { seq: 3, rows: [{ text: "é".repeat(1e5), list: Array(1e4).fill("x") }] },
    2000,
  );
  assert.ok(reply.clipped && reply.seq === 3 && JSON.stringify(reply).length < 2000);
});

Deno.test("a client retracts its own finding, on the record, and never a rule's", async () => {
  using temp = tempFolder();
  const out = temp.join("run");
  {
    await using mcp = await connect(["mcp", DEMO_CASE, "--demo-key", "--out", out]);
    const { seq } = await mcp.call("inspect_mft", { entries: [0] });
    assert.equal((await mcp.call("get_audit_entry", { seq })).entry.tool, "inspect_mft");
    const added = await mcp.call("add_finding", {
      statement: "Odd.",
      citations: [{ seq, quote: "$MFT" }],
    });
    await mcp.call("retract_finding", { lead: added.observations[0].lead, reason: "It is not." });
    await mcp.call("start_investigation");
    const [{ lead }] = (await mcp.call("get_investigation_results")).observations;
    assert.match((await mcp.call("retract_finding", { lead, reason: "No." })).error, /cannot be/);
    assert.match((await mcp.call("verify_leaf", { path: "../x.key" })).error, /not a sealed run/);
  }
  const run = readRun(out);
  assert.equal(run.events("retraction")[0].reason, "It is not.");
  assert.equal(run.events("blocked").length, 2);
  assert.ok(!run.findings.some((finding) => finding.inferred));
});

Deno.test("a cancelled investigation can be started again", async () => {
  using temp = tempFolder();
  await using mcp = await connect(["mcp", DEMO_CASE, "--demo-key", "--out", temp.join("run")]);
  const [started, cancelled] = await Promise.all([
    mcp.call("start_investigation", { wait_seconds: 0 }),
    mcp.call("cancel_investigation"),
  ]);
  assert.deepEqual([started.summary.state, cancelled.summary.state], ["running", "cancelled"]);
  assert.ok(cancelled.total > 0);
  await mcp.call("start_investigation", { wait_seconds: 0 });
  const { summary, total } = await mcp.call("get_investigation_status");
  assert.deepEqual([summary.state, total], ["finished", 0]);
});

Deno.test("a client that ends the server with a signal still leaves its findings sealed", async () => {
  using temp = tempFolder();
  const out = temp.join("run");
  const mcp = await connect(["mcp", DEMO_CASE, "--demo-key", "--out", out]);
  await mcp.call("start_investigation");
  Deno.kill(mcp.pid, "SIGINT");
  await mcp.closed;
  assert.ok(readRun(out).findings.length >= 3);
  assert.equal((await probative(["verify", out, "--demo-key"])).code, 0);
});

Deno.test("when the agent dies, the client and the sealed run are both told", async () => {
  using temp = tempFolder();
  const out = temp.join("run");
  {
    await using mcp = await connect(["mcp", DEMO_CASE, "--demo-key", "--out", out]);
    await mcp.call("start_investigation");
    const children = Deno.readTextFileSync(`/proc/${mcp.pid}/task/${mcp.pid}/children`);
    for (const pid of children.trim().split(" ")) Deno.kill(Number(pid), "SIGKILL");
    let reply;
    // A sandbox takes a moment to pass its death on.
    do reply = await mcp.client.callTool({ name: "open_case" }); while (!reply.isError);
    assert.match(reply.content[0].text, /the agent stopped unexpectedly/);
  }
  const { complete, unfinished } = JSON.parse(Deno.readTextFileSync(`${out}/seal.json`));
  assert.ok(!complete);
  assert.match(unfinished[0], /stopped unexpectedly.*open_case.*findings .* are lost/);
});

Deno.test("mcp-config prints a configuration that works, and writes the roles", async () => {
  using temp = tempFolder();
  const keys = await keyOptions(temp);
  const { stdout } = await probative([
    "mcp-config",
    DEMO_CASE,
    "--agents",
    "agents",
    ...keys,
    "--hash-images",
    "--date-order",
    "dmy",
  ], {
    cwd: temp.path,
  });
  const { command, args } = JSON.parse(stdout).mcpServers.probative;
  assert.deepEqual(args.slice(7, 10), ["--date-order", "dmy", "--hash-images"]);
  // The client does nothing at all, so the policy does the work.
  await (await connect(args, command)).client.close();
  const [run] = readdirSync(temp.join("logs"));
  assert.equal(readRun(temp.join("logs", run)).findings[0].verdict, "confirmed");
  const agent = load(
    Deno.readTextFileSync(temp.join("agents", "probative-disk.md")).split("---")[1],
  );
  assert.ok(agent.tools.split(", ").includes("mcp__probative__inspect_mft"));
});
