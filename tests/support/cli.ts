import { join } from "node:path";
import { PROJECT } from "../../src/clerk/paths.ts";

export interface Launch {
  cwd?: string;
  env?: Record<string, string>;
}

/** The real command, not yet started. The user's own key is out of its reach unless `env` says. */
export function probativeCommand(args: string[], { cwd, env }: Launch = {}): Deno.Command {
  return new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", join(PROJECT, "src", "cli", "main.ts"), ...args],
    cwd,
    // No folder can be made below a file, so a test that forgets to name a key fails.
    env: { NO_COLOR: "1", INIT_CWD: "", XDG_CONFIG_HOME: join(PROJECT, "deno.json"), ...env },
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
  });
}

/** Runs the real command to its end. */
export async function probative(args: string[], launch?: Launch) {
  return asText(await probativeCommand(args, launch).output());
}

export function asText({ code, stdout, stderr }: Deno.CommandOutput) {
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}
