// Tests that need the corpus or a program are skipped without it, and their names say why.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { findBubblewrap } from "../../src/clerk/bubblewrap.ts";

const CORPUS = Deno.env.get("PROBATIVE_CORPUS");

/** A path inside the unpacked corpus. */
export function corpus(...parts: string[]): string {
  return join(CORPUS ?? "", ...parts);
}

/** The absolute path of a program on PATH. */
export function which(program: string): string | undefined {
  return (Deno.env.get("PATH") ?? "").split(delimiter).map((folder) => join(folder, program))
    .find((path) => existsSync(path));
}

function isAtHand(need: string): boolean {
  if (need === "corpus") return Boolean(CORPUS);
  return Boolean(need === "bubblewrap" ? findBubblewrap() : which(need));
}

/** A test that needs programs, `"corpus"`, or a `"bubblewrap"` that works. */
export function testWith(
  needs: string[],
  name: string,
  fn: (t: Deno.TestContext) => void | Promise<void>,
): void {
  const missing = needs.filter((need) => !isAtHand(need));
  const ignore = missing.length > 0;
  Deno.test({ name: ignore ? `${name} (needs ${missing.join(", ")})` : name, ignore, fn });
}
