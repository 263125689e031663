import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { EvidenceError, fromBytes } from "../../src/evidence/byte_source.ts";
import { openFile } from "../../src/evidence/file.ts";
import { hasLayout } from "../../src/formats/table/head.ts";
import { type Cells, defineLayout } from "../../src/formats/table/layout.ts";
import { readTable, type TableOptions } from "../../src/formats/table/table.ts";
import { corpus, testWith } from "../support/needs.ts";

const FILES = defineLayout({
  name: "Lister",
  required: { name: ["text", "FileName", "Name"], size: ["integer", "FileSize"] },
  optional: { made: ["time", "Created"], used: ["boolean", "InUse"], lsn: ["big", "LSN"] },
});

async function table(content: string | Uint8Array, options?: TableOptions) {
  const bytes = Buffer.from(content as string);
  const rows: Cells<typeof FILES>[] = [];
  const cited: Buffer[] = [];
  const read = await readTable(fromBytes(bytes), FILES, (cells, { offset, length }) => {
    rows.push(cells);
    cited.push(bytes.subarray(offset, offset + length));
  }, options);
  return { ...read, rows, cited };
}

const CSV =
  'FileName,FileSize,Created,InUse\n"é, ""b""\nc",1234,2024-02-13 15:04:05,True\nd,0,,False\n';
const ROWS = [
  { name: 'é, "b"\nc', size: 1234, made: "2024-02-13T15:04:05.0000000Z", used: true, lsn: null },
  { name: "d", size: 0, made: null, used: false, lsn: null },
];
const OBJECTS = ROWS.map((r) => ({
  Name: r.name,
  fileSize: r.size,
  Created: r.made,
  InUse: r.used,
}));

Deno.test("a table reads the same however it was saved", async () => {
  const utf16 = () => Buffer.from(`\ufeff${CSV}`, "utf16le");
  for (
    const saved of [
      CSV,
      `\ufeff${CSV.replaceAll("\n", "\r\n")}`,
      utf16(),
      utf16().swap16(),
      'sep=;\nCase 7;;\n\nin use;CREATED;file_size;Name\nWAHR;13.02.2024 15:04:05;1.234;"é, ""b""\nc"\n;;;\nFALSCH;;0;d',
      'Name\tFileSize\tCreated\tInUse\n"é, ""b""\nc"\t1,234\t2/13/24 3:04:05 PM\tYes\nd\t0.00\tN/A\tNo\n',
      JSON.stringify(OBJECTS, null, 2),
      JSON.stringify(OBJECTS),
      OBJECTS.map((object) => JSON.stringify(object)).join("\r\n"),
    ]
  ) {
    const { rows, problems } = await table(saved);
    assert.deepEqual({ rows, problems }, { rows: ROWS, problems: [] }, String(saved));
  }
});

Deno.test("rows cite their own bytes, across windows and in UTF-16", async () => {
  const rows = Array.from({ length: 3000 }, (_, i) => `${"é".repeat(300)}${i},${i}`);
  for (const encoding of ["utf8", "utf16le"] as const) {
    const { cited } = await table(
      Buffer.from(`\ufeffName,FileSize\r\n${rows.join("\r\n")}`, encoding),
    );
    assert.deepEqual(cited.map((bytes) => bytes.toString(encoding)), rows);
  }
});

const dated = (...dates: string[]) =>
  `Name,FileSize,Created\n${dates.map((d) => `a,1,"${d}"\n`).join("")}`;

Deno.test("01/02/2024 is settled by another row or by the user, and is otherwise refused", async () => {
  const day = async (text: string, options?: TableOptions) =>
    (await table(text, options)).rows[0].made?.slice(0, 10);
  await assert.rejects(day(dated("01/02/2024")), /"01\/02\/2024" at line 2 .*--date-order/);
  assert.equal(await day(dated("01/02/2024"), { dateOrder: "dmy" }), "2024-02-01");
  assert.equal(await day(dated("01/02/2024", "01/25/2024")), "2024-01-02");
});

