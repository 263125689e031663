// deno task install [--root DIR]: puts `probative` in DIR/bin, and a copy of the program beside it.
import { existsSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { copyProgram, run } from "./program.ts";

const { values } = parseArgs({ args: Deno.args, options: { root: { type: "string" } } });
const chosen = values.root ?? Deno.env.get("DENO_INSTALL_ROOT") ?? join(homedir(), ".deno");
const root = resolve(Deno.env.get("INIT_CWD") ?? ".", chosen);
const [bin, program] = [join(root, "bin"), join(root, "lib", "probative")];

if (existsSync(join(program, ".git"))) {
  throw new Error(`${program} is a clone, and is not replaced. Give --root another folder.`);
}
// An install that fails leaves the earlier one working.
const draft = `${program}.new`;
rmSync(draft, { recursive: true, force: true });
copyProgram(draft);
run(Deno.execPath(), ["install", "--quiet", "--frozen", "--config", "deno.json"], draft);
rmSync(program, { recursive: true, force: true });
Deno.renameSync(draft, program);

const [config, main] = [join(program, "deno.json"), join(program, "src", "cli", "main.ts")];
const command = [Deno.execPath(), "run", "--quiet", "-A", "--config", config, main];
Deno.mkdirSync(bin, { recursive: true });
if (Deno.build.os === "windows") {
  const words = command.map((word) => `"${word.replaceAll("%", "%%")}"`).join(" ");
  Deno.writeTextFileSync(join(bin, "probative.cmd"), `@${words} %*\r\n`);
} else {
  const words = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  // Writing through a link, such as npm leaves, would overwrite what it leads to.
  rmSync(join(bin, "probative"), { force: true });
  Deno.writeTextFileSync(join(bin, "probative"), `#!/bin/sh\nexec ${words} "$@"\n`, {
    mode: 0o755,
  });
}

console.log(`Installed ${join(bin, "probative")}`);
if (!Deno.env.get("PATH")?.split(delimiter).includes(bin)) console.log(`Add ${bin} to your PATH.`);
