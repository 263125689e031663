import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readdirSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import { logCleared, processCreated } from "../../cases/evtx/events.ts";
import { writeLog } from "../../cases/evtx/writer.ts";
import { writeProgram } from "../../cases/windows/program.ts";
import { sha256 } from "../../src/crypto/digest.ts";
import { fromBytes } from "../../src/evidence/byte_source.ts";
import { CHUNK_SIZE } from "../../src/evidence/scan.ts";
import { findSignatures } from "../../src/formats/carving/signatures.ts";
import { programAt } from "../../src/formats/pe/pe.ts";
import { imageOf, machine } from "../ntfs/support.ts";
import { callTool } from "../support/agent.ts";
import { corpus, testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { examineContent, put } from "./support.ts";

const LOG = "Windows/System32/winevt/Logs/Security.evtx";
const shadows = processCreated({
  time: "2024-03-01T09:00:01Z",
  image: "C:\\Windows\\System32\\vssadmin.exe",
  commandLine: "vssadmin.exe delete shadows /all /quiet",
});
const notepad = processCreated({ time: "2024-03-01T09:10:00Z", image: "C:\\notepad.exe" });

/** A volume whose free space holds an older log and a program. */
function diskWith(temp, live) {
  const pc = machine();
  pc.create(LOG, writeLog(live));
  pc.create("live.exe", writeProgram("live"));
  const gone = { "old.evtx": writeLog([shadows]), "gone.exe": writeProgram("gone") };
  for (const [name, bytes] of Object.entries(gone)) pc.create(name, bytes);
  for (const name of Object.keys(gone)) pc.delete(name);
  return imageOf(temp, pc, "mbr");
}

Deno.test("free space is read for a cleared log, and its events meet the Sigma rules", async () => {
  using temp = tempFolder();
  const calm = await examineContent(diskWith(temp, [notepad]));
  assert.deepEqual([calm.findings, calm.coverage.filter(({ kind }) => kind === "carving")], [
    [],
    [],
  ]);

  const cleared = logCleared("2024-03-01T09:05:00Z");
  const { findings: [found, ...rest], complete } = await examineContent(diskWith(temp, [cleared]));
  assert.deepEqual([found.kind, found.verdict, rest, complete], [
    "shadow-copy-deletion",
    "provisional",
    [],
    true,
  ]);
  assert.ok(found.details.carved);
  assert.deepEqual((await examineContent(diskWith(temp, [shadows, cleared]))).findings, []);
});

Deno.test("a deleted program is carved whole, and a live one is not", async () => {
  using temp = tempFolder();
  const { observations } = await callTool(diskWith(temp, [notepad]), "carve_programs");
  assert.deepEqual(observations.map(({ hashes }) => hashes.sha256), [sha256(writeProgram("gone"))]);
});

testWith(["corpus"], "the chunks of a real log give its events, wherever they lie", async () => {
  using temp = tempFolder();
  const folder = corpus("artifacts", "evtx", "win10-clean");
  const path = `${folder}/${
    readdirSync(folder).sort().find((name) => /^system.*evtx$/i.test(name))
  }`;
  const chunks = readFileSync(path).subarray(4096);
  const image = put(temp, "a.bin", Buffer.concat([Buffer.alloc(CHUNK_SIZE - 3, 7), chunks]));
  const { total } = await callTool(path, "list_events", { recovered: false, limit: 1 });
  const carved = await callTool(image, "carve_events", { source: "a.bin", limit: 1 });
  assert.ok(total > 100 && carved.total >= total, `${carved.total} of ${total}`);
});

Deno.test("a damaged program header gives a size or nothing, and never a crash", async () => {
  const edits = fc.array(fc.tuple(fc.nat(511), fc.nat(255)), { maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(edits, fc.nat(4608), async (changes, length) => {
      const bytes = writeProgram("a").subarray(0, length);
      for (const [at, value] of changes) bytes[at] = value;
      const header = programAt(fromBytes(bytes), 0);
      const { programs } = await findSignatures(fromBytes(bytes), [{ offset: 0, length }]);
      assert.deepEqual(programs, header ? [{ offset: 0, ...header }] : []);
      assert.ok(!header || header.size > 64);
    }),
    { seed: 1, numRuns: 100 },
  );
});

Deno.test("a chunk in a memory image is found, even with its later pages elsewhere", async () => {
  using temp = tempFolder();
  const memory = Buffer.alloc(2 ** 24, 7);
  memory.write("EMiL\x01\0\0\0");
  memory.set(writeLog([shadows, ...Array(40).fill(notepad)]).subarray(4096, 8192), 0x5020);
  const { findings } = await examineContent(put(temp, "pc.lime", memory));
  assert.deepEqual(findings.map(({ kind }) => kind), ["shadow-copy-deletion"]);
});

Deno.test("a disk whose GPT was wiped has its free space read", async () => {
  using temp = tempFolder();
  const pc = machine();
  pc.create("old.evtx", writeLog([shadows]));
  pc.delete("old.evtx");
  const { findings } = await examineContent(
    imageOf(temp, pc, "gpt", (disk) => disk.fill(0, 0, 2 ** 15)),
  );
  assert.deepEqual(findings.map(({ kind }) => kind), ["shadow-copy-deletion"]);
});
