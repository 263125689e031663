import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeDemo } from "../../cases/demo.ts";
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
