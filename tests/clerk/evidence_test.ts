import assert from "node:assert/strict";
import { basename } from "node:path";
import { locateEvidence } from "../../src/clerk/evidence.ts";
import { tempFolder } from "../support/temp.ts";

function companions(of: string, beside: string[]) {
  using temp = tempFolder();
  for (const name of [of, ...beside]) Deno.writeTextFileSync(temp.join(name), "");
  return locateEvidence(temp.join(of)).companions.map((path) => basename(path));
}

Deno.test("a file's companions are its segments and logs, and not its neighbours", () => {
  const others = ["pc.key", "pc.txt", "pc.E01.txt", "pc2.E02", "SYSTEM.bak"];
  assert.deepEqual(companions("pc.E01", ["pc.E02", "PC.e03", ...others]), ["pc.E02"]);
  assert.deepEqual(companions("pc.001", ["pc.002", "pc.E02", ...others]), ["pc.002"]);
  assert.deepEqual(companions("SYSTEM", ["system.LOG1", "SOFTWARE.LOG1"]), ["system.LOG1"]);
  assert.deepEqual(companions("History", ["History-wal", "History-shm"]), ["History-wal"]);
});

Deno.test("segments past E99 are companions only as far as they run on", () => {
  const beside = ["pc.E99", "pc.EAA", "pc.EAB", "pc.key", "pc.txt"];
  assert.deepEqual(companions("pc.E01", beside), ["pc.E99", "pc.EAA", "pc.EAB"]);
});

Deno.test("numbered files are segments only of a first one, in its own spelling", () => {
  assert.deepEqual(companions("10.0.0.11", ["10.0.0.12"]), []);
  assert.deepEqual(companions("10.0.0.101", ["10.0.0.102"]), []);
  assert.deepEqual(companions("pc.001", ["PC.001", "PC.002", "pc.2024"]), []);
  assert.deepEqual(companions("pc.002", ["pc.001", "pc.004"]), ["pc.001", "pc.004"]);
  assert.deepEqual(companions("pc.aa", ["pc.ab", "pc.ad", "pc.db"]), ["pc.ab", "pc.ad"]);
});

Deno.test("a log that is named exactly for another file is that file's", () => {
  assert.deepEqual(companions("SYSTEM", ["system", "system.LOG1", "SYSTEM.LOG2"]), ["SYSTEM.LOG2"]);
});

Deno.test("changed() names the files that were written to, added or removed", () => {
  using temp = tempFolder();
  for (const name of ["kept", "written", "removed"]) Deno.writeTextFileSync(temp.join(name), "a");
  const evidence = locateEvidence(temp.path);
  assert.deepEqual(evidence.changed(), []);
  Deno.writeTextFileSync(temp.join("written"), "ab");
  Deno.renameSync(temp.join("removed"), temp.join("added"));
  assert.deepEqual(evidence.changed().sort(), ["added", "removed", "written"]);
});
