import assert from "node:assert/strict";
import { join } from "node:path";
import { DEMO_CASE } from "../../src/clerk/paths.ts";
import { examine } from "../support/agent.ts";
import { tempFolder } from "../support/temp.ts";

Deno.test("two whole volumes that are named as segments of one do not make a complete run", async () => {
  using temp = tempFolder();
  for (const name of ["pc.01", "pc.02"]) {
    Deno.copyFileSync(join(DEMO_CASE, "workstation.raw"), temp.join(name));
  }
  const { complete, coverage } = await examine(temp.path);
  assert.equal(complete, false);
  assert.ok(coverage.some(({ note }) => /another volume follows/.test(note)));
});
