import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeDemo } from "../../cases/demo.ts";
import { examine } from "../support/agent.ts";
import { tempFolder } from "../support/temp.ts";

const DEMO = join(import.meta.dirname!, "../../cases/demo");

Deno.test("cases/demo.ts makes the committed demo byte for byte", () => {
  using temp = tempFolder();
  writeDemo(temp.path);
  assert.deepEqual(readdirSync(temp.path), readdirSync(DEMO));
  for (const name of readdirSync(DEMO)) {
    const committed = readFileSync(join(DEMO, name));
    assert.ok(committed.equals(readFileSync(temp.join(name))), name);
    assert.ok(committed.length < 500_000, name);
  }
});

Deno.test("the demo shows two stomps, an anomaly that a second source does not raise, and a copy", async () => {
  using temp = tempFolder();
  const { stomped, anomaly, copy } = writeDemo(temp.path);
  const { findings, complete } = await examine(temp.path);
  assert.ok(complete);
  assert.deepEqual(
    new Set(findings.map(({ verdict, subject }) => [verdict, subject.path])),
    new Set([
      ...stomped.map(({ path }) => ["confirmed", path]),
      ["anomaly", anomaly.path],
      ["explained", copy.path],
    ]),
  );
  assert.ok(
    findings[2].checks.some(({ role, result }) => role === "corroborate" && result === "holds"),
  );
});
