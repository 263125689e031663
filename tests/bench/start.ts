// What a small run costs beyond starting Deno at all, and what verifying a large one costs.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { DEMO_CASE } from "../../src/clerk/paths.ts";
import { manyDrafts, sampleCase } from "../casework/support.ts";
import { corpus } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { investigation, type Measure, peer, probative, ratio, type Row } from "./measure.ts";

export async function benchmark(measure: Measure): Promise<Row[]> {
  using temp = tempFolder();
  const real = corpus("ntfs", "timestomp");
  const [evidence, name] = existsSync(real) ? [real, "ntfs/timestomp"] : [DEMO_CASE, "the demo"];
  Deno.writeTextFileSync(temp.join("empty.ts"), "");
  const bare = await measure(
    peer("deno run", Deno.execPath(), "run", "--no-config", temp.join("empty.ts")),
  );
  const small = await measure(investigation(evidence));

  const [deno, ...args] = investigation(evidence).argv(temp.path);
  await new Deno.Command(deno, { args }).output();
  const verify = await measure(
    peer("verify", ...probative("verify", temp.join("run"), "--demo-key")),
  );

  const { folder, keyFile } = await sampleCase(temp.path, manyDrafts(10_000));
  const run = join(folder, "runs", readdirSync(join(folder, "runs"))[0]);
  const many = await measure(peer("verify", ...probative("verify", run, "--key-file", keyFile)));
  const sums = await measure(
    peer("sha256sum", "find", run, "-type", "f", "-exec", "sha256sum", "{}", "+"),
  );
  return [
    ratio(`investigate ${name}`, small, bare, 25),
    ratio("verify that run", verify, bare, 25),
    ratio("verify 10,000 leaves", many, sums, 5),
  ];
}
