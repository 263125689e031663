import assert from "node:assert/strict";
import { join } from "node:path";
import { Machine } from "../../cases/ntfs/machine.ts";
import { writeImage } from "../../cases/ntfs/write.ts";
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

Deno.test("saved memory inside a volume is named in its coverage", async () => {
  using temp = tempFolder();
  const pc = new Machine({ seed: 1, start: "2024-01-01T00:00:00Z" });
  pc.create("hiberfil.sys", "HIBR");
  writeImage(pc, temp.join("pc.raw"));
  const { coverage } = await examine(temp.path);
  assert.match(coverage.find(({ kind }) => kind === "ntfs").note, /copy out \\hiberfil\.sys$/);
});
