#!/usr/bin/env node
// The `probative` that npm installs. Deno will not run TypeScript from below node_modules, so the
// program is copied to the user's cache, once for each build, and started there.
import { spawn, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { constants, homedir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);
const deno = require("deno/install_api.cjs").runInstall();
const { version, build } = require("./package.json");
const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
const cache = join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), ".cache"), "probative");
const program = join(cache, `${version}-${build}`);

/** Two first runs can race, so the copy appears whole or not at all. */
function unpack() {
  mkdirSync(cache, { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${program}.`);
  try {
    cpSync(fileURLToPath(new URL("program", import.meta.url)), draft, { recursive: true });
    const args = ["install", "--quiet", "--frozen", "--config", "deno.json"];
    const { status, stderr } = spawnSync(deno, args, { cwd: draft, encoding: "utf8" });
    if (status !== 0) throw new Error(`its libraries could not be fetched.\n${stderr}`);
    renameSync(draft, program);
  } catch (error) {
    if (!existsSync(program)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

try {
  if (!existsSync(program)) unpack();
} catch (error) {
  console.error(`Cannot set Probative up in ${cache}: ${error.message}`);
  process.exit(1);
}

const [config, main] = [join(program, "deno.json"), join(program, "src", "cli", "main.ts")];
const args = ["run", "--quiet", "-A", "--config", config, main, ...process.argv.slice(2)];
const child = spawn(deno, args, { stdio: "inherit" });
// An interrupted run still seals what it has, so it is told and then waited for.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
