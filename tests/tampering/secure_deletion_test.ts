import assert from "node:assert/strict";
import { work } from "../../cases/ntfs/everyday.ts";
import { Machine } from "../../cases/ntfs/machine.ts";
import { variedMachine } from "../../cases/ntfs/timestomp_cases.ts";
import { findingsOn, verdicts } from "./support.ts";

function wiped(pc: Machine) {
  pc.create("Users/ana/plans/merger.docx", 9000);
  work(pc, "Users/ana/Documents", 8);
  return pc.wait(100).secureDelete("Users/ana/plans/merger.docx");
}

function renamedAndDeleted(names: string[]): Machine {
  const pc = variedMachine(4);
  let { path } = pc.create(`Logs/${names[0]}`, 900);
  for (const name of names.slice(1)) path = pc.rename(path, `Logs/${name}`).path;
  pc.delete(path);
  return pc;
}

Deno.test("a wiped file is named by its real path, from both journals or either", async () => {
  const cases = [["confirmed"], ["provisional", "$LogFile"], ["provisional", "$Extend"]];
  for (const [seed, [verdict, ...without]] of cases.entries()) {
    const pc = variedMachine(seed);
    const subject = wiped(pc);
    const findings = await findingsOn(pc, ...without);
    assert.deepEqual(verdicts(findings), [`secure-deletion: ${verdict}`]);
    assert.deepEqual(findings[0].subject, subject);
    assert.deepEqual(findings[0].details, { renames: 26, overwrite_recorded: true });
  }
});

Deno.test("a wipe is found on a volume that never had a USN journal", async () => {
  const pc = new Machine({
    seed: 1,
    start: "2024-03-01T09:00:00Z",
    firstUsn: null,
    shortNames: true,
  });
  const subject = wiped(pc);
  const findings = await findingsOn(pc);
  assert.deepEqual(verdicts(findings), ["secure-deletion: provisional"]);
  assert.deepEqual(findings[0].subject, subject);
});

Deno.test("files wiped one after another make one finding", async () => {
  const pc = variedMachine(3);
  const files = ["a.txt", "b.txt", "c.txt"].map((name) => pc.create(`Loot/${name}`, 900));
  for (const { path } of files) pc.wait(20).secureDelete(path);
  const [finding, ...others] = await findingsOn(pc);
  assert.deepEqual(others, []);
  assert.deepEqual(finding.members.map(({ path }) => path), files.map(({ path }) => path));
});

Deno.test("random names are an anomaly, and a rotated log is explained", async () => {
  const random = [
    "secret.xls",
    "k3]Fq0-zzP",
    "Uu8=wE1(aa",
    "p0Lm!n4Rt7",
    "Zx9_bb2Qe}",
    "7hG+c5Ys1o",
  ];
  const rotated = [0, 1, 2, 3, 4, 5, 6].map((number) => `app.log.${number}`);
  const verdictsFor = async (names) => verdicts(await findingsOn(renamedAndDeleted(names)));
  assert.deepEqual(await verdictsFor(random), ["secure-deletion: anomaly"]);
  assert.deepEqual(await verdictsFor(rotated), ["secure-deletion: explained"]);
  assert.deepEqual(await verdictsFor([..."1234567"]), ["secure-deletion: anomaly"]);
  assert.deepEqual(await verdictsFor([..."abcdef"].map((folder) => `${folder}/0000`)), []);
  assert.deepEqual(await verdictsFor(["draft.txt", "aaa.aaa", "final.txt"]), []);
});
