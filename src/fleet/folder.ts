// A fleet's folder, from the time that it is claimed until it is sealed. Whenever the process is
// killed, what is left can be claimed again.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../crypto/digest.ts";
import { attempt } from "../custody/files.ts";
import { checkFleetSeal, type FleetSeal } from "../custody/fleet.ts";
import { writeSeal } from "../custody/seal.ts";
import { HOSTS, LOCK, SUMMARY, WORK } from "../custody/fleet_layout.ts";
import { sameJson } from "../custody/json.ts";
import type { Key } from "../custody/key.ts";
import { REPORT, SEAL, SIGNATURE } from "../custody/layout.ts";
import { Rejection } from "../custody/rejection.ts";
import { now } from "../formats/time.ts";

const DERIVED = [SEAL, SIGNATURE, SUMMARY, REPORT];
const FENCE = "Runs were drafted in a folder of this name. As a file, it keeps late workers out.\n";

/** Takes a new folder, or a fleet's, for this process alone. */
export function claimFolder(out: string): Disposable {
  const names = attempt(`make the folder ${out}`, () => {
    Deno.mkdirSync(out, { recursive: true, mode: 0o700 });
    return readdirSync(out);
  });
  const own = names.includes(LOCK) ? [...DERIVED, LOCK, HOSTS, WORK] : [];
  const foreign = names.find((name) => !own.includes(name));
  if (foreign) {
    throw new Error(
      `${out} holds ${foreign}, which is no part of a fleet. Give --out a new folder.`,
    );
  }
  const lock = attempt(
    `write in ${out}`,
    () => Deno.openSync(join(out, LOCK), { write: true, create: true }),
  );
  if (!lock.tryLockSync(true)) {
    lock.close();
    throw new Error(`Another "probative fleet" is at work in ${out}.`);
  }
  Deno.mkdirSync(join(out, HOSTS), { recursive: true });
  return lock;
}

/** The names of the hosts that have a run. */
export function landed(out: string): Set<string> {
  return new Set(readdirSync(join(out, HOSTS)));
}

/** Lets runs be drafted. Drafts that are there already stay: a worker may be at them. */
export function openForWork(out: string): void {
  for (const name of DERIVED) rmSync(join(out, name), { force: true });
  if (isFenced(out)) Deno.removeSync(join(out, WORK));
  Deno.mkdirSync(join(out, WORK), { recursive: true });
}

/** Clears the drafts away. After this no run can land, however late a worker wakes. */
export function closeForWork(out: string): void {
  while (!isFenced(out)) {
    rmSync(join(out, WORK), { recursive: true, force: true, maxRetries: 5 });
    try {
      Deno.writeTextFileSync(join(out, WORK), FENCE, { createNew: true });
    } catch (error) {
      if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
    }
  }
}

/** Writes `reports` and seals them with `seal.files`. A seal that says the same is left as it is. */
export function sealFolder(
  out: string,
  seal: Omit<FleetSeal, "sealed_at">,
  reports: Record<string, string>,
  key: Key,
): FleetSeal {
  const written = Object.entries({ ...reports, [WORK]: FENCE });
  const own = [...written, [LOCK, ""]].map(([name, text]) => [name, sha256(text)]);
  const { files: runs, ...rest } = seal;
  const files = Object.fromEntries([...own, ...Object.entries(runs)].sort());
  const earlier = intactSeal(out);
  if (earlier && sameJson(earlier, { ...rest, sealed_at: earlier.sealed_at, files })) {
    return earlier;
  }
  const sealed = { ...rest, sealed_at: now(), files };
  attempt(`seal ${out}`, () => {
    for (const [name, text] of written) Deno.writeTextFileSync(join(out, name), text);
    writeSeal(out, sealed, key);
  });
  return sealed;
}

function isFenced(out: string): boolean {
  return existsSync(join(out, WORK)) && Deno.statSync(join(out, WORK)).isFile;
}

function intactSeal(out: string): FleetSeal | undefined {
  try {
    return checkFleetSeal(out);
  } catch (error) {
    if (error instanceof Rejection) return undefined;
    throw error;
  }
}
