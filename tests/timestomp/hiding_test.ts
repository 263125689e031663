// Bursts, folders and busy moments are no place to hide a rewrite, and make no noise of their own.
import assert from "node:assert/strict";
import { daysAgo } from "../../cases/ntfs/everyday.ts";
import { wholeSecond } from "../../cases/ntfs/machine.ts";
import { variedMachine } from "../../cases/ntfs/timestomp_cases.ts";
import { stompsOn } from "./support.ts";

const all = (time) => ({ created: time, modified: time, accessed: time });
const past = (pc) => daysAgo(pc, 100, 2000);
const round = (pc) => wholeSecond(past(pc));
const many = (count, make) => Array.from({ length: count }, (_, i) => make(`Data/file${i}.dll`));
const YEAR = 365n * 864_000_000_000n;
const NO_LOG = ["$LogFile"];

function machine() {
  const pc = variedMachine(1);
  pc.makeFolder("Data");
  pc.makeFolder("Other");
  return pc.wait(3600);
}

function listed(leads) {
  return leads.flatMap(({ subject, members }) => members ?? [subject]).map(({ path }) => path)
    .sort();
}

/** Each gives the files that must be listed, and then the verdicts with and without the log. */
const HIDINGS = {
  "a burst given one time with a fraction": [
    (pc) => {
      const [files, time] = [many(12, (path) => pc.create(path, 100)), past(pc)];
      pc.wait(600);
      return files.map(({ path }) => pc.setTimes(path, all(time)));
    },
    "provisional",
    "provisional",
  ],
  "a burst, each moved back a year": [
    (pc) => {
      const files = many(12, (path) => pc.create(path, 100));
      pc.wait(600);
      return files.map(({ path }) => pc.setTimes(path, { created: pc.times(path).created - YEAR }));
    },
    "provisional",
    "provisional",
  ],
  "a burst of files that were copied in": [
    (pc) => {
      const files = many(6, (path) => pc.copyIn(path, 100, { modified: past(pc) }));
      const time = round(pc.wait(600));
      return files.map(({ path }) => pc.setTimes(path, all(time)));
    },
    "confirmed",
    "anomaly",
  ],
  "a burst seconds after the drop": [
    (pc) => {
      const [files, time] = [many(6, (path) => pc.create(path, 100)), round(pc)];
      pc.wait(3);
      return files.map(({ path }) => pc.setTimes(path, all(time)));
    },
    "provisional",
    "provisional",
  ],
  "a copy that is later given a time with a fraction": [
    (pc) => {
      pc.copyIn("Data/a.exe", 100, { modified: past(pc) });
      return [pc.wait(600).setTimes("Data/a.exe", { created: past(pc) })];
    },
    "confirmed",
    "anomaly",
  ],
  "one file while a sync client sets many": [
    (pc) => {
      const files = many(12, (path) => pc.create(path, 100));
      pc.create("Other/a.exe", 100);
      pc.wait(600);
      for (const { path } of files) pc.cloudSync(path, past(pc));
      return [pc.setTimes("Other/a.exe", all(past(pc)))];
    },
    "confirmed",
    "provisional",
  ],
  "a drop while an installer is at work elsewhere": [
    (pc) => {
      const packed = wholeSecond(daysAgo(pc, 5, 10));
      many(8, (path) => pc.setTimes(pc.create(path, 10).path, all(packed)));
      pc.create("Other/a.exe", 100);
      return [pc.setTimes("Other/a.exe", all(round(pc)))];
    },
    "provisional",
    "provisional",
  ],
  "a folder that a tool was just copied into": [
    (pc) => {
      pc.copyIn("Data/a.exe", 100, { modified: past(pc) });
      return [pc.wait(20).setTimes("Data", all(round(pc)))];
    },
    "provisional",
    "provisional",
  ],
  "an empty folder while a copy goes on elsewhere": [
    (pc) => {
      pc.makeFolder("Data/Empty");
      pc.wait(900).copyIn("Other/a.txt", 100, { modified: past(pc) });
      return [pc.wait(9).setTimes("Data/Empty", all(past(pc)))];
    },
    "anomaly",
    "anomaly",
  ],
  "a file that has just taken another's name": [
    (pc) => {
      pc.create("Data/a.exe", 100);
      pc.wait(9000).delete("Data/a.exe");
      pc.create("Data/a.exe", 200);
      return [pc.wait(60).setTimes("Data/a.exe", all(past(pc)))];
    },
    "confirmed",
    "provisional",
  ],
  "times set as the file is made hidden": [
    (pc) => {
      pc.create("Data/a.exe", 100);
      return [pc.wait(600).setTimes("Data/a.exe", all(past(pc)), 0x2)];
    },
    "confirmed",
    "provisional",
  ],
};

for (const [name, [act, ...expected]] of Object.entries(HIDINGS)) {
  Deno.test(`${name} is found`, async () => {
    const pc = machine();
    const paths = act(pc).map(({ path }) => path).sort();
    for (const [i, without] of [[], NO_LOG].entries()) {
      const { leads } = await stompsOn(pc, { without });
      assert.deepEqual(listed(leads), paths, `without ${without}`);
      assert.deepEqual([...new Set(leads.map(({ verdict }) => verdict))], [expected[i]]);
    }
  });
}

Deno.test("with no journal, a time set forward is not taken for the present", async () => {
  for (const changed of [false, true]) {
    const pc = machine();
    pc.deleteJournal();
    pc.create("Data/a.exe", 100);
    const time = daysAgo(pc.wait(600), -900, -30);
    pc.setTimes("Data/a.exe", { ...all(time), ...changed && { changed: time } });
    assert.deepEqual(listed((await stompsOn(pc)).leads), ["\\Data\\a.exe"]);
  }
});

Deno.test("a small archive is one anomaly, whether or not its files are opened again", async () => {
  for (const reopened of [false, true]) {
    const pc = machine();
    const times = all(round(pc));
    const files = many(
      3,
      (path) =>
        reopened ? pc.setTimes(pc.create(path, 10).path, times) : pc.copyIn(path, 10, times),
    );
    for (const without of [[], NO_LOG]) {
      const { leads } = await stompsOn(pc, { without });
      assert.deepEqual(leads.map(({ verdict }) => verdict), ["anomaly"]);
      assert.deepEqual(listed(leads), files.map(({ path }) => path));
    }
  }
});

Deno.test("every rewrite of a great burst is listed, and a group is never confirmed", async () => {
  const pc = machine();
  const [files, time] = [many(530, (path) => pc.create(path)), round(pc)];
  for (const { path } of files) pc.wait(30).setTimes(path, all(time));
  const { leads } = await stompsOn(pc);
  assert.deepEqual(listed(leads), files.map(({ path }) => path).sort());
  const groups = leads.filter(({ members }) => members);
  assert.deepEqual(groups.map(({ verdict }) => verdict), ["provisional"]);
});

Deno.test("the title of an explained group has one count", async () => {
  const pc = machine();
  many(130, (path) => pc.copyIn(path, 0, { modified: past(pc) }));
  const { findings: [{ title }] } = await stompsOn(pc);
  assert.match(title, /\.dll, and 129 more with the same cause$/);
});
