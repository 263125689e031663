import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { testWith } from "../support/needs.ts";
import { bootSector, folderWith, media, run, survey, zipOf } from "./support.ts";

const BOOT = bootSector();
const NOISE = media(700_000);

testWith(["7z"], "zip members are read however they were packed", async () => {
  using input = folderWith({ "C/$Boot": BOOT, "C/é, %4Admin.bin": NOISE });
  using temp = folderWith({});
  const methods = ["-mm=Copy", "-mm=Deflate", "-mm=Deflate64", "-psecret", "-psecret -mem=AES256"];
  methods.forEach((m, i) =>
    run(input.path, "7z", "a", "-tzip", ...m.split(" "), temp.join(`${i}.zip`), "C")
  );
  using found = await survey(temp.path, { password: "secret" });
  // Only what is recognised, and is not stored as it is, has been written out.
  assert.equal([...Deno.readDirSync(found.scratch)].length, methods.length - 1);
  for (const [i, method] of methods.entries()) {
    assert.equal(found.row(`${i}.zip/C/$Boot`), "read", method);
    assert.ok(NOISE.equals(await found.bytes(`${i}.zip/C/é, %4Admin.bin`)), method);
    assert.equal(found.inventory.file(`${i}.zip/C/$Boot`).diskPath, undefined);
  }
  using without = await survey(temp.path);
  assert.match(without.row("4.zip"), /^unsupported: it is encrypted: give its password/);
  using wrong = await survey(temp.path, { password: "guess" });
  assert.match(wrong.row("4.zip"), /^failed: .*password that was given does not open it/);
});

testWith(["7z"], "archives that are not read are named, with what to do", async () => {
  using temp = folderWith({
    noise: NOISE,
    "a.ad1": "ADSEGMENTEDFILE\0",
    "a.aff4": await zipOf({ a: "" }),
  });
  run(temp.path, "7z", "a", "-mx=1", "a.7z", "noise");
  run(temp.path, "7z", "a", "-mm=BZip2", "a.zip", "noise");
  using found = await survey(temp.path);
  for (const id of ["a.7z", "a.zip/noise"]) assert.match(found.row(id), /^unsupported: .*`7z x`/);
  for (const id of ["a.ad1", "a.aff4"]) assert.match(found.row(id), /^unsupported: an A.* export/);
});

testWith(["tar"], "tar and gzip are opened, with long names", async () => {
  const name = `${"long/".repeat(70)}$Boot`;
  using input = folderWith({ [name]: BOOT });
  using temp = folderWith({
    "$Boot.gz": gzipSync(BOOT),
    "cut/$Boot.gz": gzipSync(NOISE).subarray(0, 90_000),
  });
  for (const format of ["gnu", "pax"]) {
    run(input.path, "tar", `--format=${format}`, "-czf", temp.join(`${format}.tgz`), ".");
  }
  using found = await survey(temp.path);
  for (const id of ["$Boot.gz/$Boot", `gnu.tgz/gnu.tar/${name}`, `pax.tgz/pax.tar/${name}`]) {
    assert.equal(found.row(id), "read", id);
  }
  assert.match(found.row("cut/$Boot.gz/$Boot"), /^failed: the gzip file is damaged or cut short/);
});

Deno.test("Velociraptor's names are decoded and its holes put back", async () => {
  const ranges = [
    { file_length: 3, length: 3 },
    { file_offset: 3, original_offset: 3, length: 4 },
    {
      file_offset: 3,
      original_offset: 7,
      file_length: 2,
      length: 2,
    },
  ];
  const drive = "uploads/ntfs/%5C%5C.%5CC%3A";
  using temp = folderWith({
    "v.zip": await zipOf({
      [`${drive}/a%254b`]: "abcde",
      [`${drive}/a%254b.idx`]: JSON.stringify({ ranges }),
      [`${drive}/cut`]: "abcd",
      [`${drive}/cut.idx`]: ranges.map((range) => JSON.stringify(range)).join("\n"),
    }),
  });
  using found = await survey(temp.path);
  assert.equal(String(await found.bytes("v.zip/uploads/ntfs/\\\\.\\C:/a%4b")), "abc\0\0\0\0de");
  assert.match(found.row("v.zip/uploads/ntfs/\\\\.\\C:/cut"), /^failed: .*\.idx lists 5/);
});

