import assert from "node:assert/strict";
import { join } from "node:path";
import { DEMO_CASE, PROJECT } from "../../src/clerk/paths.ts";
import { editText, sampleRun } from "../custody/forge.ts";
import { readKey } from "../../src/custody/key_file.ts";
import { probative } from "../support/cli.ts";
import { tempFolder } from "../support/temp.ts";

Deno.test("`tool` lists the agent's tools and the clerk's", async () => {
  const { stdout } = await probative(["tool"]);
  for (const name of ["inspect_mft", "verify_leaf", "verify_db"]) {
    assert.match(stdout, RegExp(`^${name} `, "m"));
  }
});

Deno.test("`tool NAME` takes its flags from the tool's schema", async () => {
  const call = (...flags: string[]) => probative(["tool", "inspect_mft", DEMO_CASE, ...flags]);
  const { code, stdout } = await call("--entries", "0", "--entries=2,3");
  assert.equal(code, 0);
  const entries = JSON.parse(stdout).observations.map((row: { entry: number }) => row.entry);
  assert.deepEqual(entries, [0, 2, 3]);
  const wrong = await call("--entries", "first");
  assert.equal(wrong.code, 1);
  assert.match(wrong.stderr, /must be of type integer/);
});

Deno.test("a fingerprint set is accepted only as the engagement key signed it", async () => {
  using temp = tempFolder();
  const run = (...args: string[]) => probative(args, { cwd: temp.path });
  const key = ["--key-file", "case.key"];
  const investigate = () =>
    run("investigate", ...key, "--fingerprints", "set.json", "--out", "run");
  Deno.copyFileSync(join(PROJECT, "src/tools/journals/fingerprints.json"), temp.join("set.json"));
  await run("keygen", "case");
  assert.match((await investigate()).stderr, /has no signature/);

  assert.equal((await run("fingerprints", "sign", "set.json", ...key)).code, 0);
  assert.equal((await investigate()).code, 2);
  editText(temp.join("set.json"), (text) => `${text} `);
  const changed = await run("tool", "verify_db", "--path", "set.json", "--public-key", "case.pub");
  assert.equal(changed.code, 1);
  assert.match(JSON.parse(changed.stdout).reason, /was changed, or signed by another key/);

  await sampleRun(temp.join("sample"), readKey(temp.join("case.key")));
  const leaf = await run("tool", "verify_leaf", "--path", "sample/leaves/F-001.json", ...key);
  assert.deepEqual([leaf.code, JSON.parse(leaf.stdout).findings], [0, { confirmed: 1 }]);
});
