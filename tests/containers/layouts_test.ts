import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { locateEvidence } from "../../src/clerk/evidence.ts";
import { sha256 } from "../../src/crypto/digest.ts";
import { corpus, testWith } from "../support/needs.ts";
import { convert, folderWith, media, run, survey, zipOf } from "./support.ts";

const MIB = 1024 * 1024;
const volume = () => Buffer.from(Deno.readFileSync(corpus("ntfs/copies/volume.dd")));

testWith(["corpus", "sgdisk"], "the volume of a deleted partition is read", async () => {
  const disk = Buffer.concat([Buffer.alloc(MIB), volume(), Buffer.alloc(3 * MIB), volume()]);
  using temp = folderWith({ "pc.dd": Buffer.concat([disk, Buffer.alloc(MIB)]) });
  run(temp.path, "sgdisk", "-n", "1:2048:+7M", "pc.dd");
  using found = await survey(temp.path);
  assert.match(found.row("pc.dd"), /^read: unlisted1, at offset 11534336, is an NTFS volume/);
  assert.deepEqual([...found.inventory.volumes.keys()], ["pc.dd/p1", "pc.dd/unlisted1"]);
});

testWith(["corpus"], "an image whose start was overwritten is read, in a zip too", async () => {
  const files = {
    "disk.dd": Buffer.concat([media(63 * 512), volume(), Buffer.alloc(MIB)]),
    "volume.img": Buffer.concat([media(512), volume().subarray(512)]),
  };
  using temp = folderWith({ "a.zip": await zipOf(files, 1) });
  using found = await survey(temp.path);
  assert.match(found.row("a.zip/disk.dd"), /^partial: its partition table is wiped/);
  for (const id of ["disk.dd/unlisted1", "volume.img"]) {
    assert.equal(found.row(`a.zip/${id}/$MFT`), "read");
  }
});

Deno.test("an image in which nothing is known is a gap, and a photograph is not", async () => {
  const noise = media(MIB);
  using temp = folderWith({
    "a.dd": noise,
    "b.001": noise,
    "c.003": noise,
    "photo.raw": media(MIB + 7),
  });
  using found = await survey(temp.path);
  assert.match(found.row("a.dd"), /^unsupported: .*encrypted or wiped/);
  assert.match(found.row("b.001/b"), /^unsupported: .*encrypted or wiped/);
  assert.match(found.row("c.003"), /^failed: the first segment/);
  assert.equal(found.row("photo.raw"), "");
});

testWith(["corpus", "split"], "a small image is hashed, in every segment", async () => {
  using temp = folderWith({ whole: volume() });
  run(temp.path, "split", "-d", "-b", "4M", "whole", "pc.");
  using found = await survey(temp.path);
  for (const name of ["whole", "pc.00", "pc.01"]) {
    const row = found.inventory.coverage.find(({ source }) => source === name);
    assert.equal(row.sha256, sha256(Deno.readFileSync(temp.join(name))), name);
  }
  assert.equal(found.row("pc.00/pc/$MFT"), "read");
});

Deno.test("one file brings its segments and its index, and nothing else", () => {
  const sets = ["a.s01 a.s02", "a.aa a.ab a.ac", "a.00 a.01", "$J $J.idx"].map((s) => s.split(" "));
  using temp = folderWith(Object.fromEntries([...sets.flat(), "a.db"].map((name) => [name, ""])));
  for (const [first, ...rest] of sets) {
    const { companions } = locateEvidence(temp.join(first));
    assert.deepEqual(companions, rest.map((name) => Deno.realPathSync(temp.join(name))));
  }
});

testWith(["corpus"], "a renamed journal that starts with zeros is found in a zip", async () => {
  const journal = Deno.readFileSync(corpus("ntfs/timestomp/D/$Extend/$J"));
  const zip = await zipOf({ "copy.bin": Buffer.concat([Buffer.alloc(MIB), journal]) });
  using temp = folderWith({ "a.zip": zip });
  using found = await survey(temp.path);
  assert.equal(found.row("a.zip/copy.bin"), "read");
});

testWith(["corpus"], "an export that lost a column, or its rows, fails aloud", async () => {
  const name = "20201213145634_MFTECmd_$MFT_Output.csv";
  const text = Deno.readTextFileSync(corpus(`ntfs/timestomp-exports/${name}`));
  using temp = folderWith({
    "column.csv": text.replace(",FileName,", ",Name,"),
    "header.csv": text.split("\n")[0],
    [name]: "",
    "body.csv": "0;C:/a.txt;40-128-1;r/rrwxrwxrwx;0;0;5;1;1;1;1",
  });
  using found = await survey(temp.path);
  assert.match(found.row("column.csv"), /^failed: it is MFTECmd \$MFT output without FileName/);
  assert.match(found.row("header.csv"), /^failed: .*lists no files/);
  assert.match(found.row("body.csv"), /^failed: it is a bodyfile that/);
  assert.match(found.row(name), /^failed: it is empty/);
});

testWith(["corpus", "sgdisk", "qemu-img"], "a GPT's backup is found in a padded VHD", async () => {
  using temp = folderWith({ raw: Buffer.concat([Buffer.alloc(MIB), volume(), Buffer.alloc(MIB)]) });
  run(temp.path, "sgdisk", "-n", "1:2048:+7M", "raw");
  Deno.writeFileSync(temp.join("raw"), Deno.readFileSync(temp.join("raw")).fill(0, 0, 34 * 512));
  convert(temp.path, "raw", "pc.vhd", "subformat=dynamic");
  using found = await survey(temp.join("pc.vhd"));
  assert.match(found.row("pc.vhd/disk"), /^partial: the primary GPT is zeroed, so its backup/);
});
