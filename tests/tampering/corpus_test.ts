import assert from "node:assert/strict";
import { copyFileSync, readdirSync } from "node:fs";
import { basename } from "node:path";
import { corpus, testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { findingsIn, verdicts } from "./support.ts";

const WIPED = { path: "\\sdeletetest.txt", entry: 63, sequence: 2 };

testWith(["corpus"], "SDelete's real chain is found in every source that holds it", async () => {
  for (
    const [name, verdict] of [["timestomp", "confirmed"], ["timestomp-exports", "provisional"]]
  ) {
    const findings = await findingsIn(corpus("ntfs", name));
    assert.deepEqual(verdicts(findings), [`secure-deletion: ${verdict}`]);
    assert.deepEqual(findings[0].subject, WIPED);
  }
  for (const stream of ["$LogFile", "$Extend/$J"]) {
    using temp = tempFolder();
    copyFileSync(corpus("ntfs/timestomp/D", stream), temp.join(basename(stream)));
    assert.deepEqual((await findingsIn(temp.path)).map(({ subject }) => subject), [WIPED]);
  }
});

testWith(["corpus"], "a real clock step is found on both volumes of its disk", async () => {
  const findings = await findingsIn(corpus("ntfs/clock-step"));
  assert.deepEqual(verdicts(findings), ["clock-step: anomaly", "clock-step: anomaly"]);
  for (const { subject } of findings) assert.match(subject.to, /^2021-03-13T22:/);
});

testWith(["corpus"], "ordinary real volumes raise nothing", async () => {
  for (const name of readdirSync(corpus("ntfs"))) {
    if (/^(timestomp|clock-step)/.test(name)) continue;
    assert.deepEqual(verdicts(await findingsIn(corpus("ntfs", name))), [], name);
  }
});
