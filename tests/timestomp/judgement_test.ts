// What real programs do that resembles a rewrite, and how a forger might hide behind it.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { daysAgo } from "../../cases/ntfs/everyday.ts";
import { wholeSecond } from "../../cases/ntfs/machine.ts";
import { timestompCase, variedMachine } from "../../cases/ntfs/timestomp_cases.ts";
import { writeStreams } from "../../cases/ntfs/write.ts";
import { formatTime } from "../../src/formats/time.ts";
import { Facts } from "../../src/rules/facts.ts";
import { seenBefore, seenBeingSet } from "../../src/rules/timestomp/host_checks.ts";
import { presence, timeChange } from "../../src/tools/host_observations.ts";
import { tempFolder } from "../support/temp.ts";
import { check, J, patch, stompsOn, toolsCalled } from "./support.ts";

const FILE = "Data/a.exe";
const all = (time) => ({ created: time, modified: time, accessed: time });
const past = (pc) => daysAgo(pc, 100, 2000);
const round = (pc) => wholeSecond(past(pc));
const many = (count, make) => Array.from({ length: count }, (_, i) => make(`Data/file${i}.dll`));

function machine(seed = 1) {
  const pc = variedMachine(seed);
  pc.makeFolder("Data");
  pc.wait(3600).create(FILE, 5000);
  return pc.wait(3600);
}

/** The verdicts of a machine's leads, each once, and the causes of what is explained. */
async function outcome(pc, options) {
  const { findings, leads } = await stompsOn(pc, options);
  const causes = findings.flatMap(({ cause }) => cause ?? []);
  return { leads, causes, verdicts: [...new Set(leads.map(({ verdict }) => verdict))] };
}

const EXPLAINED = {
  "copy": (pc) => {
    pc.create("Data/unzipped.txt", 900);
    pc.setTimes("Data/unzipped.txt", { modified: round(pc) });
  },
  "rounding": (pc) => pc.setTimes(FILE, { modified: wholeSecond(pc.times(FILE).modified) }),
  "access-time": (pc) => pc.setTimes(FILE, { accessed: past(pc) }),
  "set-to-present": (pc) => pc.setTimes(FILE, { created: pc.now }),
  "cloud-sync": (pc) => pc.cloudSync(FILE, past(pc)),
  "safe-save": (pc) => pc.safeSave(FILE, 700),
  "installer": (pc) => many(6, (path) => pc.copyIn(path, 10, all(round(pc)))),
  "other-driver": (pc) => pc.editOffline(FILE, { modified: pc.now, changed: pc.now }),
  "folder-copy": (pc) => {
    pc.makeFolder("Data/Copy");
    for (let i = 0; i < 4; i++) pc.wait(50).copyIn(`Data/Copy/${i}.txt`, 10, all(past(pc)));
    pc.setTimes("Data/Copy", all(past(pc)));
  },
  "clock-step": (pc) => {
    pc.setClock(past(pc));
    pc.write(FILE, 10);
  },
};

for (const [cause, act] of Object.entries(EXPLAINED)) {
  Deno.test(`${cause} is named as the cause where its mechanism is seen`, async () => {
    const pc = machine();
    act(pc);
    const { verdicts, causes } = await outcome(pc);
    assert.deepEqual(verdicts, []);
    assert.ok(causes.includes(cause), causes.join());
  });
}

Deno.test("a restore that sets each file's own times in a last pass stays at anomaly", async () => {
  const pc = machine();
  const files = many(15, (path) => pc.create(path, 100));
  pc.wait(600);
  for (const { path } of files) pc.setTimes(path, all(past(pc)));
  assert.deepEqual((await outcome(pc)).verdicts, ["anomaly"]);
});

Deno.test("modified alone, set later, is never confirmed", async () => {
  const pc = machine();
  pc.setTimes(FILE, { modified: round(pc) });
  assert.deepEqual((await outcome(pc)).verdicts, ["provisional"]);
});

Deno.test("modified put back after a write is a lead", async () => {
  const pc = machine();
  const { modified } = pc.times(FILE);
  pc.write(FILE, 6000);
  pc.setTimes(FILE, { modified });
  assert.equal((await outcome(pc)).leads.length, 1);
});

Deno.test("three calls that set one time each make one finding", async () => {
  const pc = machine();
  const time = round(pc);
  for (const field of ["modified", "accessed", "created"]) pc.setTimes(FILE, { [field]: time });
  const { leads: [lead, ...others] } = await outcome(pc);
  assert.deepEqual([lead.verdict, others], ["confirmed", []]);
  assert.deepEqual(lead.changes.map(({ field }) => field), ["created", "modified"]);
});

Deno.test("an installation, a cloud tag and a taken name hide nothing", async () => {
  const hidings = [
    (pc, time) => many(8, (path) => pc.copyIn(path, 10, all(time))),
    (pc) => pc.cloudSync(FILE, past(pc)),
    (pc) => pc.safeSave(FILE, 700),
  ];
  for (const hide of hidings) {
    const pc = machine();
    const time = round(pc);
    hide(pc, time);
    const subject = pc.wait(1).setTimes(FILE, all(time));
    const { leads } = await outcome(pc);
    assert.deepEqual(leads.map((lead) => lead.subject), [subject]);
    assert.notEqual(leads[0].verdict, "anomaly");
  }
});

