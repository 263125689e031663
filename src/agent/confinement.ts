import { dirname, join } from "node:path";
import type { Job } from "../tools/job.ts";

/**
 * Refuses to go on with more than the clerk is meant to grant. Deno cannot list its grants, so this
 * asks about each kind of access as a whole, and about the paths where one would do most harm.
 */
export function assertConfined(job: Job): void {
  const state = (wanted: Deno.PermissionDescriptor): Deno.PermissionState =>
    Deno.permissions.querySync(wanted).state;
  // Only an outright denial rules out a grant for a single host, variable or library.
  const notDenied = (["net", "env", "ffi", "import"] as const)
    .filter((name) => state({ name }) !== "denied");
  const forbidden: [string, Deno.PermissionDescriptor][] = [
    ["read of every file", { name: "read" }],
    ["read around its scratch folder", { name: "read", path: join(dirname(job.scratch), "probe") }],
    ["write of every file", { name: "write" }],
    ["write to the evidence", { name: "write", path: job.evidence }],
    ["write to its own code", { name: "write", path: import.meta.dirname }],
    ["run of every program", { name: "run" }],
    ["system information", { name: "sys" }],
  ];
  const granted = forbidden.filter(([, wanted]) => state(wanted) === "granted");
  const excess = [...notDenied, ...granted.map(([what]) => what)];
  if (excess.length > 0) {
    throw new Error(
      `The agent will not run with these permissions: ${excess.join(", ")}. ` +
        "Start it through the probative command.",
    );
  }
}