Deno.test("times are read in UTC, with the precision that they have kept", async () => {
  for (
    const [text, time, precision] of [
      ["2024-02-13T17:04:05.1234567+02:00", "15:04:05.1234567", 1e-7],
      ["2024-02-13 15:04:05.1230000", "15:04:05.1230000", 1e-3],
      ["2024-02-13 15:04:05.000000 UTC", "15:04:05.0000000", 1],
      ["13-Feb-24 15:04", "15:04:00.0000000", 60],
      ["Tuesday, February 13, 2024 12:04:05 AM", "00:04:05.0000000", 1],
      ["45335.6278356481", "15:04:05.0000000", 1],
    ] as const
  ) {
    const read = await table(dated(text));
    assert.deepEqual([read.rows[0].made, read.precision], [`2024-02-13T${time}Z`, precision]);
  }
  await assert.rejects(table(dated("04:05.1")), /Created is not a date.*line 2, "04:05.1"/);
  await assert.rejects(table(dated("2024-02-30")), /Created is not a date/);
});

Deno.test("integers keep every digit, or say that they were lost", async () => {
  const exact = await table('{"Name":"a","FileSize":1,"LSN":18446735277616529409}');
  assert.equal(exact.rows[0].lsn, 18446735277616529409n);
  const rounded = await table("Name,FileSize,LSN\na,1,1.84467E+19\n");
  assert.equal(rounded.rows[0].lsn, null);
  assert.match(rounded.problems[0], /LSN has lost digits/);
});

Deno.test("a bad row is counted and the next is read", async () => {
  const csv = await table('Name,FileSize,InUse\na,x,1\n"b,2,1\nc,3,1\nd,4,1,5\ne,5');
  assert.deepEqual([csv.rows.map((row) => row.name), csv.problems.length], [["c"], 4]);
  const cut = await table(JSON.stringify(OBJECTS).slice(0, -1));
  assert.match(cut.problems[0], /array is cut short/);
  const jsonl = await table('{"Name":"a","FileSize":1}\n{"Name":"b\n{"Name":"c","FileSize":1}');
  assert.deepEqual([jsonl.records, jsonl.problems], [2, [
    "a row is not a JSON object (at line 2)",
  ]]);
});

Deno.test("a space after every comma is not part of the text", async () => {
  assert.equal((await table("FileSize, Name\n1, a\n")).rows[0].name, "a");
  assert.equal((await table("FileSize,Name\n1, a\n")).rows[0].name, " a");
});

Deno.test("a head has a layout only with every required column", () => {
  assert.ok(hasLayout(FILES, Buffer.from("title\nfilesize;NAME\n")));
  assert.ok(!hasLayout(FILES, Buffer.from("FileName,Created\n")));
  assert.ok(!hasLayout({ ...FILES, without: ["Offset"] }, Buffer.from("Name,FileSize,Offset\n")));
});

Deno.test("a mutated table is read or refused, and nothing else", async () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...Buffer.from('"\n,{}\\\0\xff9'))));
  const samples = fc.constantFrom(CSV, JSON.stringify(OBJECTS, null, 1));
  await fc.assert(
    fc.asyncProperty(samples, edits, async (text, changes) => {
      const bytes = Buffer.from(text);
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      await table(bytes).catch((error) => assert.ok(error instanceof EvidenceError, error));
    }),
    { seed: 1, numRuns: 300 },
  );
});

testWith(["corpus"], "Volatility's indented JSON is read row by row", async () => {
  const path = corpus("artifacts/volatility3/windows-json/windows_psscan.json");
  const layout = defineLayout({ name: "psscan", required: { pid: ["integer", "PID"] } });
  const pids: unknown[] = [];
  await readTable(openFile(path), layout, ({ pid }) => pids.push(pid));
  assert.deepEqual(
    pids,
    JSON.parse(Deno.readTextFileSync(path)).map((p: { PID: number }) => p.PID),
  );
});
