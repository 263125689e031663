import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { Random } from "../../cases/ntfs/random.ts";
import { contained } from "../../src/formats/contained.ts";
import { probative } from "../support/cli.ts";
import { corpus, testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

const PST_WORKER = new URL("../../src/formats/mail/pst_worker.ts", import.meta.url);
const sample = () => readFileSync(corpus("artifacts/mail/pst/sample1.pst"));

Deno.test("a reader that floods memory ends alone, and what it gave stands", async () => {
  using temp = tempFolder();
  writeFileSync(
    temp.join("flood.js"),
    `import { produce } from "${import.meta.resolve("../../src/formats/contained.ts")}";
    produce(function* () { yield 1; for (const all = [];;) all.push(Array(1e5).fill(0.5)); });`,
  );
  const items = [];
  const why = await contained(pathToFileURL(temp.join("flood.js")), "", (item) => items.push(item));
  assert.deepEqual(items, [1]);
  assert.match(why, /memory/);
});

testWith(["corpus"], "a PST whose index points to itself does not hang the run", async () => {
  using temp = tempFolder();
  const bytes = sample();
  const root = bytes.readUInt32LE(224);
  for (let entry = 0; entry < bytes[root + 488]; entry++) {
    bytes.writeUInt32LE(root, root + 24 * entry + 16);
  }
  writeFileSync(temp.join("loop.pst"), bytes);
  assert.match(await contained(PST_WORKER, temp.join("loop.pst"), () => {}, undefined, 2), /stuck/);
});

testWith(
  ["corpus"],
  "damaged PSTs are reported through the real command, beside a whole one",
  async () => {
    using temp = tempFolder();
    Deno.mkdirSync(temp.join("in"));
    const random = new Random(1);
    for (let n = 0; n < 4; n++) {
      const bytes = sample();
      for (let i = 0; i < 4000; i++) bytes[random.between(0x8000, bytes.length - 1)] ^= 0xff;
      writeFileSync(temp.join("in", `${n}.pst`), bytes);
    }
    writeFileSync(temp.join("in", "cut.pst"), sample().subarray(0, 200_000));
    writeFileSync(temp.join("in", "whole.pst"), sample());
    const { code, stdout } = await probative(
      ["investigate", temp.join("in"), "--demo-key", "--json", "--out", temp.join("run")],
    );
    const read = JSON.parse(stdout).coverage.filter(({ status }) => status === "read");
    assert.deepEqual([code, read.map(({ source }) => source)], [3, ["whole.pst"]]);
  },
);
