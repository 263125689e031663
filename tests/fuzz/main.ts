// deno task fuzz [--minutes N] [--seed N] [TARGET…]
import { cpSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { tempFolder } from "../support/temp.ts";
import { fuzz } from "./fuzz.ts";
import { available } from "./targets.ts";

const { values, positionals } = parseArgs({
  options: {
    minutes: { type: "string", default: "20" },
    seed: { type: "string", default: String(Math.ceil(Math.random() * 1e9)) },
  },
  allowPositionals: true,
});
const [minutes, first] = [Number(values.minutes), Number(values.seed)];
const names = positionals.length > 0 ? positionals : available();
if (!(minutes >= 0) || !Number.isInteger(first) || names.some((it) => !available().includes(it))) {
  console.error(`Give numbers for --minutes and --seed, and any of: ${available().join(" ")}`);
  Deno.exit(2);
}

const tally = Object.fromEntries(names.map((name) => [name, { trials: 0, failed: 0, seconds: 0 }]));

/** The next trial goes to the target that has had the least time. Each has at least one. */
function* trials() {
  const deadline = Date.now() + minutes * 60_000;
  while (Date.now() < deadline || names.some((name) => tally[name].trials === 0)) {
    const target = names.reduce((a, b) => tally[b].seconds < tally[a].seconds ? b : a);
    const started = performance.now();
    yield { target, seed: first + tally[target].trials++ };
    tally[target].seconds += (performance.now() - started) / 1000;
  }
}

using temp = tempFolder();
const seen = new Set();
console.log(`Fuzzing from seed ${first}.`);
for await (const { target, seed, faults } of fuzz(trials(), temp.path)) {
  if (faults.length === 0) continue;
  tally[target].failed++;
  Deno.exitCode = 1;
  const kind = target + faults[0].split("\n")[0].replace(/\d+/g, "");
  if (seen.has(kind)) continue;
  seen.add(kind);
  // Programs stamp their images with the time, so there the input is surer than the seed.
  const kept = join(tmpdir(), `probative-fuzz-${target}-${seed}`);
  cpSync(temp.join("input"), kept, { recursive: true });
  console.log(`\ndeno task fuzz --minutes 0 --seed ${seed} ${target}  # input: ${kept}`);
  for (const fault of faults.slice(0, 3)) console.log(fault.slice(0, 700));
}
for (const row of Object.values(tally)) row.seconds = Math.round(row.seconds);
console.table(tally);
