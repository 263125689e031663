// deno task package [--out DIR]: writes a tarball for `npm install -g`, by default into dist/.
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import project from "../deno.json" with { type: "json" };
import { copyProgram, PROJECT, run } from "./program.ts";

const MANIFEST = {
  name: "probative",
  version: project.version,
  description: "Investigates digital evidence, and signs findings that anyone can verify.",
  license: project.license,
  bin: { probative: "launcher.mjs" },
  engines: { node: ">=20" },
  dependencies: { deno: Deno.version.deno },
  // Fetches the libraries while there is a network. Failing that, the first run does.
  scripts: { postinstall: "node launcher.mjs --version || exit 0" },
};

const { values } = parseArgs({ args: Deno.args, options: { out: { type: "string" } } });
const out = resolve(Deno.env.get("INIT_CWD") ?? ".", values.out ?? join(PROJECT, "dist"));
const stage = Deno.makeTempDirSync({ prefix: "probative-package-" });
try {
  copyProgram(join(stage, "program"));
  Deno.copyFileSync(join(PROJECT, "LICENSE"), join(stage, "LICENSE"));
  Deno.copyFileSync(join(PROJECT, ".ci", "launcher.mjs"), join(stage, "launcher.mjs"));
  const manifest = { ...MANIFEST, build: crypto.randomUUID() };
  Deno.writeTextFileSync(join(stage, "package.json"), JSON.stringify(manifest, null, 2));
  Deno.mkdirSync(out, { recursive: true });
  run("npm", ["pack", "--silent", "--pack-destination", out], stage);
} finally {
  Deno.removeSync(stage, { recursive: true });
}
console.log(`Install it with: npm install -g ${join(out, `probative-${project.version}.tgz`)}`);
