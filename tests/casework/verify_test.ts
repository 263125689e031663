import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { openCase } from "../../src/casework/case.ts";
import { register } from "../../src/casework/register.ts";
import { verifyCase } from "../../src/casework/verify.ts";
import { draft, editText, sampleRun } from "../custody/forge.ts";
import { probative } from "../support/cli.ts";
import { testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { ACTOR, sampleCase } from "./support.ts";

const faultsOf = async ({ folder }, options) =>
  (await verifyCase(folder, options)).faults.map(({ message }) => message);

Deno.test("a case verifies with the public key alone, and under no other", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path);
  sample.decide("F-001", "approved");
  Deno.removeSync(sample.keyFile);
  assert.equal((await sample.verify()).code, 0);
  assert.equal((await probative(["case", "verify", sample.folder])).code, 3);
  await assert.rejects(verifyCase(sample.folder, { demoKey: true }), { code: "WRONG_KEY" });
});

Deno.test("case verify exits 1 and names changed evidence, or a changed decision", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path);
  sample.decide("F-002", "rejected", "a backup");
  sample.decide("F-001", "approved");
  Deno.writeTextFileSync(sample.evidence, "evidencf");
  const evidence = await sample.verify();
  assert.equal(evidence.code, 1);
  assert.match(evidence.stdout, /E1: disk\.bin does not have the SHA-256 that was registered/);
  editText(sample.log, (text) => text.replace("a backup", "a backuq"));
  const decision = await sample.verify("--no-evidence");
  assert.equal(decision.code, 1);
  assert.match(decision.stdout, /entry 5 of case\.jsonl \(the decision on F-002\)/);
});

Deno.test("any changed byte of the log or its head is rejected, and its entry named", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path);
  sample.decide("F-001", "approved");
  for (const path of [sample.log, sample.head]) {
    const whole = Deno.readFileSync(path);
    const place = fc.nat(whole.length - 1);
    const examples = [[whole.length - 1, 42], [0, 1]];
    const property = fc.property(place, fc.integer({ min: 1, max: 255 }), (at, flip) => {
      Deno.writeFileSync(path, whole.with(at, whole[at] ^ flip));
      const entry = whole.subarray(0, at).filter((byte) => byte === 0x0a).length + 1;
      const message = path === sample.log ? new RegExp(`entry ${entry}\\b`) : /case\.head/;
      assert.throws(() => openCase(sample.folder), { name: "Rejection", message });
    });
    fc.assert(property, { seed: 7, numRuns: 200, examples });
    Deno.writeFileSync(path, whole);
  }
});

Deno.test("a cut log shows by its head, by a run that it lacks, or by a head kept apart", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path);
  const [log, head] = [sample.log, sample.head].map((path) => Deno.readFileSync(path));
  const kept = sample.decide("F-001", "rejected").hashes.at(-1);
  await sample.addRun([draft("a")]);
  assert.deepEqual(await faultsOf(sample, { head: kept }), []);

  Deno.writeFileSync(sample.log, log);
  assert.throws(() => openCase(sample.folder), /is cut: entry 5 of 7/);
  Deno.removeSync(sample.head);
  assert.throws(() => openCase(sample.folder), /case\.head is missing/);
  Deno.writeFileSync(sample.head, head);
  assert.match((await faultsOf(sample)).join(), /runs\/R2 is not in case\.jsonl/);
  Deno.removeSync(join(sample.folder, "runs/R2"), { recursive: true });
  assert.match((await faultsOf(sample, { head: kept })).join(), /it was cut/);
});

Deno.test("a run that is edited, or swapped for another of the same key, is named", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path);
  const run = join(sample.folder, "runs/R1");
  editText(join(run, "leaves/F-001.json"), (text) => text.replace("beef", "beee"));
  assert.deepEqual(await faultsOf(sample), ["runs/R1: leaves/F-001.json differs from the seal"]);
  Deno.removeSync(run, { recursive: true });
  await sampleRun(run);
  assert.deepEqual(await faultsOf(sample), ["runs/R1: it is not the run in the log"]);
});

Deno.test("a case of a later format says so", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path);
  editText(sample.log, (text) => text.replace("probative-case/1", "probative-case/2"));
  assert.throws(() => openCase(sample.folder), /probative-case\/2: update Probative/);
});

testWith(["sha256sum"], "registering hashes every segment, and leaves times alone", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path);
  const names = ["pc.E01", "pc.E02", "pc.E03"];
  for (const name of [...names, "pc.txt"]) {
    Deno.writeTextFileSync(temp.join(name), name);
    Deno.utimeSync(temp.join(name), 1000, 2000);
  }
  const times = () =>
    names.map((name) => Deno.statSync(temp.join(name))).map((s) => [s.atime, s.mtime, s.ctime]);
  const before = times();
  const { files } = await register(openCase(sample.folder), ACTOR, temp.join("pc.E01"));
  if (Deno.build.os === "linux") assert.deepEqual(times(), before);
  const { stdout } = new Deno.Command("sha256sum", { args: names, cwd: temp.path }).outputSync();
  const ours = files.map(({ sha256, name }) => `${sha256}  ${name}\n`).join("");
  assert.equal(ours, new TextDecoder().decode(stdout));
});

Deno.test("evidence may move, and cannot be registered anew over a change", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path);
  const add = (name) => register(openCase(sample.folder), ACTOR, temp.join(name));
  Deno.mkdirSync(temp.join("a"));
  await assert.rejects(add("a"), /holds no file/);
  await assert.rejects(add("."), /The case .* lies inside the evidence/);
  for (const name of ["kept", "lost"]) Deno.writeTextFileSync(temp.join("a", name), name);
  Deno.symlinkSync("/nowhere", temp.join("a/link"));
  await add("a");
  cpSync(temp.join("a"), temp.join("b"), { recursive: true });
  Deno.renameSync(temp.join("a/lost"), temp.join("a/new"));
  assert.deepEqual(await faultsOf(sample), ["E2: lost is missing", "E2: new was added"]);
  await assert.rejects(add("a"), /is registered as E2, and lost is missing/);
  assert.deepEqual(await faultsOf(sample, { at: { E2: temp.join("b") } }), []);
  assert.equal((await add("b")).evidence, "E2");
  assert.deepEqual(await faultsOf(sample), []);
});

Deno.test("investigate --case refuses changed evidence, and logs that", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path);
  Deno.writeTextFileSync(sample.evidence, "evidencf");
  const { code, stderr } = await sample.signing("investigate", "--case", sample.folder);
  assert.equal(code, 1);
  assert.match(stderr, /E1 has changed, so it was not examined: disk\.bin/);
  const { stdout } = await probative(["case", "status", sample.folder]);
  assert.match(stdout, /CHANGED +E1 +disk\.bin/);
});
