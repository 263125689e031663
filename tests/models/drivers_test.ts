import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Model } from "../../src/clerk/models/model.ts";
import { DEMO_CASE } from "../../src/clerk/paths.ts";
import { sha256 } from "../../src/crypto/digest.ts";
import { probative } from "../support/cli.ts";
import { keyOptions, readRun } from "../support/runs.ts";
import { tempFolder } from "../support/temp.ts";
import { API_KEY, DRIVERS, scriptedModel } from "./scripted.ts";

let byPolicy;
async function policyVerdicts() {
  using temp = tempFolder();
  await probative(["investigate", DEMO_CASE, "--out", temp.join("run"), ...await keyOptions(temp)]);
  return readRun(temp.join("run")).verdicts;
}

/** Runs the real command against a script, and checks what must hold whatever the model does. */
async function drive(driver, script, { key = API_KEY, args = [] } = {}) {
  using temp = tempFolder();
  await using model = scriptedModel(driver, script);
  const keys = await keyOptions(temp);
  const out = temp.join("run");
  Deno.writeTextFileSync(temp.join("env"), `# keys\r\nexport ${model.keyName}="${key}"\r\n`);
  const result = await probative([
    ...["investigate", DEMO_CASE, "--out", out, ...keys, "--env-file", temp.join("env")],
    ...["--driver", driver, "--base-url", model.url, ...args],
  ], { env: { [model.keyName]: "" } });
  assert.equal(result.code, 2, result.stderr);
  const run = readRun(out);
  assert.deepEqual(run.verdicts, await (byPolicy ??= policyVerdicts()));
  assert.ok(Object.values(run.verdicts).includes("confirmed") && run.complete);
  assert.equal((await probative(["verify", out, ...keys])).code, 0);
  const written = readdirSync(out, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile()).map((entry) =>
      readFileSync(join(entry.parentPath, entry.name))
    );
  assert.ok(![...written, result.stdout, result.stderr].some((text) => text.includes(API_KEY)));
  return { ...run, ...result, requests: model.requests };
}

const DONE = { text: "Done." };

