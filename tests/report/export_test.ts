import assert from "node:assert/strict";
import { sha256 } from "../../src/crypto/digest.ts";
import { exportTo } from "../../src/report/export.ts";
import { sampleCase } from "../casework/support.ts";
import { draft } from "../custody/forge.ts";
import { testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { findingAbout, HOSTILE, output, readCsv, readLines, sealed } from "./support.ts";

async function exported(temp, drafts, ...formats) {
  const { folder, trust } = await sealed(temp, drafts);
  for (const format of formats) {
    await exportTo(folder, { ...trust, format, out: temp.join(`${format}.json`) });
  }
  return formats.map((format) => temp.join(`${format}.json`));
}

const NAMING = [
  findingAbout("\\Users\\o'hara\\drop.exe", { time: "+030828-09-14T02:48:05.4775807Z" }),
  findingAbout("C:\\Temp\\Отчёт.exe", { time: "1601-01-01T00:00:00.0000001Z" }),
  findingAbout("beacon", {
    time: null,
    subject: {
      ...{ destination: "203.0.114.7", other: "2606:4700::1111", domain: "cdn.example.com" },
      ...{
        url: "http://example.com/a?b='c'",
        sender: "a@example.com",
        pid: 4,
        name: "svch0st.exe",
      },
      ...{ md5: sha256("a").slice(0, 32), sha1: sha256("a").slice(0, 40), sha256: sha256("a") },
    },
  }),
];

Deno.test("no cell of the findings' table is a formula or has a control character", async () => {
  using temp = tempFolder();
  const titles = [...HOSTILE, "+1", " -1", "@a", "\t=1"];
  const [csv] = await exported(temp, titles.map((text) => findingAbout(text)), "findings-csv");
  const rows = readCsv(csv);
  assert.equal(rows.length, titles.length);
  assert.deepEqual(
    rows.flatMap(Object.values).filter((cell) => /^\s*[=+@-]|[\p{Cc}\u202e]/u.test(cell)),
    [],
  );
  assert(rows.some(({ title }) => title === `'${HOSTILE[3]}`));
});

Deno.test("every finding is an ECS alert with a time that Elastic can take", async () => {
  using temp = tempFolder();
  const [ecs] = await exported(temp, NAMING, "findings-ecs");
  const alerts = readLines(ecs).map((line) => JSON.parse(line));
  assert.deepEqual(alerts.map((alert) => alert["event.kind"]), ["alert", "alert", "alert"]);
  for (const alert of alerts) assert.match(alert["@timestamp"], /^\d{4}-.*Z$/);
  assert(alerts.some(({ message }) => message.includes("+030828-09-14")));
});

testWith(["stix2_validator"], "the STIX of every type of indicator is valid", async () => {
  using temp = tempFolder();
  const [stix, list] = await exported(temp, NAMING, "stix", "indicators");
  const { objects } = JSON.parse(Deno.readTextFileSync(stix));
  assert.deepEqual(objects.slice(1).map(({ name }) => name), readLines(list));
  assert.equal(objects.length, 13);
  assert.match(output("stix2_validator", "--strict", "--version", "2.1", stix), /STIX JSON: Valid/);
});

Deno.test("a STIX indicator says whether anyone approved its finding", async () => {
  using temp = tempFolder();
  const held = await sampleCase(temp.path, NAMING.slice(0, 2));
  await held.decide("F-001", "approved");
  await exportTo(held.folder, { format: "stix", all: true, out: temp.join("stix.json") });
  const [, ...indicators] = JSON.parse(Deno.readTextFileSync(temp.join("stix.json"))).objects;
  assert.deepEqual(indicators.map(({ labels }) => labels[1]).sort(), ["approved", "draft"]);
});

Deno.test("the Navigator layer has only what is approved and unexplained", async () => {
  using temp = tempFolder();
  const drafts = [draft("a"), draft("b"), draft("c", "holds")];
  drafts[1].finding.techniques = ["T1486"];
  drafts[2].finding.techniques = ["T1485"];
  const held = await sampleCase(temp.path, drafts);
  for (const id of ["F-001", "F-003"]) await held.decide(id, "approved");
  await exportTo(held.folder, { format: "navigator", out: temp.join("layer.json") });
  const { techniques } = JSON.parse(Deno.readTextFileSync(temp.join("layer.json")));
  assert.deepEqual(
    techniques.map((
      { techniqueID, score, showSubtechniques },
    ) => [techniqueID, score, showSubtechniques]),
    [["T1070.006", 3, false], ["T1070", undefined, true]],
  );
});
