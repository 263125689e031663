// The agent has a Deno cache of its own. It must be writable for V8's code cache to work, and
// nothing that a sandboxed process could have written may ever be run by the clerk.
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { sha256 } from "../crypto/digest.ts";
import { PROJECT } from "./paths.ts";

export interface AgentCache {
  /** The agent's DENO_DIR. */
  folder: string;
  /** The clerk's npm packages, which the agent's cache links to and must not change. */
  packages: string;
  /** The agent's NPM_CONFIG_REGISTRY, by which it finds them. */
  registry: string;
}

/** `fallback` is used, for this run only, where Deno's own cache cannot be written. */
export function agentCache(fallback: string): AgentCache {
  // DENO_DIR/npm/REGISTRY/zod/VERSION/index.js
  const packages = resolve(fileURLToPath(import.meta.resolve("zod")), "..", "..", "..");
  const lock = Deno.readTextFileSync(join(PROJECT, "deno.lock"));
  const name = sha256(`${Deno.version.deno} ${packages} ${lock}`).slice(0, 16);
  const kept = resolve(packages, "..", "..", "probative", `${name}-${Deno.uid() ?? "user"}`);
  const folder = makeFolder(kept) ? kept : fallback;
  const link = join(folder, "npm");
  if (!existsSync(link)) {
    if (folder === kept) fetchPackages();
    Deno.mkdirSync(folder, { recursive: true });
    try {
      Deno.symlinkSync(dirname(packages), link, { type: "junction" });
    } catch (error) {
      if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
    }
  }
  // Deno files packages under their registry's name. The address is never contacted.
  return {
    folder: Deno.realPathSync(folder),
    packages,
    registry: `https://${basename(packages)}/`,
  };
}

function makeFolder(path: string): boolean {
  try {
    Deno.mkdirSync(path, { recursive: true, mode: 0o700 });
    return true;
  } catch {
    return false;
  }
}

/** The agent has no network, and a program that imports mod.ts has fetched only what it uses. */
function fetchPackages(): void {
  const args = ["install", "--quiet", "--frozen", "--config", join(PROJECT, "deno.json")];
  const { success, stderr } = new Deno.Command(Deno.execPath(), { args }).outputSync();
  if (success) return;
  const [cause] = new TextDecoder().decode(stderr).trim().split("\n");
  throw new Error(`Cannot fetch the packages that the agent needs: ${cause}`);
}
