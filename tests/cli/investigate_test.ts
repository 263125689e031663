import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DEMO_CASE, PROJECT } from "../../src/clerk/paths.ts";
import { walk } from "../../src/custody/files.ts";
import { createKey } from "../../src/custody/key_file.ts";
import { asText, probative } from "../support/cli.ts";
import { corpus, testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

const VOLUME = join(DEMO_CASE, "workstation.raw");

Deno.test("with no arguments the demo is investigated, and what is printed verifies it", async () => {
  using temp = tempFolder();
  const here = { cwd: temp.path };
  const { code, stdout } = await probative(["investigate"], here);
  assert.equal(code, 2);
  assert.match(stdout, /^F-001 {2}PROVISIONAL/);
  assert.match(stdout, /created +\d{4}-\S+Z → \d{4}-\S+Z/);
  assert.match(stdout, /Unconfirmed +signed with the public demo key/);

  const printed = (label: string) => RegExp(`${label} +probative (.*)`).exec(stdout)![1].split(" ");
  const [, run] = printed("Verify");
  assert.match(run, /^logs\/run-/);
  assert.equal((await probative(printed("Verify"), here)).code, 0);
  assert.equal((await probative(["verify", run], here)).code, 3);
  const trace = await probative(printed("Trace"), here);
  assert.match(
    trace.stdout,
    /raised the lead[^]*\$LogFile, [\d,]+ bytes at offset \d+\n +[0-9a-f]{8} /,
  );

  Deno.removeSync(temp.join(run, "leaves/F-002.json"));
  const rejected = await probative(printed("Verify"), here);
  assert.deepEqual([rejected.code, rejected.stdout], [
    1,
    "REJECTED  leaves/F-002.json is missing (FILE_MISSING)\n",
  ]);
});

Deno.test("awkward paths give the same bytes, and the evidence is left as it was", async () => {
  using temp = tempFolder();
  const odd = "-a b,$HOME 'é'";
  Deno.mkdirSync(temp.join(odd));
  const copy = temp.join(odd, "workstation.raw");
  Deno.copyFileSync(VOLUME, copy);
  Deno.utimeSync(copy, 1000, 2000);
  createKey(temp.join(`${odd} k`));
  const key = ["--key-file", `${odd} k.key`];
  const before = Deno.statSync(copy);

  // Through the task, which runs in the project's folder, and with no bubblewrap to be found.
  const task = ["task", "--quiet", "--config", join(PROJECT, "deno.json"), "investigate"];
  const args = [...task, ...key, "--out", `${odd} run`, "--", odd];
  const env = { INIT_CWD: temp.path, PATH: temp.path };
  const first = new Deno.Command(Deno.execPath(), { args, cwd: temp.path, env }).outputSync();
  assert.equal(first.code, 2, asText(first).stderr);
  const second = await probative(["investigate", VOLUME, ...key, "--out", "plain", "--json"], {
    cwd: temp.path,
  });

  const signed = (run: string) =>
    walk(temp.join(run)).filter(({ name }) => /^(findings|leaves)/.test(name))
      .map(({ name }) => Deno.readTextFileSync(temp.join(run, name)));
  assert.deepEqual(signed(`${odd} run`), signed("plain"));
  assert.deepEqual(JSON.parse(second.stdout), JSON.parse(signed("plain")[0]));
  assert.equal(JSON.parse(second.stdout).findings[0].verdict, "confirmed");
  assert.deepEqual(Deno.statSync(copy), before);
  assert.deepEqual(walk(temp.join(odd)).map(({ name }) => name), ["workstation.raw"]);
});

Deno.test("evidence of no known kind exits 3, under a key made on first use", async () => {
  using temp = tempFolder();
  Deno.writeTextFileSync(temp.join("notes.txt"), "nothing to see");
  const launch = { cwd: temp.path, env: { XDG_CONFIG_HOME: temp.join("config") } };
  const { code, stdout } = await probative(["investigate", "notes.txt", "--out", "run"], launch);
  assert.equal(code, 3);
  assert.match(stdout, /INCOMPLETE: nothing here was recognised/);
  assert.equal((await probative(["verify", "run"], launch)).code, 0);
  assert.equal((await probative(["verify", "run"], { cwd: temp.path })).code, 3);
  const own = ["--public-key", "config/probative/own.pub"];
  assert.equal((await probative(["verify", "run", ...own], { cwd: temp.path })).code, 0);
});

testWith(["corpus"], "a volume with only innocent changes exits 0", async () => {
  using temp = tempFolder();
  const args = [corpus("ntfs", "copies"), "--demo-key", "--out", temp.path];
  assert.equal((await probative(["investigate", ...args])).code, 0);
});

Deno.test("a run that a bound cuts short says so, and still verifies", async () => {
  using temp = tempFolder();
  const { stdout } = await probative(["investigate", "--out", temp.path, "--max-iterations", "1"]);
  assert.match(stdout, /bound of 1 iteration[^]*INCOMPLETE/);
  assert.equal((await probative(["verify", temp.path, "--demo-key"])).code, 0);
});

Deno.test("what cannot run exits 1 with the cause, and leaves nothing behind", async () => {
  using temp = tempFolder();
  Deno.mkdirSync(temp.join("evidence"));
  Deno.symlinkSync(temp.join("evidence"), temp.join("alias"));
  createKey(temp.join("evidence/inside"));
  const refusals: [string[], RegExp][] = [
    [["missing", "--demo-key"], /Cannot read the evidence missing: no such file/],
    [["evidence", "--demo-key", "--out", "alias/run"], /run folder .* lies inside the evidence/],
    [["evidence", "--key-file", "alias/inside.key"], /key .* lies inside the evidence/],
    [["evidence", "--demo-key", "--sigma", "missing"], /Cannot read missing: no such file/],
    [["evidence", "--max-iterations", "0"], /whole number above 0/],
  ];
  for (const [args, cause] of refusals) {
    const { code, stderr } = await probative(["investigate", "--out", "run", ...args], {
      cwd: temp.path,
    });
    assert.equal(code, 1);
    assert.match(stderr, cause);
    assert.doesNotMatch(stderr, /\n +at /);
    assert(!existsSync(temp.join("run")) && !existsSync(temp.join("evidence/run")));
  }
});
