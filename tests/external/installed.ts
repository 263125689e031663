import { findBinaries } from "../../src/tools/external/allowlist.ts";

/** `job.binaries` for this machine, for tests that run the agent without the clerk. */
export const binaries = Object.fromEntries(
  findBinaries(Deno.env.get("PATH") ?? "").map(({ name, path }) => [name, path]),
);
