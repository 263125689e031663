// One seal over many runs. It covers each run's own seal, which covers the rest of that run.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { sha256 } from "../crypto/digest.ts";
import { FLEET_FORMATS, hostPath, HOSTS } from "./fleet_layout.ts";
import { sameJson } from "./json.ts";
import { SEAL, SIGNATURE } from "./layout.ts";
import { ensure, parseStored, Rejection } from "./rejection.ts";
import { Seal } from "./schemas.ts";
import { readFile, reading, readSealed } from "./sealed_files.ts";
import { standingOf, type Trust } from "./trust.ts";
import { checkSeal, type Verified, verifyRun } from "./verify.ts";

export const FleetSeal = z.strictObject({
  format: z.literal(FLEET_FORMATS.seal),
  ...Seal.pick({ version: true, sealed_at: true, key: true, public_key: true }).shape,
  /** Whether every host has a run, and each run is complete. */
  complete: z.boolean(),
  /** The hosts that have a run. */
  hosts: z.array(z.string()),
  /** The hosts that have none. */
  unexamined: z.array(z.string()),
  files: Seal.shape.files,
});
export type FleetSeal = z.infer<typeof FleetSeal>;

/** Checks the signature, and that the folder holds what was sealed, down to each run's seal. */
export function checkFleetSeal(folder: string): FleetSeal {
  const sealed = existsSync(join(folder, SEAL));
  ensure(sealed, "FILE_MISSING", `${SEAL} is missing. A fleet has none until it has finished`);
  const seal = checkSeal(folder, FleetSeal);

  const own = [SEAL, SIGNATURE, ...Object.keys(seal.files)];
  checkEntries(folder, "", new Set(own), new Set([HOSTS]));
  checkEntries(folder, `${HOSTS}/`, new Set(), new Set(seal.hosts));
  for (const name of Object.keys(seal.files)) readSealed(folder, name, seal.files[name]);
  return seal;
}

/** Verifies the runs of a fleet whose seal has been checked, one at a time. */
export function* verifyHosts(
  folder: string,
  seal: FleetSeal,
  trust: Trust,
): Generator<[name: string, run: Required<Verified>]> {
  const { key } = standingOf(seal.public_key, trust);
  const signer = { ...trust, publicKey: seal.public_key, key, named: true };
  let complete = seal.unexamined.length === 0;
  for (const name of seal.hosts) {
    const run = verifyHost(folder, name, signer);
    for (const [file, hash] of Object.entries(run.seals)) {
      ensure(seal.files[file] === hash, "FILE_CHANGED", `${file} differs from the seal`);
    }
    complete &&= run.seal.complete;
    yield [name, run];
  }
  ensure(seal.complete === complete, "BROKEN_LINK", "`complete` does not follow from the runs");
}

/** Verifies one host's run, and hashes the very seal that it was held against, by its paths. */
export function verifyHost(
  folder: string,
  name: string,
  trust: Trust,
): Required<Verified> & { seals: Record<string, string> } {
  try {
    const run = verifyRun(join(folder, hostPath(name)), trust);
    const bytes = readFile(folder, hostPath(name, SEAL));
    ensure(sameJson(parseStored(Seal, bytes, SEAL), run.seal), "FILE_CHANGED", `${SEAL} changed`);
    const signature = hostPath(name, SIGNATURE);
    const seals = {
      [hostPath(name, SEAL)]: sha256(bytes),
      [signature]: sha256(readFile(folder, signature)),
    };
    return { ...run, seals };
  } catch (error) {
    throw inHost(name, error);
  }
}

/** Makes a rejection say which host it is about. */
export function inHost(name: string, error: unknown): unknown {
  if (!(error instanceof Rejection)) return error;
  return new Rejection(error.code, `${hostPath(name)}: ${error.message}`);
}

/** One folder holds no more than these plain files and these folders. A link is neither. */
function checkEntries(root: string, at: string, files: Set<string>, folders: Set<string>): void {
  const entries = reading(join(root, at), (path) => [...Deno.readDirSync(path)]);
  for (const { name, isFile, isDirectory } of entries) {
    const sealed = isFile ? files.has(name) : isDirectory && folders.has(name);
    ensure(sealed, "FILE_ADDED", `${at}${name} is not in the seal`);
  }
}