Deno.test("a member that is known only by its end is found", async () => {
  const volume = Buffer.concat([Buffer.alloc(100_000 * 512), BOOT]);
  using temp = folderWith({ "wiped.gz": gzipSync(volume, { level: 1 }) });
  using found = await survey(temp.path);
  assert.equal(found.inventory.sources.get("wiped.gz/wiped")?.kind.kind, "ntfs");
});

Deno.test("documents, and archives of nothing that we know, are not evidence", async () => {
  const plain = await zipOf({ "notes.txt": "nothing" });
  using temp = folderWith({
    "a.docx": plain.subarray(0, 40),
    "b.jar": plain,
    "c.zip": plain,
    "d.log.gz": gzipSync("text"),
    "e.001": "text",
    "._pc.E01": "\0\x05\x16\x07",
  });
  using found = await survey(temp.path);
  assert.deepEqual(found.inventory.coverage, []);
});

Deno.test("a bad archive is named with its cause, and the rest is still examined", async () => {
  const good = await zipOf({ "$Boot": BOOT, noise: NOISE }, 0);
  const flipped = Buffer.from(good);
  flipped[flipped.indexOf("NTFS") + 100] ^= 1;
  const escaping = Buffer.from(await zipOf({ "xx/$Boot": BOOT, "C/$Boot": BOOT })).toString(
    "latin1",
  );
  let deep = await zipOf({ "$Boot": BOOT });
  for (let i = 0; i < 12; i++) deep = await zipOf({ "z.zip": deep });
  const bomb = Buffer.from(await zipOf({ "$MFT": "FILE" }));
  bomb.writeUInt32LE(4e9, bomb.indexOf("PK\x01\x02") + 24);
  const liar = Buffer.from(await zipOf({ "$MFT": Buffer.alloc(1e6) }));
  liar.writeUInt32LE(2000, liar.indexOf("PK\x01\x02") + 24);
  using temp = folderWith({
    "bomb.zip": bomb,
    "cut.zip": good.subarray(0, 300_000),
    "deep.zip": deep,
    "empty.zip": "",
    "escaping.zip": Buffer.from(escaping.replaceAll("xx/", "../"), "latin1"),
    "flipped.zip": flipped,
    "good.zip": good,
    "liar.zip": liar,
  });
  using found = await survey(temp.path);
  assert.match(found.row("bomb.zip"), /^failed: bomb.zip expands to more than 2000 times/);
  for (const id of ["cut.zip", "empty.zip"]) {
    assert.match(found.row(id), /^failed: the zip is cut short/);
  }
  assert.match(found.row(`deep.zip${"/z.zip".repeat(10)}`), /^failed: .*nested more than 10 deep/);
  assert.match(found.row("escaping.zip"), /^partial: a member named with "\.\.".*\.\.\/\$Boot/);
  assert.match(found.row("flipped.zip/$Boot"), /^failed: .*fails its checksum/);
  assert.match(found.row("liar.zip/$MFT"), /^failed: the zip is damaged/);
  for (const id of ["good.zip/$Boot", "escaping.zip/C/$Boot"]) assert.equal(found.row(id), "read");
});

Deno.test("a mutated zip never gives other bytes as sound", async () => {
  const sound = await zipOf({ "C/$Boot": BOOT });
  using temp = folderWith({});
  const property = fc.asyncProperty(fc.nat(sound.length - 1), fc.nat(255), async (at, byte) => {
    Deno.writeFileSync(temp.join("a.zip"), sound.with(at, byte));
    using found = await survey(temp.path);
    for (const { source, kind, status, note } of found.inventory.coverage) {
      assert.doesNotMatch(note ?? "", /reader stopped/);
      if (kind === "boot" && status === "read") assert.ok(BOOT.equals(await found.bytes(source)));
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 150 });
});
