import { cpSync } from "node:fs";
import { join, resolve } from "node:path";

export const PROJECT: string = resolve(import.meta.dirname!, "..");

/** Probative runs from its source, which it hashes into every leaf, so nothing is bundled. */
const PROGRAM = ["LICENSE", "cases/demo", "deno.json", "deno.lock", "mod.ts", "src"];

/** Copies all that Probative needs to run. */
export function copyProgram(target: string): void {
  for (const name of PROGRAM) cpSync(join(PROJECT, name), join(target, name), { recursive: true });
}

/** Runs a program, and ends this one if that fails. */
export function run(program: string, args: string[], cwd: string): void {
  const options = { args, cwd, stdout: "inherit", stderr: "inherit" } as const;
  const { success, code } = new Deno.Command(program, options).outputSync();
  if (!success) throw new Error(`\`${program} ${args.join(" ")}\` ended with exit code ${code}`);
}
