import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { Machine } from "../../cases/ntfs/machine.ts";
import { writeStreams } from "../../cases/ntfs/write.ts";
import { EvidenceError, fromBytes } from "../../src/evidence/byte_source.ts";
import { CHUNK_SIZE } from "../../src/evidence/scan.ts";
import { formatTime, secondsBetween } from "../../src/formats/time.ts";
import { Reason } from "../../src/formats/usn/record.ts";
import { readJournal } from "../../src/formats/usn/stream.ts";
import { callTool, examine } from "../support/agent.ts";
import { corpus, testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { table } from "./expected.ts";

const EXPORT = "ntfs/timestomp-exports/20201213145635_MFTECmd_$J_Output.csv";

function record(version, usn, name = "a.txt") {
  const wide = version === 2 ? 0 : 16;
  const bytes = Buffer.alloc(version === 4 ? 80 : Math.ceil((60 + wide + name.length * 2) / 8) * 8);
  bytes.writeUInt32LE(bytes.length);
  bytes.writeUInt16LE(version, 4);
  bytes.writeBigUInt64LE(3n << 48n | 70n, 8);
  bytes.writeBigUInt64LE(5n << 48n | 5n, 16 + wide / 2);
  bytes.writeBigUInt64LE(BigInt(usn), 24 + wide);
  if (version === 4) return bytes.fill(Buffer.from([1, 0, 16, 0]), 60, 64);
  bytes.writeBigUInt64LE(132_000_000_000_000_001n, 32 + wide);
  bytes.writeUInt32LE(Reason.FILE_CREATE, 40 + wide);
  bytes.writeUInt16LE(bytes.write(name, 60 + wide, "utf16le"), 56 + wide);
  bytes.writeUInt16LE(60 + wide, 58 + wide);
  return bytes;
}

async function allRecords(evidence, args = {}) {
  const records = [];
  for (let offset = 0; offset !== null;) {
    const page = await callTool(evidence, "inspect_usnjrnl", { ...args, offset });
    assert.equal(page.error, undefined);
    records.push(...page.observations);
    offset = page.next;
  }
  return records;
}

async function coverageOf(name, bytes) {
  using temp = tempFolder();
  writeFileSync(temp.join(name), bytes);
  return (await examine(temp.path)).coverage.find(({ kind }) => kind === "usn");
}

testWith(["corpus"], "inspect_usnjrnl agrees with dfir_ntfs, record by record", async () => {
  for (const name of ["timestomp", "onedrive", "shadow-copies", "win7-system"]) {
    const ours = await allRecords(corpus("ntfs", name));
    const expected = table("ntfs", name, "usn.tsv");
    assert.equal(ours.length, expected.length);
    expected.forEach((row, i) => {
      const { usn, entry, sequence, reasons, path, time } = ours[i];
      assert.deepEqual(
        [usn, entry, sequence, reasons.reduce((sum, reason) => sum + Reason[reason], 0)],
        [row.usn, +row.entry, +row.seq, +row.reason],
      );
      assert.ok(row.name === "." || path.endsWith(`\\${row.name}`), path);
      // dfir_ntfs passes its times through a float.
      assert.ok(Math.abs(secondsBetween(time, `${row.time.replace(" ", "T")}Z`)) < 3e-6);
    });
  }
});

testWith(["corpus"], "the USNs of a journal are those that fsutil lists", async () => {
  const listed = readFileSync(corpus("expected/ntfs-fragments/usnjrnlj.fsutil.txt"), "latin1")
    .replaceAll("\0", "").split(/^(?=Usn +:)/m).slice(1).filter((text) =>
      /^File name +:/m.test(text)
    )
    .map((text) => /\d+/.exec(text)[0]);
  const ours = await allRecords(corpus("ntfs-fragments/usn/usnjrnlj.bin"));
  assert.ok(listed.length > 200);
  assert.deepEqual(ours.map(({ usn }) => usn).slice(0, listed.length), listed);
});

testWith(["corpus"], "MFTECmd's export, as CSV or JSON, is the journal itself", async () => {
  const facts = async (evidence) =>
    (await allRecords(evidence)).map((found) => ({ ...found, citations: null }));
  const native = await facts(corpus("ntfs/timestomp/D/$Extend/$J"));
  assert.deepEqual(await facts(corpus(EXPORT)), native);

  const { parse } = await import("csv-parse/sync");
  const rows = parse(readFileSync(corpus(EXPORT)), { bom: true, columns: true });
  using temp = tempFolder();
  writeFileSync(temp.join("j.json"), rows.reverse().map((row) => JSON.stringify(row)).join("\n"));
  assert.deepEqual(await facts(temp.join("j.json")), native);
});

Deno.test("versions 2 to 4 are read after zeros, holes and the edge of a chunk", async () => {
  const { journal, records, holes, problems } = await readJournal(fromBytes(Buffer.concat([
    Buffer.alloc(CHUNK_SIZE - 16),
    record(2, 2 ** 40, "two\ud800"),
    record(4, 2 ** 40 + 80),
    Buffer.alloc(8192),
    record(3, 2 ** 54 + 8, "three"),
  ])));
  assert.deepEqual([records, holes, problems], [3, 1, []]);
  assert.deepEqual([journal.name(0), journal.name(1)], ["two<U+D800>", "three"]);
  const { usn, entry, sequence, parent, time } = journal.record(1);
  assert.deepEqual([BigInt(usn), entry, sequence, parent], [2n ** 54n + 8n, 70, 3, 5]);
  assert.equal(time, 132_000_000_000_000_001n);
});

Deno.test("a journal is known by content, after a long run of zeros too", async () => {
  const bytes = Buffer.concat([Buffer.alloc(2 ** 21), record(2, 2 ** 21), Buffer.alloc(9000)]);
  const { status, records } = await coverageOf("changes.dat", bytes);
  assert.deepEqual([status, records], ["read", 1]);
  assert.equal(await coverageOf("zeros.dat", Buffer.alloc(2 ** 16)), undefined);
});

Deno.test("a journal that is cut, overwritten, wiped or empty names its cause", async () => {
  const [first, second] = [record(2, 0), record(2, 72)];
  for (
    const [parts, status, records, cause] of [
      [[first, second.subarray(0, 40)], "partial", 1, /cut short/],
      [[first, Buffer.alloc(64, 7), second], "partial", 2, /no record/],
      [[Buffer.alloc(8192)], "partial", 0, /only zeros/],
      [[], "failed", 0, /empty/],
    ]
  ) {
    const row = await coverageOf("$J", Buffer.concat(parts));
    assert.deepEqual([row.status, row.records], [status, records]);
    assert.match(row.note, cause);
  }
});

Deno.test("a record has the path that its file had then, and a file its birth", async () => {
  const pc = new Machine({ seed: 1, start: "2022-05-06T07:00:00Z" });
  pc.makeFolder("Old/Inner");
  const { entry } = pc.create("Old/Inner/a.txt", 10);
  const { created } = pc.times("Old/Inner/a.txt");
  pc.wait(60).rename("Old", "New");
  pc.wait(60).rename("New/Inner/a.txt", "New/b.txt");
  using temp = tempFolder();
  writeStreams(pc, temp.path);
  const paths = (await allRecords(temp.path, { entries: [entry] })).map(({ path }) => path);
  assert.deepEqual([...new Set(paths)], [
    "\\Old\\Inner\\a.txt",
    "\\New\\Inner\\a.txt",
    "\\New\\b.txt",
  ]);

  const { observations: [born] } = await callTool(temp.path, "list_births", { names: ["B.TXT"] });
  assert.deepEqual([born.path, born.time], ["\\New\\b.txt", formatTime(created)]);
});

Deno.test("a mutated journal gives records in order, or an error that names the cause", async () => {
  const bytes = Buffer.concat([2, 3, 4, 2, 3, 2].map((version, i) => record(version, i * 96)));
  const edits = fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { maxLength: 20 });
  await fc.assert(
    fc.asyncProperty(edits, fc.nat(bytes.length), async (changes, length) => {
      const copy = Uint8Array.from(bytes);
      for (const [at, value] of changes) copy[at] = value;
      try {
        const { journal } = await readJournal(fromBytes(copy.subarray(0, length)));
        for (let i = 1; i < journal.length; i++) assert.ok(journal.usn[i - 1] < journal.usn[i]);
        assert.ok(journal.span);
      } catch (error) {
        assert.ok(error instanceof EvidenceError, error);
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});

Deno.test("records that were zeroed in place are damage, and not padding", async () => {
  const bytes = Buffer.concat([0, 72, 144].map((usn) => record(2, usn))).fill(0, 72, 144);
  const { records, problems } = await readJournal(fromBytes(bytes));
  assert.deepEqual([records, problems], [2, ["records have been zeroed (at offset 72)"]]);
});