Deno.test("a file that arrives stomped is not part of an installation elsewhere", async () => {
  const pc = machine();
  const packed = wholeSecond(daysAgo(pc, 5, 10));
  many(8, (path) => pc.copyIn(path, 10, all(packed)));
  const subject = pc.copyIn("Windows/System32/x.dll", 10, all(round(pc)));
  assert.deepEqual((await outcome(pc)).leads.map((lead) => lead.subject), [subject]);
});

Deno.test("on a volume with no journal a rewrite is provisional and a save is quiet", async () => {
  const pc = machine();
  pc.deleteJournal();
  pc.create("Data/b.docx", 100);
  pc.wait(300).safeSave("Data/b.docx", 200);
  const subject = pc.wait(300).setTimes(FILE, all(round(pc)));
  const { leads, verdicts } = await outcome(pc);
  assert.deepEqual([leads.map((lead) => lead.subject), verdicts], [[subject], ["provisional"]]);
});

Deno.test("an $MFT copied before the change is a contradiction that the log settles", async () => {
  const pc = machine();
  using earlier = tempFolder();
  writeStreams(pc, earlier.path);
  pc.setTimes(FILE, all(round(pc)));
  const alter = (folder) => copyFileSync(earlier.join("$MFT"), join(folder, "$MFT"));
  const run = await stompsOn(pc, { alter });
  assert.deepEqual(run.leads.map(({ verdict }) => verdict), ["provisional"]);
  assert.equal(check(run.leads[0], "record-predates").result, "holds");
  assert.equal(check(run.leads[0], "copied-earlier").result, "holds");
  assert.ok(toolsCalled(run).includes("inspect_logfile"));
});

Deno.test("journals copied before $MFT do not look like an edit", async () => {
  const pc = machine();
  using earlier = tempFolder();
  writeStreams(pc, earlier.path);
  pc.write(FILE, 10);
  const alter = (folder) =>
    [J, "$LogFile"].forEach((name) => copyFileSync(earlier.join(name), join(folder, name)));
  const { verdicts, causes } = await outcome(pc, { alter });
  assert.deepEqual([verdicts, causes], [[], ["live-collection"]]);
});

Deno.test("another volume's journals establish nothing about these files", async () => {
  for (const seed of [1, 2, 3, 4]) {
    using other = tempFolder();
    writeStreams(timestompCase("extraction", seed + 10).pc, other.path);
    for (const name of [J, "$LogFile"]) {
      const alter = (folder) => copyFileSync(other.join(name), join(folder, name));
      const without = name === J ? ["$LogFile"] : [];
      const { verdicts } = await outcome(timestompCase("copy", seed).pc, { alter, without });
      assert.deepEqual(verdicts.filter((verdict) => verdict !== "anomaly"), []);
    }
  }
});

Deno.test("a user's fingerprints add to the bundled ones", async () => {
  const pc = machine();
  pc.setTimes(FILE, { modified: round(pc) });
  const own = {
    id: "touch",
    mechanism: "touch -m",
    present: { "modified-set": 1, "bare-open": 1 },
  };
  const fingerprints = JSON.stringify({ format: "probative-fingerprints/1", fingerprints: [own] });
  const { leads: [lead] } = await outcome(pc, { fingerprints });
  assert.deepEqual([lead.verdict, lead.details.fingerprint.id], ["confirmed", "touch"]);
});

Deno.test("other artifacts corroborate only with this file's own earlier or new time", () => {
  const [from, to, other] = [1n, 2n, 3n].map((n) => formatTime(n * 10n ** 17n));
  const lead = { setting: { path: "\\Data\\a.docx", changes: [{ field: "created", from, to }] } };
  const settle = (spec, observation) =>
    spec.settle(lead, new Facts([{ observations: [observation], gaps: [] }])).result;
  const noted = (path, created) => presence.make("lnk", [], { path, times: { created } });
  const watched = (time) =>
    timeChange.make("evtx", [], { path: "C:\\DATA\\a.docx", field: "created", to: time });
  assert.equal(settle(seenBefore, noted("C:\\data\\A.docx", from)), "holds");
  assert.equal(settle(seenBefore, noted("C:\\data\\A.docx", other)), "untestable");
  assert.equal(settle(seenBefore, noted("C:\\else\\a.docx", from)), "untestable");
  assert.equal(settle(seenBeingSet, watched(to)), "holds");
  assert.equal(settle(seenBeingSet, watched(other)), "untestable");
});

Deno.test("damage to an innocent volume's journals never stops the rule or confirms", async () => {
  const { pc } = timestompCase("safe save", 2);
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 200, maxLength: 400 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(J, "$LogFile"), edits, async (name, changes) => {
      const mutate = (bytes) => {
        const used = bytes.findLastIndex((byte) => byte !== 0xff);
        for (const [at, value] of changes) bytes[used - at % Math.min(used, 40_000)] = value;
      };
      const run = await stompsOn(pc, { alter: (folder) => patch(folder, name, mutate) });
      assert.deepEqual(run.unfinished, []);
      assert.ok(run.leads.every(({ verdict }) => verdict !== "confirmed"));
    }),
    { seed: 1, numRuns: 30 },
  );
});
