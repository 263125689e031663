import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { copyProgram, PROJECT } from "../../.ci/program.ts";
import { testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

function run(cwd: string, program: string, args: string[], env: Record<string, string> = {}) {
  const { code, stdout, stderr } = new Deno.Command(program, { args, cwd, env }).outputSync();
  const text = new TextDecoder();
  return { code, stdout: text.decode(stdout), stderr: text.decode(stderr) };
}

/** Runs a task in a copy of the project, and deletes the copy. */
function taskInClone(clone: string, ...args: string[]): void {
  copyProgram(clone);
  cpSync(join(PROJECT, ".ci"), join(clone, ".ci"), { recursive: true });
  const { code, stderr } = run(clone, Deno.execPath(), ["task", ...args]);
  assert.equal(code, 0, stderr);
  Deno.removeSync(clone, { recursive: true });
}

/** The installed command must do just what the project's own does, from an unrelated folder. */
function assertWorks(probative: string, cwd: string, env?: Record<string, string>): void {
  const evidence = "-é, $HOME";
  cpSync(join(PROJECT, "cases", "demo"), join(cwd, evidence), { recursive: true });
  Deno.writeTextFileSync(join(cwd, "package.json"), '{"dependencies":{"zod":"1"}}');
  const investigate = (out: string) => ["investigate", "--demo-key", "--json", "--out", out];
  const main = [
    "run",
    "-A",
    "--config",
    join(PROJECT, "deno.json"),
    join(PROJECT, "src/cli/main.ts"),
  ];
  const own = run(cwd, Deno.execPath(), [...main, ...investigate("own")]);
  const installed = run(cwd, probative, [...investigate("installed"), "--", evidence], env);
  assert.deepEqual([installed.code, installed.stdout], [own.code, own.stdout], installed.stderr);
  const seal = (out: string) => JSON.parse(Deno.readTextFileSync(join(cwd, out, "seal.json")));
  assert.equal(seal("installed").confinement, seal("own").confinement);
  assert.equal(run(cwd, probative, investigate("demo"), env).stdout, own.stdout);
  assert.equal(run(cwd, probative, ["verify", "installed", "--demo-key"], env).code, 0);
}

testWith(["sh"], "deno task install gives a command that outlives the clone", () => {
  using temp = tempFolder();
  const root = temp.join("it's, a $root");
  taskInClone(temp.join("clone"), "install", "--root", root);
  assertWorks(join(root, "bin", "probative"), temp.join("work"));
});

testWith(["npm"], "the tarball from deno task package gives one too", () => {
  using temp = tempFolder();
  taskInClone(temp.join("clone"), "package", "--out", temp.path);
  const [tarball] = [...Deno.readDirSync(temp.path)];
  // A cache of its own for the program's copy, and the usual one for the libraries.
  const { denoDir } = JSON.parse(run(PROJECT, Deno.execPath(), ["info", "--json"]).stdout);
  const env = { XDG_CACHE_HOME: temp.join("cache"), DENO_DIR: denoDir };
  const args = [
    "install",
    "-g",
    "--prefer-offline",
    "--prefix",
    temp.path,
    temp.join(tarball.name),
  ];
  const { code, stderr } = run(temp.path, "npm", args, env);
  assert.equal(code, 0, stderr);
  assertWorks(temp.join("bin", "probative"), temp.join("work"), env);
});
