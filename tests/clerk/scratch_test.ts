import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { holdScratch } from "../../src/clerk/scratch.ts";
import { tempFolder } from "../support/temp.ts";

Deno.test("a run clears the scratch of a killed one, and nothing that is alive or not scratch", async () => {
  using temp = tempFolder();
  const made = (name: string) => (mkdirSync(temp.join(name)), temp.join(name));
  const module = import.meta.resolve("../../src/clerk/scratch.ts");
  const code = `(await import("${module}")).holdScratch(Deno.args[0], "/"); console.log();
    setInterval(() => {}, 1000);`;
  const args = ["eval", code, made("probative-killed")];
  const other = new Deno.Command(Deno.execPath(), { args, stdout: "piped" }).spawn();
  for await (const _ of other.stdout) break;
  made("probative-report");
  writeFileSync(`${made("elsewhere")}/probative-link.lock`, "");
  symlinkSync(temp.join("elsewhere"), temp.join("probative-link"));

  const release = holdScratch(made("probative-live"), "/");
  const survived = existsSync(temp.join("probative-killed"));
  other.kill("SIGKILL");
  await other.status;
  assert.ok(survived);
  cpSync(temp.join("probative-killed"), temp.join("probative-kept"), { recursive: true });
  holdScratch(made("probative-next"), temp.join("probative-killed", "scratch"))();
  assert.ok(existsSync(temp.join("probative-killed")), "it holds the evidence");
  holdScratch(made("probative-next"), "/")();
  const left = [
    "elsewhere",
    "probative-kept",
    "probative-link",
    "probative-live",
    "probative-report",
  ];
  assert.deepEqual(readdirSync(temp.path).sort(), left);
  release();
  assert.ok(!existsSync(temp.join("probative-live")));
});
