// Volumes that ntfs-3g wrote, which needs FUSE.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fs from "node:fs";
import { Random } from "../../cases/ntfs/random.ts";
import { sha256 } from "../../src/crypto/digest.ts";
import { read } from "../../src/evidence/byte_source.ts";
import { locateContent, openRow } from "../../src/formats/ntfs/content.ts";
import { findPath } from "../../src/formats/ntfs/file_table.ts";
import { DATA, extentsOf } from "../../src/formats/ntfs/record.ts";
import { examine } from "../support/agent.ts";
import { corpus, testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { compressedByWimlib, run, volumeIn } from "./support.ts";

/** `notes.txt:hidden` names a stream. */
function openPath(volume, path) {
  const [name, stream] = path.split(":");
  return openRow(volume, volume.table.links.row[findPath(volume.table, name)], stream);
}

const canMount = Deno.uid() === 0 && fs.existsSync("/dev/fuse");
const NEEDS = ["mkntfs", "ntfs-3g", "icat", ...canMount ? [] : ["root and FUSE"]];
const random = new Random(3);

/** Formats a volume, and lets `fill` write in it. `at` gives the mounted path of a file. */
async function written(temp, options, fill, prepare?) {
  const [path, mount] = [temp.join("volume"), temp.join("mount")];
  fs.writeFileSync(path, "");
  fs.truncateSync(path, 16 * 1024 * 1024);
  fs.mkdirSync(mount);
  run("mkntfs", "-FQq", ...options, path);
  await prepare?.(path);
  const args = ["-o", "no_detach,compression,streams_interface=windows", path, mount];
  const driver = new Deno.Command("ntfs-3g", { args, stdout: "null", stderr: "null" }).spawn();
  for (let tries = 0; fs.statSync(mount).dev === fs.statSync(path).dev; tries++) {
    assert.ok(tries < 500, "ntfs-3g did not mount the volume");
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  try {
    fill((name) => `${mount}/${name}`);
  } finally {
    run("umount", mount);
    await driver.status;
  }
  return { ...await volumeIn(path), path };
}

async function takeEveryOtherCluster(path) {
  const { offset, length } = locateContent(await volumeIn(path), 6, "", 0, 512);
  const image = fs.readFileSync(path);
  for (let at = offset; at < offset + length; at++) image[at] |= 0x55;
  fs.writeFileSync(path, image);
}

function extentsAt({ table }, path) {
  return extentsOf(table.record(table.links.row[findPath(table, path)]), DATA);
}

function assertEqualsIcat(volume, path) {
  const entry = volume.table.links.row[findPath(volume.table, path)];
  assert.equal(sha256(read(openPath(volume, path))), sha256(run("icat", volume.path, entry)), path);
}

testWith(NEEDS, "compressed files read as they were written, from any offset", async () => {
  const text = Buffer.from(Array.from({ length: 30000 }, (_, i) => `line ${i * i}\n`).join(""));
  const mixed = Buffer.concat([
    random.bytes(70000),
    Buffer.alloc(200000),
    text,
    random.bytes(5000),
  ]);
  for (const clusterSize of [512, 4096]) {
    using temp = tempFolder();
    const volume = await written(temp, ["-C", "-c", clusterSize], (at) => {
      for (const [name, bytes] of Object.entries({ text, mixed })) {
        fs.writeFileSync(at(name), bytes);
      }
    });
    assert.ok(extentsAt(volume, "text")[0].flags & 1);
    assertEqualsIcat(volume, "text");
    assert.equal(sha256(read(openPath(volume, "mixed"))), sha256(mixed));
    assert.equal(
      sha256(read(openPath(volume, "text"), 65000, 9999)),
      sha256(text.subarray(65000, 74999)),
    );
  }
});

testWith(NEEDS, "sparse, extended and much linked files and their streams are read", async () => {
  using temp = tempFolder();
  const hidden = random.bytes(9000);
  const volume = await written(temp, ["-s", 4096], (at) => {
    const file = fs.openSync(at("sparse"), "w");
    for (let i = 0; i < 900; i++) fs.writeSync(file, random.bytes(99), 0, 99, i * 16384);
    fs.closeSync(file);
    fs.writeFileSync(at("extended"), random.bytes(5000));
    fs.truncateSync(at("extended"), 90000);
    fs.writeFileSync(at("host"), "small");
    for (let i = 0; i < 60; i++) fs.linkSync(at("host"), at(`link number ${i}`));
    fs.writeFileSync(at("host:hidden"), hidden);
  });
  assert.deepEqual([volume.mft.problems, volume.table.recordSize], [[], 4096]);
  assert.ok(extentsAt(volume, "sparse").length > 1);
  for (const path of ["sparse", "extended", "host", "link number 59"]) {
    assertEqualsIcat(volume, path);
  }
  assert.equal(sha256(read(openPath(volume, "LINK number 7:hidden"))), sha256(hidden));
});

testWith(NEEDS, "a $MFT so fragmented that it has an attribute list is read whole", async () => {
  using temp = tempFolder();
  const volume = await written(temp, [], (at) => {
    for (let i = 0; i < 2000; i++) fs.writeFileSync(at(`f${i}`), `file ${i}`);
  }, takeEveryOtherCluster);
  assert.ok(extentsAt(volume, "$MFT").length > 1);
  assert.deepEqual(volume.mft.problems, []);
  assert.equal(await volume.mft.sha256, sha256(run("icat", volume.path, 0)));
  assert.equal(String(Buffer.from(read(openPath(volume, "f1999")))), "file 1999");
});

testWith([...NEEDS, "wimlib-imagex", "setfattr"], "WOF-compressed files are read", async () => {
  const text = Buffer.from(Array.from({ length: 9000 }, (_, i) => `line ${i * i}\n`).join(""));
  const content = Buffer.concat([text, random.bytes(40_000), Buffer.alloc(50_000), text]);
  const chunkSizes = [4096, 32768, 8192, 16384];
  using temp = tempFolder();
  const volume = await written(temp, [], (at) => {
    for (const [algorithm, chunkSize] of chunkSizes.entries()) {
      const path = at(algorithm);
      fs.writeFileSync(path, "");
      fs.truncateSync(path, content.length);
      fs.writeFileSync(`${path}:WofCompressedData`, compressedByWimlib(temp, content, chunkSize));
      const point = `0x1700008010000000010000000200000001000000${`0${algorithm}`.padEnd(8, "0")}`;
      run("setfattr", "-h", "-n", "system.ntfs_reparse_data", "-v", point, path);
    }
  });
  for (const path of ["\\0", "\\2", "\\3"]) {
    assert.equal(sha256(read(openPath(volume, path))), sha256(content));
    const part = read(openPath(volume, path), 20_001, 30_000);
    assert.equal(sha256(part), sha256(content.subarray(20_001, 50_001)));
  }
  assert.throws(() => openPath(volume, "\\1"), /LZX/);
});

testWith([...NEEDS, "corpus"], "KAPE's volume is read as the folder that it carries", async () => {
  using temp = tempFolder();
  const { path } = await written(temp, [], (at) => {
    run("cp", "-r", `${corpus("ntfs/timestomp")}/.`, at(""));
    fs.renameSync(at("D/$Extend/$J"), at("D/$Extend/journal"));
  });
  const verdicts = ({ findings }) => findings.map(({ title, verdict }) => [title, verdict]);
  const found = await examine(path);
  assert.deepEqual(verdicts(found), verdicts(await examine(corpus("ntfs/timestomp"))));
  assert.deepEqual(found.coverage.filter(({ kind }) => kind === "mft").map((row) => row.source), [
    "volume/D/$MFT",
  ]);
});
