import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { openFile } from "../../src/evidence/file.ts";
import { readLog } from "../../src/formats/evtx/log.ts";
import { corpus, testWith } from "../support/needs.ts";
import { assertSameAsPeer } from "./peer.ts";

const logs = () =>
  readdirSync(corpus("artifacts/evtx"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".evtx")).map((name) => corpus("artifacts/evtx", name));

testWith(["corpus"], "real logs, dirty ones too, are whole and lose no record", async () => {
  const table = readFileSync(corpus("expected/artifacts/evtx-win10-clean.tsv"), "utf8");
  const expected = [
    ...table.trim().split("\n").slice(1).map((line) => `win10-clean/${line}`.split("\t")),
    ...readFileSync(corpus("expected/artifacts/facts.tsv"), "utf8").split("\n")
      .map((line) => /^evtx\/(\S+)\trecords \(recovered from slack\)\t(\d+)/.exec(line)?.slice(1))
      .filter((row) => row !== undefined),
  ];
  assert.ok(expected.length >= logs().length);
  for (const [name, records] of expected) {
    const log = await readLog(openFile(corpus("artifacts/evtx", name)), () => {});
    assert.deepEqual([name, log.live, log.problems], [name, Number(records), []]);
  }
});

testWith(["corpus", "evtx_dump"], "every field of every real record is evtx_dump's", async () => {
  for (const path of logs()) await assertSameAsPeer(path);
});
