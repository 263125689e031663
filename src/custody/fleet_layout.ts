// The names and versions of what a fleet's folder holds. docs/fleets.md describes each.
import { existsSync } from "node:fs";
import { join } from "node:path";

export const HOSTS = "hosts";
export const SUMMARY = "fleet.json";
export const LOCK = "fleet.lock";
export const WORK = "work";
/** In each host's run. */
export const CENSUS = "host.json";

export const FLEET_FORMATS = {
  seal: "probative-fleet-seal/1",
  summary: "probative-fleet/1",
  census: "probative-host/1",
  job: "probative-job/1",
} as const;

/** A host's run, or a file in it. */
export const hostPath = (name: string, ...file: string[]): string =>
  [HOSTS, name, ...file].join("/");

/** Whether a folder is a fleet's, or what is left of one. */
export function isFleet(folder: string): boolean {
  return [LOCK, SUMMARY].some((name) => existsSync(join(folder, name)));
}
