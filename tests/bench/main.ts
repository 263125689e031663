// deno task bench [NAME…] [--runs N]
//
// A benchmark is a module in this folder, named NAME.ts, that exports
// `benchmark(measure: Measure): Promise<Row[]>`.
import { readdirSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { type Measure, measure, type Row } from "./measure.ts";

type Benchmark = (measure: Measure) => Promise<Row[]>;

async function findBenchmarks(): Promise<Map<string, Benchmark>> {
  const found = new Map<string, Benchmark>();
  for (const file of readdirSync(import.meta.dirname!).sort()) {
    if (!file.endsWith(".ts") || file === "main.ts") continue;
    const { benchmark } = await import(`./${file}`);
    if (benchmark) found.set(file.slice(0, -3), benchmark);
  }
  return found;
}

function line(name: string, { what, ours, against, value, target }: Row): string {
  const result = value === null ? "not measured" : value <= target ? "met" : "**missed**";
  const cells = [name, what, ours, against, value?.toFixed(2) ?? "", `≤ ${target}`, result];
  return `| ${cells.join(" | ")} |`;
}

const { values, positionals } = parseArgs({
  options: { runs: { type: "string", default: "5" } },
  allowPositionals: true,
});
const runs = Number(values.runs);
const benchmarks = await findBenchmarks();
if (!(Number.isInteger(runs) && runs > 0) || positionals.some((name) => !benchmarks.has(name))) {
  console.error(`Usage: deno task bench [${[...benchmarks.keys()].join("|")}]… [--runs N]`);
  Deno.exit(1);
}

const lines: string[] = [];
for (const name of positionals.length ? positionals : benchmarks.keys()) {
  try {
    const rows = await benchmarks.get(name)!((command) => measure(command, runs));
    lines.push(...rows.map((row) => line(name, row)));
  } catch (error) {
    console.error(error);
    lines.push(`| ${name} | | | | | | **failed** |`);
    Deno.exitCode = 1;
  }
}

console.log(
  `${cpus().length} × ${cpus()[0].model}, ${(totalmem() / 2 ** 30).toFixed(0)} GiB, ` +
    `${Deno.build.target}, Deno ${Deno.version.deno}. Median of ${runs}, with a warm cache.\n`,
);
console.log("| Benchmark | Measure | Probative | Against | Ratio | Target | Result |");
console.log("| --- | --- | --- | --- | --: | --: | --- |");
console.log(lines.join("\n"));
