import assert from "node:assert/strict";
import { DAY, work } from "../../cases/ntfs/everyday.ts";
import { Machine } from "../../cases/ntfs/machine.ts";
import { variedMachine } from "../../cases/ntfs/timestomp_cases.ts";
import { findingsOn, verdicts } from "./support.ts";

const HIVE = "Users/ana/AppData/Local/Microsoft/Windows/UsrClass.dat";

Deno.test("a deleted journal's last records are recovered from the log", async () => {
  for (const [seed, recreated] of [[1, true], [2, false], [3, true]] as const) {
    const pc = variedMachine(seed);
    work(pc, "Users/ana/Documents", 10);
    const { path } = pc.delete(pc.create("Windows/Temp/dump.bin", 5000).path);
    pc.wait(5).deleteJournal();
    if (recreated) pc.createJournal();
    work(pc, "Users/ana/Pictures", 5);
    const findings = await findingsOn(pc);
    assert.deepEqual(verdicts(findings), ["journal-deletion: provisional"]);
    const last = findings[0].members.at(-1);
    assert.deepEqual([last.path, last.reasons], [path, ["FILE_DELETE", "CLOSE"]]);
    const born = findings[0].checks.find(({ id }) => id === "born-again");
    assert.equal(born.result, recreated ? "holds" : "untestable");
  }
});

Deno.test("USNs that start again show a reset whose deletion was not logged", async () => {
  const pc = variedMachine(5);
  work(pc, "Users/ana/Documents", 10);
  pc.longAgo(() => pc.deleteJournal());
  pc.createJournal();
  work(pc, "Users/ana/Pictures", 5);
  const findings = await findingsOn(pc);
  assert.deepEqual(verdicts(findings), ["journal-deletion: provisional"]);
  assert.match(findings[0].title, /was reset/);
});

Deno.test("with no log, a journal younger than a profile is an anomaly", async () => {
  const pc = variedMachine(6);
  pc.create(HIVE, 8192);
  pc.wait(30 * DAY).deleteJournal();
  pc.createJournal();
  work(pc, "Users/ana/Pictures", 5);
  assert.deepEqual(verdicts(await findingsOn(pc, "$LogFile")), ["journal-deletion: anomaly"]);
});

Deno.test("a journal that is first switched on late, or a file of its name, is no lead", async () => {
  const pc = new Machine({ seed: 7, start: "2024-03-01T09:00:00Z", firstUsn: null });
  pc.create(`Backup/${HIVE}`, 8192);
  pc.wait(30 * DAY).createJournal();
  pc.delete(pc.create("Collected/$Extend/$UsnJrnl", 100).path);
  assert.deepEqual(await findingsOn(pc), []);
});
