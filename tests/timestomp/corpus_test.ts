import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { table } from "../journals/expected.ts";
import { callTool } from "../support/agent.ts";
import { corpus, testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { check, J, patch, stomps, toolsCalled, verdicts } from "./support.ts";

const WITH_LEADS = ["timestomp", "timestomp-exports", "hex-edit", "win7-system"];

async function timestompWith(streams, alter) {
  using temp = tempFolder();
  for (const name of streams) cpSync(corpus("ntfs/timestomp/D", name), temp.join(name));
  alter?.(temp.path);
  return await stomps(temp.path);
}

testWith(
  ["corpus"],
  "timestomp: the rewrite is confirmed, with the times from before it",
  async () => {
    const run = await stomps(corpus("ntfs/timestomp"));
    assert.deepEqual(verdicts(run), ["51 confirmed", "47 anomaly"]);
    const [rewritten, arrived] = run.leads;
    assert.deepEqual(rewritten.changes[0], {
      field: "created",
      from: "2018-12-13T14:33:25.0000000Z",
      to: "2016-12-13T14:33:25.0000000Z",
      at: "2020-12-13T14:39:04.9990060Z",
      lsn: "2141332",
    });
    assert.deepEqual(rewritten.changes.map(({ field }) => field), [
      "created",
      "modified",
      "accessed",
    ]);
    assert.equal(rewritten.details.born, "2020-12-13T14:38:16.5493588Z");
    assert.equal(rewritten.details.fingerprint.id, "set-file-time");
    assert.equal(arrived.subject.sequence, 3);
    assert.ok(run.complete);
  },
);

testWith(
  ["corpus"],
  "timestomp: every subset of its streams says what it can, and no more",
  async () => {
    for (
      const [streams, verdict] of [
        [["$MFT", "$LogFile", J], "confirmed"],
        [["$MFT", "$LogFile"], "confirmed"],
        [["$MFT", J, "$Boot"], "provisional"],
        [["$LogFile", J], "provisional"],
        [["$LogFile"], "provisional"],
        [["$MFT"], "anomaly"],
      ]
    ) {
      const run = await timestompWith(streams);
      assert.deepEqual(verdicts(run).sort(), ["47 anomaly", `51 ${verdict}`], streams.join());
    }
    assert.deepEqual(verdicts(await timestompWith([J])), []);
    const demo = await stomps(corpus("ntfs/timestomp"), { key: "demo" });
    assert.deepEqual(verdicts(demo), ["51 provisional", "47 anomaly"]);
  },
);

testWith(
  ["corpus"],
  "timestomp: a missing or contradicting $J changes the calls that follow",
  async () => {
    const streams = ["$MFT", "$LogFile", J];
    const whole = toolsCalled(await timestompWith(streams));
    assert.ok(whole.includes("inspect_usnjrnl") && !whole.includes("inspect_logfile"));
    assert.ok(!toolsCalled(await timestompWith(["$MFT", "$LogFile"])).includes("inspect_usnjrnl"));

    const asSecurityChange = (bytes) => [19096, 19304].forEach((usn) => bytes[usn + 41] = 0x08);
    const run = await timestompWith(streams, (folder) => patch(folder, J, asSecurityChange));
    assert.ok(toolsCalled(run).includes("inspect_logfile"));
    assert.equal(verdicts(run)[0], "51 provisional");
    assert.equal(check(run.leads[0], "journals-disagree").result, "holds");
    assert.equal(check(run.leads[0], "logged-copy").result, "holds");
  },
);

testWith(["corpus"], "timestomp-exports: the exports give the rewrite as provisional", async () => {
  const run = await stomps(corpus("ntfs/timestomp-exports"));
  assert.deepEqual(verdicts(run), ["51 provisional", "47 anomaly"]);
});

testWith(
  ["corpus"],
  "exports whose times have lost their fractions do not look stomped",
  async () => {
    for (const lost of [/(?<=:\d\d)\.\d{7}/g, /:\d\d\.\d{7}/g]) {
      using temp = tempFolder();
      for (const name of readdirSync(corpus("ntfs/timestomp-exports"))) {
        const text = readFileSync(corpus("ntfs/timestomp-exports", name), "utf8");
        writeFileSync(temp.join(name), text.replace(lost, ""));
      }
      const run = await stomps(temp.path);
      assert.deepEqual(verdicts(run).filter((lead) => !/^(47|51) /.test(lead)), []);
      assert.match(run.coverage.find(({ kind }) => kind === "usn").note, /lost their fractions/);
    }
  },
);

testWith(["corpus"], "hex-edit: the edit is found, with the times that the log kept", async () => {
  const run = await stomps(corpus("ntfs/hex-edit"));
  assert.deepEqual(verdicts(run), ["39 provisional"]);
  assert.equal(run.leads[0].changes[0].from, "2020-04-19T10:18:47.5782615Z");
  assert.equal(run.leads[0].details.fingerprint.id, "raw-write");
});

testWith(["corpus"], "win7-system: a system drive gives ten anomalies at most", async () => {
  for (const evidence of ["ntfs/win7-system", "ntfs/win7-system/mft_win7"]) {
    const { leads } = await stomps(corpus(evidence));
    assert.ok(leads.length <= 10 && leads.every(({ verdict }) => verdict === "anomaly"));
  }
});

testWith(["corpus"], "no innocent volume gives a lead", async () => {
  for (const name of readdirSync(corpus("ntfs")).filter((name) => !WITH_LEADS.includes(name))) {
    const run = await stomps(corpus("ntfs", name));
    assert.deepEqual([verdicts(run), run.unfinished], [[], []], name);
  }
  for (const name of readdirSync(corpus("ntfs-fragments/logfile"))) {
    assert.deepEqual(verdicts(await stomps(corpus("ntfs-fragments/logfile", name))), [], name);
  }
});

testWith(["corpus"], "every time that moves back on a look-alike volume is explained", async () => {
  const fields = ["created", "modified", "changed", "accessed"];
  for (
    const [name, ...parts] of [["onedrive", ""], ["copies", ""], ["clock-step", "2048", "4196352"]]
  ) {
    const { findings } = await stomps(corpus("ntfs", name));
    const explained = findings.flatMap((finding) => finding.members ?? finding)
      .flatMap(({ changes }) => changes.map(({ lsn }) => lsn));
    const backward = parts.flatMap((part) => table("ntfs", name, part, "si_updates.tsv"))
      .filter((row) => fields.some((field) => row[`${field}_redo`] < row[`${field}_undo`]));
    assert.ok(backward.length > 0);
    assert.deepEqual(backward.filter(({ lsn }) => !explained.includes(lsn)), []);
  }
});

testWith(["corpus"], "detect_record gives the record, its inversion and each setting", async () => {
  const { observations } = await callTool(corpus("ntfs/timestomp"), "detect_record", {
    entries: [51],
  });
  assert.deepEqual(observations.map(({ type }) => type), [
    "file",
    "inversion",
    "time-setting",
    "time-setting",
  ]);
  assert.equal(observations[1].back_to, "2140325");
});
