import assert from "node:assert/strict";
import { BULK_WORK, ENCRYPTIONS, withFiles } from "../../cases/ntfs/tampering_cases.ts";
import { findingsOn, verdicts } from "./support.ts";

function encrypted(seed: number, way: string, note?: string, root = "Users/ana/Documents") {
  const { pc, folders, files } = withFiles(seed, root);
  const extension = `x${pc.random.hex(5)}`;
  for (const path of files) ENCRYPTIONS[way](pc.wait(0.3), path, extension);
  for (const folder of note ? folders : []) pc.create(`${folder}/${note}`, "Pay us");
  return { pc, files };
}

for (const [seed, way] of Object.keys(ENCRYPTIONS).entries()) {
  Deno.test(`ransomware is found when its way is to ${way}`, async () => {
    const { pc, files } = encrypted(seed, way, "HOW_TO_DECRYPT.txt");
    const findings = await findingsOn(pc);
    assert.deepEqual(verdicts(findings), ["ransomware: confirmed"]);
    assert.equal(findings[0].details.documents, files.length);
    assert.equal(findings[0].details.note.copies, 4);
    assert.equal(findings[0].members[0].path, `\\${files[0].replaceAll("/", "\\")}`);
  });
}

Deno.test("neither a plain note nor a program's folder hides ransomware", async () => {
  const { pc } = encrypted(6, "overwrite and rename", "README.txt", "ProgramData/Ledger");
  assert.deepEqual(verdicts(await findingsOn(pc, "$LogFile")), ["ransomware: provisional"]);
});

Deno.test("with no note, a mass rewrite under a strange extension is an anomaly", async () => {
  const { pc } = encrypted(7, "overwrite and rename");
  assert.deepEqual(verdicts(await findingsOn(pc)), ["mass-change: anomaly"]);
});

for (const [seed, [name, make]] of Object.entries(BULK_WORK).entries()) {
  Deno.test(`${name} is not ransomware`, async () => {
    const expected = ["a sync", "a rebuild with sidecars"].includes(name)
      ? []
      : ["mass-change: explained"];
    assert.deepEqual(verdicts(await findingsOn(make(seed))), expected);
  });
}
