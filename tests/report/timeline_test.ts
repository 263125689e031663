import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Machine } from "../../cases/ntfs/machine.ts";
import { writeStreams } from "../../cases/ntfs/write.ts";
import { investigate } from "../../src/clerk/investigate.ts";
import { walk } from "../../src/custody/files.ts";
import { formatTime, parseTime } from "../../src/formats/time.ts";
import { exportTo } from "../../src/report/export.ts";
import { LAST_TIME } from "../../src/tools/timeline/layouts.ts";
import { BLANK_TIME, Writer } from "../../src/tools/timeline/writer.ts";
import { callTool } from "../support/agent.ts";
import { corpus, testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { output, readCsv, readLines } from "./support.ts";

/** Investigates, and gives a function that exports the timeline and gives the file. */
async function exporter(temp, evidence) {
  const { folder } = await investigate({ evidence, demoKey: true, out: temp.join("run") });
  return async (format, from = evidence) => {
    await exportTo(folder, { demoKey: true, evidence: from, format, out: temp.join(format) });
    return temp.join(format);
  };
}

const readJson = (path) => readLines(path).map((line) => JSON.parse(line));

Deno.test("a time written as bytes is the time that formatTime gives", async () => {
  await fc.assert(
    fc.asyncProperty(fc.bigInt(0n, parseTime(LAST_TIME)), async (ticks) => {
      let text = "";
      const out = new Writer({
        write: (bytes) => Promise.resolve((text += new TextDecoder().decode(bytes), bytes.length)),
      });
      out.text(BLANK_TIME);
      out.timeAt(0, Number(ticks & 0xffffffffn), Number(ticks >> 32n));
      await out.finish();
      assert.equal(text, formatTime(ticks));
    }),
    { seed: 1 },
  );
});

Deno.test("a number is written as its digits, at every length", async () => {
  const edges = Array.from({ length: 12 }, (_, power) => [10 ** power - 1, 10 ** power]).flat();
  const mixed = Array.from(
    { length: 10 },
    (_, length) => Number("1907263548".slice(0, length + 1)),
  );
  const numbers = [...edges, ...mixed, 2 ** 31 - 1, 2 ** 31, -1];
  let text = "";
  const out = new Writer({
    write: (bytes) => Promise.resolve((text += new TextDecoder().decode(bytes), bytes.length)),
  });
  for (const number of numbers) {
    out.number(number);
    out.byte(0x20);
  }
  await out.finish();
  assert.equal(text, `${numbers.join(" ")} `);
});

Deno.test("odd names and times break no timeline, and other evidence is refused", async () => {
  using temp = tempFolder();
  const pc = new Machine({ seed: 7, start: "2024-03-01T09:00:00Z" });
  const name = `=1+"2",%|報告\n.exe`;
  pc.create(`old/${name}`, "MZ");
  pc.wait(60).setTimes(`old/${name}`, { created: 1n, modified: 2n ** 63n - 1n, accessed: 1n });
  pc.wait(60).rename("old", "new");
  pc.create("new/later.txt");
  writeStreams(pc, temp.join("evidence"));
  const timeline = await exporter(temp, temp.join("evidence"));

  const events = readJson(await timeline("timesketch"));
  const find = (meaning, text) =>
    events.find((event) => event.timestamp_desc === meaning && event.message.includes(text));
  assert.equal(
    find("$SI created accessed", `\\new\\${name}`).datetime,
    "1601-01-01T00:00:00.0000001Z",
  );
  assert.equal(
    find("$SI modified", "(at +030828-09-14T02:48:05.4775807Z) \\new\\=").datetime,
    LAST_TIME,
  );
  assert(find("Journal record", `\\old\\${name}`) && find("Journal record", "\\new\\later.txt"));
  assert.match(find("Recovered created time", "F-001").datetime, /^2024-03-01T09:00/);

  const times = events.map(({ datetime }) => datetime);
  const rows = readCsv(await timeline("timeline-csv"));
  assert.deepEqual(rows.map(({ datetime }) => datetime), times);
  assert(rows.some(({ message }) => message.startsWith(`\\new\\=1+"2",%|報告<U+000A>.exe (entry`)));
  const ecs = readJson(await timeline("ecs"));
  assert.deepEqual(
    ecs.map((event) => [event["@timestamp"], event.message]),
    events.map((event) => [event.datetime, event.message]),
  );
  assert(ecs.some((event) => event["file.path"] === `\\new\\${name}`));

  const body = readLines(await timeline("bodyfile"));
  for (const line of body) assert.match(line, /^0(\|[^|]+){5}(\|-?\d+){5}$/);
  assert(body.some((line) => line.includes("|-11644473600|910692730085|")));

  Deno.removeSync(temp.join("ecs"));
  const mft = temp.join(
    "evidence",
    walk(temp.join("evidence")).find(({ name }) => name.endsWith("$MFT")).name,
  );
  Deno.writeFileSync(mft, new Uint8Array(1024), { append: true });
  await assert.rejects(
    timeline("ecs"),
    /not the evidence of this run: .*\$MFT does not have the SHA-256/,
  );
  assert.deepEqual(walk(temp.path).filter(({ name }) => name.startsWith("ecs")), []);
});

testWith(
  ["corpus", "mactime"],
  "a real volume's bodyfile is the tool's own, and mactime reads it",
  async () => {
    using temp = tempFolder();
    const evidence = corpus("ntfs", "timestomp");
    const body = await (await exporter(temp, evidence))("bodyfile");
    const { observations } = await callTool(evidence, "timeline_bodyfile", {});
    const expected = observations.flatMap(({ lines }) => lines);
    assert(expected.length > 100);
    assert.deepEqual(
      readLines(body).filter((line) => !/^0\|(\[|\/\$OrphanFiles\/OrphanFile)/.test(line)).sort(),
      expected.sort(),
    );
    assert.match(
      output("mactime", "-b", body, "-d", "-y"),
      /^2018-12-13T14:33:25Z,.*Recovered created time: F-001/m,
    );
  },
);

testWith(["corpus"], "a timeline has the times of prefetch files, and of every event", async () => {
  for (const [kind, type] of [["prefetch", "execution"], ["evtx", "event"]]) {
    using temp = tempFolder();
    const folder = corpus("artifacts", kind);
    const [{ name }] = walk(folder).filter(({ name }) => /\.(pf|evtx)$/.test(name));
    const events = readJson(await (await exporter(temp, `${folder}/${name}`))("timesketch"));
    const [row] = JSON.parse(Deno.readTextFileSync(temp.join("run", "findings.json"))).coverage;
    const times = events.filter(({ data_type }) => data_type === type).map(({ datetime }) =>
      datetime
    );
    assert(times.includes(row.last));
    if (type === "event") assert(times.length >= row.records);
  }
});
