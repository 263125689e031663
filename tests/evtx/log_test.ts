import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import * as events from "../../cases/evtx/events.ts";
import { writeLog } from "../../cases/evtx/writer.ts";
import { sha256 } from "../../src/crypto/digest.ts";
import { EvidenceError, fromBytes } from "../../src/evidence/byte_source.ts";
import { readLoneChunk } from "../../src/formats/evtx/chunk.ts";
import { evtxecmdEvent } from "../../src/formats/evtx/evtxecmd.ts";
import { readLog } from "../../src/formats/evtx/log.ts";
import { testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { assertSameAsPeer } from "./peer.ts";

const time = "2024-03-01T10:00:00.1234567Z";
const processes = (count: number, padding = 0) =>
  Array.from(
    { length: count },
    (_, i) =>
      events.processCreated({ time, image: `C:\\${i}.exe`, commandLine: "x".repeat(padding) }),
  );

async function read(bytes: Uint8Array) {
  const seen: { image?: string; recovered: boolean; offset: number; length: number }[] = [];
  const log = await readLog(fromBytes(bytes), (record) => {
    const { recovered, offset, length } = record;
    seen.push({ image: record.fields().NewProcessName, recovered, offset, length });
  });
  return { ...log, seen };
}

testWith(["evtx_dump"], "evtx_dump reads what the writer writes, with good checksums", async () => {
  using temp = tempFolder();
  const all = [
    ...processes(300),
    events.logCleared(time),
    events.taskCreated({ time, name: "\\t", command: "a&b" }),
    events.loggedOn({ time }),
    events.scriptBlock(time, "Write-Host 'Grüße <&>'"),
  ];
  const path = temp.join("a.evtx");
  Deno.writeFileSync(path, writeLog(all));
  assert.equal(await assertSameAsPeer(path), all.length);
  const args = ["--validate-checksums", "-o", "jsonl", path];
  const { stdout } = await new Deno.Command("evtx_dump", { args }).output();
  assert.equal(stdout.filter((byte) => byte === 10).length, all.length);
});

Deno.test("a log longer than a scan's block is read whole, hashed and cited", async () => {
  const bytes = writeLog(processes(450, 5000));
  const log = await read(bytes);
  assert.deepEqual([log.live, log.problems, await log.sha256], [450, [], sha256(bytes)]);
  log.seen.forEach(({ offset, length }, i) => {
    const record = Buffer.from(bytes.subarray(offset, offset + length));
    assert.ok(record.includes(Buffer.from(`C:\\${i}.exe`, "utf16le")));
    assert.equal(log.recordAt(offset, false).time, time);
  });
});

Deno.test("records that stale headers do not count are in use, and no damage", async () => {
  const log = await read(writeLog(processes(400), { unflushed: 250 }));
  assert.deepEqual([log.live, log.recovered, log.problems], [400, 0, []]);
});

Deno.test("records in slack are recovered, unless they are copies", async () => {
  const log = await read(writeLog(processes(10), { abandoned: 3 }));
  assert.deepEqual([log.live, log.problems], [7, []]);
  const recovered = log.seen.filter((record) => record.recovered).map(({ image }) => image);
  assert.deepEqual(recovered, ["C:\\7.exe", "C:\\8.exe", "C:\\9.exe"]);

  const bytes = writeLog(processes(10));
  const { offset, length } = log.seen[4];
  bytes.copyWithin(60000, offset, offset + length);
  assert.equal((await read(bytes)).seen.length, 10);
});

Deno.test("a record that is hidden inside the one before it is recovered", async () => {
  const bytes = Buffer.from(writeLog(processes(5)));
  const [, , cover, hidden] = (await read(bytes)).seen;
  bytes.writeUInt32LE(cover.length + hidden.length, cover.offset + 4);
  bytes.writeUInt32LE(cover.length + hidden.length, hidden.offset + hidden.length - 4);
  assert.deepEqual((await read(bytes)).seen.at(-1), { ...hidden, recovered: true });
});

Deno.test("damage costs only the records that it touches, and is reported", async () => {
  const whole = writeLog(processes(400));
  const { seen } = await read(whole);
  const broken = (from: number, to: number) => read(Buffer.from(whole).fill(0, from, to));
  const oneRecord = await broken(seen[5].offset, seen[5].offset + 40);
  assert.equal(oneRecord.live, 399);
  assert.match(oneRecord.problems.join(), /no record/);
  for (
    const [from, cause] of [[0, /no event log header/], [4096, /chunk has no header/]] as const
  ) {
    const log = await broken(from, from + 512);
    assert.equal(log.live, 400);
    assert.match(log.problems.join(), cause);
  }
  const cut = await read(whole.subarray(0, seen[200].offset + 10));
  assert.equal(cut.live, 200);
  assert.match(cut.problems.join(), /cut short/);
  await assert.rejects(read(new Uint8Array(69632)), EvidenceError);
});

Deno.test("a chunk is read without its log", () => {
  const offsets: number[] = [];
  const chunk = writeLog(processes(3)).subarray(4096);
  assert.equal(readLoneChunk(chunk, 1e6, ({ offset }) => offsets.push(offset)).live, 3);
  assert.equal(offsets[0], 1e6 + 512);
});

Deno.test("changed bytes among the records always show as damage, and never crash", async () => {
  const whole = writeLog(processes(6));
  const last = (await read(whole)).seen.at(-1)!;
  const place = fc.integer({ min: 4096 + 512, max: last.offset + last.length - 1 });
  const change = fc.tuple(place, fc.integer({ min: 1, max: 255 }));
  const changes = fc.uniqueArray(change, { minLength: 1, selector: ([at]) => at });
  await fc.assert(
    fc.asyncProperty(changes, async (all) => {
      const bytes = Buffer.from(whole);
      for (const [at, bits] of all) bytes[at] ^= bits;
      const log = await read(bytes).catch((error) => assert.ok(error instanceof EvidenceError));
      assert.ok(!log || log.problems.length > 0);
    }),
    { seed: 5, numRuns: 1000 },
  );
});

Deno.test("EvtxECmd's values lose the XML escapes that it leaves in them", () => {
  const Data = [{ "@Name": "CommandLine", "#text": "a 2&gt;&amp;1 &amp;lt;" }];
  const payload = JSON.stringify({ EventData: { Data } });
  const row = { id: 4688, time: null, channel: "", provider: "", computer: "", payload };
  assert.equal(evtxecmdEvent(row).field("CommandLine"), "a 2>&1 &lt;");
  assert.throws(() => evtxecmdEvent({ ...row, payload: "" }), /no Payload/);
});
