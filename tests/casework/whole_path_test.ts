import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { sha256 } from "../../src/crypto/digest.ts";
import { probative } from "../support/cli.ts";
import { corpus, testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

testWith(["corpus"], "a case goes from received evidence to a verified report", async () => {
  using temp = tempFolder();
  const env = { PROBATIVE_CASES: temp.join("cases"), XDG_CONFIG_HOME: temp.join("examiner") };
  async function run(exit, ...args) {
    const { code, stdout, stderr } = await probative(args, { env, cwd: temp.path });
    assert.equal(code, exit, stdout + stderr);
    return stdout;
  }
  const report = async (name, ...args) => {
    await run(0, "report", "IR-7", "--out", name, ...args);
    return Deno.readTextFileSync(temp.join(name));
  };

  await run(0, "case", "init", "IR-7", "--title", "Backdated files", "--by", "Dana Reyes");
  await run(0, "case", "register", "IR-7", corpus("ntfs", "timestomp"));
  await run(2, "investigate", "--case", "IR-7");
  const { findings } = JSON.parse(await run(0, "findings", "list", "IR-7", "--json"));
  assert(findings.every(({ state }) => state === "draft"));
  const [first, ...others] = findings.map(({ finding }) => finding);
  assert.deepEqual([first.kind, first.verdict], ["timestomp", "confirmed"]);
  assert(!(await report("draft.md")).includes(first.changes[0].to));

  await run(0, "findings", "approve", "IR-7", first.id, "--by", "Ann Lee", "--reason", "Both logs");
  await run(0, "findings", "reject", "IR-7", ...others.map(({ id }) => id), "--reason", "Not ours");
  await run(2, "investigate", "--case", "IR-7");
  assert.match(await run(0, "findings", "show", "IR-7", first.id), /State +approved\n +Run +R2/);
  const [head] = /[0-9a-f]{64}/.exec(await run(0, "case", "close", "IR-7"));
  assert.match(await run(0, "case", "list"), /^IR-7 +closed/);
  assert.match(await run(0, "audit", "summary", "IR-7"), /approved by Ann Lee +1/);
  assert.match(await run(0, "audit", "log", "cases/IR-7/runs/R2", "--event", "tool"), /scan_image/);

  // The other side has a copy of the folder and the public key, and nothing else.
  cpSync(temp.join("cases/IR-7"), temp.join("IR-7"), { recursive: true });
  Object.assign(env, { PROBATIVE_CASES: temp.join("none"), XDG_CONFIG_HOME: temp.join("judge") });
  const trust = ["--public-key", "examiner/probative/own.pub"];
  assert.match(await run(0, "case", "verify", "IR-7", ...trust, "--head", head), /^VERIFIED/);
  const text = await report("final.md", ...trust);
  const seal = sha256(Deno.readFileSync(temp.join("IR-7/runs/R2/seal.json")));
  const mft = sha256(Deno.readFileSync(corpus("ntfs", "timestomp", "D", "$MFT")));
  for (const part of ["Backdated files", "Ann Lee", first.changes[0].to, seal, mft, head]) {
    assert(text.includes(part), part);
  }
});
