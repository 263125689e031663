// Tools that others wrote read what a scenario writes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { allScenarios, stageIn } from "../../cases/scenarios/scenario.ts";
import { testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

const READINGS: [string, string, (file: string) => string[], RegExp][] = [
  [
    "evtx_dump",
    "Windows/System32/winevt/Logs/Security.evtx",
    (file) => [file],
    /NewProcessName">C:.*netsync\.exe/,
  ],
  ["mft_dump", "$MFT", (file) => ["-o", "csv", file], /Roaming.netsync\.exe/],
  [
    "regripper",
    "Users/ana/NTUSER.DAT",
    (file) => ["-r", file, "-p", "run"],
    /NetSync - "C:.*netsync\.exe"/,
  ],
];

for (const [peer, file, argsFor, expected] of READINGS) {
  testWith([peer], `${peer} reads a scenario's ${file}`, async () => {
    using temp = tempFolder();
    const { stage } = stageIn(temp.path, 1);
    await (await allScenarios()).find(({ name }) => name === "persistence by Run key").write(stage);
    const args = argsFor(join(stage.folder, "C", file));
    assert.match(execFileSync(peer, args, { encoding: "utf8", stdio: "pipe" }), expected);
  });
}
