import assert from "node:assert/strict";
import { closeCase, decide } from "../../src/casework/acts.ts";
import { openCase } from "../../src/casework/case.ts";
import { findingByRef } from "../../src/casework/findings.ts";
import { register } from "../../src/casework/register.ts";
import { draft } from "../custody/forge.ts";
import { connect } from "../mcp/client.ts";
import { probative } from "../support/cli.ts";
import { tempFolder } from "../support/temp.ts";
import { ACTOR, sampleCase } from "./support.ts";

function altered(lead, alter) {
  const one = draft(lead);
  alter(one);
  return one;
}

Deno.test("a decision carries over when ids, calls and wording move", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path, [draft("b"), draft("c")]);
  sample.decide("F-001", "approved");
  sample.decide("F-002", "rejected");
  const reordered = altered("b", ({ finding, observations }) => {
    observations.reverse().forEach((seen) => seen.seq = 3);
    finding.title = "In other words";
  });
  await sample.addRun([draft("a"), reordered, draft("c")]);
  assert.deepEqual(sample.states(), { a: "draft", b: "approved", c: "rejected" });
  const [{ by, reason, finding }] = findingByRef(sample.review(), "F-002").decisions;
  assert.deepEqual([by, reason, finding], ["Dana", "because", "F-001"]);
});

Deno.test("a decision lapses when the subject, the verdict or an observation changes", async () => {
  using temp = tempFolder();
  const leads = ["bytes", "field", "gone", "members", "subject", "verdict"];
  const sample = await sampleCase(temp.path, leads.map((lead) => draft(lead)));
  for (const { ref } of sample.review().findings) sample.decide(ref, "approved");
  await sample.addRun([
    altered("bytes", ({ observations }) => observations[0].citations[0].bytes = "beee"),
    altered("field", ({ observations }) => observations[1].fields.entry = 52),
    altered("members", ({ finding }) => finding.members = [{ path: "another" }]),
    altered("subject", ({ finding }) => finding.subject.entry = 7),
    draft("verdict", "untestable"),
  ]);
  assert.deepEqual(Object.values(sample.states()), Array(5).fill("lapsed"));
  assert.deepEqual(sample.review().orphaned.map(({ lead }) => lead), ["gone"]);
  sample.decide("F-001", "approved");
  assert.equal(sample.states().bytes, "approved");
});

Deno.test("a decision on a model's finding follows its words, not its number", async () => {
  using temp = tempFolder();
  const inferred = (path, lead, commentary) =>
    altered(
      path,
      ({ finding }) => Object.assign(finding, { lead, inferred: true, details: { commentary } }),
    );
  const sample = await sampleCase(temp.path, [inferred("a", "1", "x"), inferred("b", "2", "y")]);
  for (const ref of ["F-001", "F-002"]) sample.decide(ref, "approved");
  await sample.addRun([inferred("a", "2", "x"), inferred("b", "1", "something else")]);
  assert.deepEqual(sample.states(), { a: "approved", b: "draft" });
});

Deno.test("a finding that a later run has replaced cannot be decided", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path);
  const [held, { findings }] = [openCase(sample.folder), sample.review()];
  await sample.addRun([draft("c")]);
  const ruling = { state: "approved", reason: "" };
  assert.throws(() => decide(held, ACTOR, findings, ruling), /later run has replaced R1/);
});

Deno.test("the same lead in two items of evidence is decided apart", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path, [draft("a")]);
  Deno.writeTextFileSync(temp.join("second.bin"), "more");
  await register(openCase(sample.folder), ACTOR, temp.join("second.bin"));
  const { stdout } = await probative(["findings", "list", sample.folder]);
  assert.match(stdout, /Evidence E2 has not been examined/);
  await sample.addRun([draft("a")], "E2");
  assert.throws(() => sample.decide("F-001", "approved"), /could be E1\/F-001 or E2\/F-001/);
  sample.decide("E2/F-001", "approved");
  assert.deepEqual(sample.review().findings.map(({ state }) => state), ["draft", "approved"]);
});

Deno.test("deciding needs the case's key, a reason to reject, and an open case", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path);
  const stranger = await probative(["findings", "approve", sample.folder, "F-001", "--demo-key"]);
  assert.equal(stranger.code, 1);
  assert.match(stranger.stderr, /Name the case's key/);
  assert.throws(() => sample.decide("F-001", "rejected", " "), /needs its reason/);
  assert.throws(() => closeCase(openCase(sample.folder), ACTOR), /without a decision: 2/);
  closeCase(openCase(sample.folder), ACTOR, "The client withdrew.");
  assert.throws(() => sample.decide("F-001", "approved"), /was closed by Dana/);
  assert.deepEqual(sample.states(), { a: "draft", b: "draft" });
});

Deno.test("no tool that a driver or an MCP client is offered can decide", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path);
  const args = ["mcp", sample.evidence, "--key-file", sample.keyFile, "--out", temp.join("run")];
  await using server = await connect(args);
  assert(server.tools.length > 10);
  assert.deepEqual(server.tools.filter(({ name }) => /approve|reject|decide/.test(name)), []);
});

Deno.test("text from evidence or a reviewer cannot drive the terminal", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path, [draft("\x1b[2J\u202etxt.exe")]);
  sample.decide("F-001", "rejected", "\x1b]0;title\x07\nforged line \ud800");
  for (
    const [group, name, ...more] of [["findings", "list"], ["findings", "show", "F-001"], [
      "audit",
      "log",
    ]]
  ) {
    const { stdout } = await probative([group, name, sample.folder, ...more]);
    assert.match(stdout, /<U\+001B>\[2J<U\+202E>txt\.exe/);
    assert(!["\x1b", "\x07", "\u202e", "\nforged"].some((text) => stdout.includes(text)));
  }
});
