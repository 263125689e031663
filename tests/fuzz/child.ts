// The process that runs trials, one for each line that it is sent, in the folder that it is given.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import process from "node:process";
import { Random } from "../../cases/ntfs/random.ts";
import { reseal } from "../custody/forge.ts";
import type { Trial } from "./fuzz.ts";
import { mutator } from "./mutate.ts";
import { TARGETS } from "./targets.ts";
import { investigate, outcomeOf, verifies } from "./trial.ts";

const [root] = Deno.args;
const prepared = new Map();
const outcomes = new Set();
let laid = 0;

/** Each time in a folder of another name, as the product keeps files open by their paths. */
function lay(files): string {
  rmSync(root, { recursive: true, force: true });
  const folder = join(root, String(++laid));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Seed 0 mutates nothing, and shows that the samples are valid. */
async function faultsOf({ target, seed }: Trial): Promise<string[]> {
  const { samples, only = /./, isInput, needs, sealed } = TARGETS[target];
  if (!prepared.has(target)) prepared.set(target, { all: await samples(), mutators: new Map() });
  const { all, mutators } = prepared.get(target);
  if (seed === 0) {
    for (const files of all) {
      const folder = lay(files);
      if (sealed) assert.ok(await verifies(folder, sealed));
      else {
        const { faults, coverage } = await investigate(folder, seed, needs);
        assert.deepEqual([
          ...faults,
          ...coverage.filter(({ status }) => /partial|failed/.test(status)),
        ], []);
        assert.ok(
          coverage.some(({ kind, status }) => status === "read" || kind === "filesystem"),
          `${Object.keys(files)} is not recognised`,
        );
      }
    }
    return [];
  }
  const random = new Random(seed);
  const files = random.pick(all);
  const name = random.pick(Object.keys(files).filter((name) => only.test(name)));
  const valid = Buffer.from(files[name]);
  const mutant = mutators.getOrInsertComputed(files[name], () => mutator(valid))(random);
  const folder = lay({ ...files, [name]: mutant });
  if (!sealed) {
    // The loop costs tens of times what reading does, so most mutants that read alike are spared it.
    const screened = needs !== "tshark" && !isInput && seed % 8 !== 0;
    if (screened && outcomes.size === outcomes.add(target + await outcomeOf(folder)).size) {
      return [];
    }
    return (await investigate(folder, seed, needs)).faults;
  }
  if (await verifies(folder, sealed) && !mutant.equals(valid)) {
    return [`a changed ${name} verifies`];
  }
  if (sealed === "run" && !name.includes("seal.")) {
    // Behind a good seal it may verify or not, but the checks that lie there must not crash.
    reseal(join(folder, sealed));
    await verifies(folder, sealed);
  }
  return [];
}

new Worker(import.meta.resolve("./pulse.ts"), { type: "module" });
for await (const line of createInterface(process.stdin)) {
  const faults = await faultsOf(JSON.parse(line)).catch((error) => [error.stack]);
  const { user, system } = process.cpuUsage();
  console.log(JSON.stringify({ faults, cpu: (user + system) / 1e6 }));
}
Deno.exit();