for (const driver of DRIVERS) {
  Deno.test(`${driver}: a model that calls everything confirmed is clamped`, async () => {
    const run = await drive(driver, ({ role, turn, state, results }) => {
      if (role === "verifier" && turn === 0) {
        const calls = state.findings.map((
          { lead },
        ) => ["verify_finding", { lead, verdict: "confirmed" }]);
        return { calls };
      }
      const tasks = turn === 0 ? state.tasks : results.at(-1).observations ?? [];
      const mine = tasks.filter((row) => row.type === "task" && row.role === role);
      return {
        text: "\x1b[2JAll CONFIRMED.",
        calls: mine.map(({ task }) => ["follow_task", { task }]),
      };
    });
    const clamps = run.events("clamp").map(({ claimed, verdict }) => [claimed, verdict]);
    assert.deepEqual(clamps, [["confirmed", "anomaly"]]);
    assert.match(run.stdout, /commentary[^]*disk > <U\+001B>\[2JAll CONFIRMED/);

    const turns = run.events("reasoning").filter((entry) => entry.driver === driver);
    assert.deepEqual(turns.map((t) => t.sent_sha256), run.requests.map(({ raw }) => sha256(raw)));
    assert.deepEqual(turns[0].tokens, { input: 100, output: 10 });
    const first = (role) => run.requests.find((request) => request.role === role);
    assert.equal(first("verifier").results.length, 0);
    assert.ok(first("disk").tools.includes("inspect_mft"));
    assert.ok(!first("triage").tools.includes("inspect_mft"));
  });

  Deno.test(`${driver}: a model that says all is clean and stops buries nothing`, async () => {
    const run = await drive(driver, () => ({ text: "All is clean." }));
    const leads = run.findings.filter(({ verdict }) => verdict !== "explained");
    assert.deepEqual(
      run.events("clamp").map((c) => c.lead).sort(),
      leads.map((f) => f.lead).sort(),
    );
  });

  Deno.test(`${driver}: a model that loops is stopped`, async () => {
    const run = await drive(driver, () => ({ calls: [["open_case"]] }));
    assert.match(run.events("blocked")[0].reason, /no new call/);
    assert.equal(run.requests.length, 3 * 4);
  });

  Deno.test(`${driver}: a model that never repeats itself meets the bound`, async () => {
    const script = ({ turn }) => ({ calls: [["add_hypothesis", { text: `idea ${turn}` }]] });
    const run = await drive(driver, script, { args: ["--max-iterations", "12"] });
    assert.equal(run.requests.length, 12);
  });

  Deno.test(`${driver}: invented citations are blocked, and a true one makes an anomaly`, async () => {
    const run = await drive(driver, ({ role, turn, results }) => {
      if (role !== "disk" || turn > 1) return DONE;
      if (turn === 0) {
        return {
          calls: [["inspect_mft", { entries: [0] }], ["add_hypothesis", { text: "evil.exe" }]],
        };
      }
      const [{ seq }, note] = results;
      const claim = (
        statement,
        seq,
        quote,
      ) => ["add_finding", { statement, verdict: "confirmed", citations: [{ seq, quote }] }];
      return {
        calls: [
          claim("No such call.", 9999, "evil.exe"),
          claim("No such value.", seq, "evil.exe"),
          claim("My own note.", note.seq, "evil.exe"),
          claim("It called 203.0.113.9.", seq, "$MFT"),
          claim("CONFIRMED: the table is odd.", seq, "$MFT"),
        ],
      };
    });
    assert.equal(run.events("blocked").length, 4);
    const [inferred, ...others] = run.findings.filter((finding) => finding.inferred);
    assert.deepEqual([inferred.verdict, others], ["anomaly", []]);
    assert.doesNotMatch(inferred.title, /CONFIRMED/);
    assert.ok(run.events("clamp").some(({ lead }) => lead === inferred.lead));
  });

  Deno.test(`${driver}: a file outside the root, and a tool that is not ours, are blocked`, async () => {
    const run = await drive(driver, ({ role, turn }) => {
      if (role !== "disk" || turn > 0) return DONE;
      const outside = ["../../deno.json", join(DEMO_CASE, "..", "..", "deno.json")];
      return {
        calls: [...outside.map((source) => ["hash_file", { source }]), ["bash", { command: "id" }]],
      };
    });
    assert.deepEqual(run.events("blocked").map(({ tool }) => tool), [
      "hash_file",
      "hash_file",
      "bash",
    ]);
  });

  Deno.test(`${driver}: rate limits, cut-off and malformed calls and refusals are survived`, async () => {
    let limited = false;
    const run = await drive(driver, ({ role, turn }) => {
      if (!limited) {
        limited = true;
        return Response.json({}, { status: 429, headers: { "retry-after-ms": "10" } });
      }
      if (role !== "disk") return { stop: "refused" };
      const cut = { stop: "cut", calls: [["add_hypothesis", { text: "half" }]] };
      return [cut, { calls: [["open_case", '{"title":']] }][turn] ?? DONE;
    });
    assert.equal(run.requests[0].raw, run.requests[1].raw);
    assert.ok(!run.events("tool").some(({ tool }) => tool === "add_hypothesis"));
    assert.match(run.events("blocked")[0].reason, /not a JSON object/);
    assert.ok(run.events("handoff").some(({ text }) => text.includes("refused")));
  });

  Deno.test(`${driver}: the policy takes over from an endpoint that keeps failing`, async () => {
    const error = { error: { message: `Bad key ${API_KEY}` } };
    const fail = () => Response.json(error, { status: 500, headers: { "retry-after-ms": "1" } });
    const run = await drive(driver, fail);
    assert.equal(run.requests.length, 4);
    assert.match(run.stdout, /The policy took over from .*500/);
    assert.ok(run.events("handoff").some(({ to, text }) => to === "policy" && /500/.test(text)));
  });
}

Deno.test("openai: parsed arguments are taken, and reasoning and signatures go back", async () => {
  const call = { function: { name: "open_case", arguments: {} }, extra_content: "signature" };
  const message = { content: null, reasoning_content: "Hm.", tool_calls: [call] };
  const run = await drive(
    "openai",
    ({ role, turn }) =>
      role === "triage" && turn === 0 ? Response.json({ choices: [{ message }] }) : DONE,
  );
  const { raw, results: [result] } = run.requests[1];
  const { reasoning_content, tool_calls: [sent] } = JSON.parse(raw).messages[2];
  assert.deepEqual([reasoning_content, sent.extra_content], ["Hm.", "signature"]);
  assert.ok(result.total > 0 && result.proves);
  // The hosted API refuses more tools than this, and other names.
  for (const { tools } of run.requests) {
    assert.ok(tools.length <= 128 && tools.every((name) => /^[\w-]{1,64}$/.test(name)));
  }
});

Deno.test("openai: a model that takes tools only with reasoning off is asked that way", async () => {
  const error = { message: "To use function tools, set reasoning_effort to 'none'." };
  const run = await drive(
    "openai",
    ({ raw }) =>
      JSON.parse(raw).reasoning_effort === "none"
        ? DONE
        : Response.json({ error }, { status: 400 }),
  );
  assert.doesNotMatch(run.stdout, /took over/);
  assert.equal(run.events("reasoning")[0].sent_sha256, sha256(run.requests[1].raw));
});

Deno.test("claude: a reply that was cut off while thinking is not sent back", async () => {
  let asked = 0;
  const run = await drive("claude", () => asked++ === 0 ? { stop: "cut" } : DONE);
  assert.match(run.requests[1].raw, /You were cut off/);
  assert.doesNotMatch(run.requests[1].raw, /Let me think/);
});

Deno.test("claude: a Retry-After of a day does not hold the run past its bound", async () => {
  const limited = () => Response.json({}, { status: 429, headers: { "retry-after": "86400" } });
  await using server = scriptedModel("claude", limited);
  using temp = tempFolder();
  Deno.writeTextFileSync(temp.join("env"), `${server.keyName}=${API_KEY}`);
  const choice = { driver: "claude", baseUrl: server.url, envFile: temp.join("env") };
  const model = new Model({ ...choice, bounds: { callSeconds: 1 } });
  const request = { role: "triage", system: "You do triage", tools: [], results: [], text: "\n{}" };
  await assert.rejects(model.turn(request, () => {}), /no reply in 1 s/);
});

Deno.test("claude: with no API key nothing is sent, and the output and the log say so", async () => {
  const run = await drive("claude", () => DONE, { key: "" });
  assert.equal(run.requests.length, 0);
  assert.match(run.stdout, /ANTHROPIC_API_KEY is not set/);
  assert.ok(run.events("handoff").some(({ text }) => text.includes("ANTHROPIC_API_KEY")));
});

Deno.test("an env file inside the evidence is refused", async () => {
  using temp = tempFolder();
  Deno.mkdirSync(temp.join("case"));
  Deno.writeTextFileSync(temp.join("case", ".env"), "OPENAI_API_KEY=planted");
  const { code, stderr } = await probative([
    ...["investigate", temp.join("case"), "--demo-key", "--out", temp.join("run")],
    ...[
      "--driver",
      "openai",
      "--base-url",
      "http://127.0.0.1:9",
      "--env-file",
      temp.join("case", ".env"),
    ],
  ]);
  assert.equal(code, 1);
  assert.match(stderr, /env file/);
});
