import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { work } from "../../cases/ntfs/everyday.ts";
import { writeStreams } from "../../cases/ntfs/write.ts";
import { EvidenceError, fromBytes, read } from "../../src/evidence/byte_source.ts";
import { attempt } from "../../src/formats/attempt.ts";
import { Damage } from "../../src/formats/damage.ts";
import { bodyLinesOf } from "../../src/formats/ntfs/body_lines.ts";
import { parseBoot } from "../../src/formats/ntfs/boot.ts";
import { locateContent, openDense, openRow } from "../../src/formats/ntfs/content.ts";
import { findPath, pathOf } from "../../src/formats/ntfs/file_table.ts";
import { applyFixups } from "../../src/formats/ntfs/fixup.ts";
import { readIndex } from "../../src/formats/ntfs/folder_index.ts";
import { decompressLznt1 } from "../../src/formats/ntfs/lznt1.ts";
import { readMft } from "../../src/formats/ntfs/mft.ts";
import { extentsOf, FILE_NAME } from "../../src/formats/ntfs/record.ts";
import { readVolume } from "../../src/formats/ntfs/volume.ts";
import { examine } from "../support/agent.ts";
import { tempFolder } from "../support/temp.ts";
import { imageOf, machine, rowFor, volumeIn } from "./support.ts";

const pc = machine();
const [outer, inner] = [pc.makeFolder("a"), pc.makeFolder("a/b")];
const leaf = pc.create(`a/b/${"long name ".repeat(20)}.txt`, "content");
work(pc, "docs", 60);

function collectedMft() {
  using temp = tempFolder();
  writeStreams(pc, temp.path);
  return Buffer.from(Deno.readFileSync(temp.join("$MFT")));
}
const MFT = collectedMft();
const at = ({ entry }, byte = 0) => entry * 1024 + byte;
const changed = (change) => change(Buffer.from(MFT));

for (
  const [how, bytes, status, note] of [
    ["empty", Buffer.alloc(0), "failed", /is empty/],
    ["garbage", Buffer.alloc(9000, "junk"), "failed", /no file record/],
    ["zeroed", Buffer.alloc(9000), "failed", /no file record/],
    ["cut inside its first record", MFT.subarray(0, 600), "failed", /cut short/],
    ["cut between records", MFT.subarray(0, at(leaf)), "partial", /cut short/],
    [
      "without its first record",
      changed((b) => b.fill(0, 0, 1024)),
      "partial",
      /zeroed \(at entry 0/,
    ],
    [
      "made to hide a file",
      changed((b) => b.fill(9, at(leaf, 0x20), at(leaf, 0x22))),
      "partial",
      /belongs to no file/,
    ],
    [
      "torn",
      changed((b) => b.fill(9, at(leaf, 1022), at(leaf, 1024))),
      "partial",
      /fails its fixups/,
    ],
    [
      "overwritten in part",
      changed((b) => b.fill(9, at(leaf), at(leaf, 1024))),
      "partial",
      /no FILE signature/,
    ],
    [
      "without a folder",
      changed((b) => b.fill(0, at(inner), at(inner, 1024))),
      "partial",
      /folder is lost/,
    ],
  ]
) {
  Deno.test(`a $MFT that is ${how} is ${status}, with the cause`, async () => {
    using temp = tempFolder();
    Deno.writeFileSync(temp.join("$MFT"), bytes);
    const row = rowFor(await examine(temp.path, { rules: [] }), "mft");
    assert.equal(row.status, status);
    assert.match(row.note, note);
  });
}

Deno.test("a $MFT whose fixups were already applied reads the same", async () => {
  const applied = Buffer.from(MFT);
  for (let start = 0; start < applied.length; start += 1024) {
    applyFixups(applied.subarray(start, start + 1024));
  }
  assert.notDeepEqual(applied, MFT);
  const { table, problems } = await readMft(fromBytes(applied));
  assert.deepEqual([problems, pathOf(table, leaf.entry)], [[], leaf.path]);
});

Deno.test("a file is an orphan when its folder's entry was reused, or its folders loop", async () => {
  const reused = await readMft(
    fromBytes(changed((b) => b.fill(9, at(outer, 0x10), at(outer, 0x11)))),
  );
  assert.equal(pathOf(reused.table, inner.entry), "\\$OrphanFiles\\b");

  const looped = Buffer.from(MFT);
  const { base } = extentsOf(reused.table.record(outer.entry), FILE_NAME)[0].value;
  looped.writeUInt32LE(inner.entry, base);
  looped.writeUInt16LE(inner.sequence, base + 6);
  const paths = async (...entries) => {
    const { table } = await readMft(fromBytes(looped));
    return entries.map((entry) => pathOf(table, entry)).sort();
  };
  assert.deepEqual(await paths(outer.entry, leaf.entry), await paths(leaf.entry, outer.entry));
  assert.match((await paths(leaf.entry))[0], /^\\\$OrphanFiles\\b\\long/);
});

Deno.test("a name with an unpaired surrogate is escaped, and found by its escape", async () => {
  const { table } = await readMft(fromBytes(MFT));
  const bytes = Buffer.from(MFT);
  bytes.writeUInt16LE(0xd800, extentsOf(table.record(outer.entry), FILE_NAME)[0].value.base + 0x42);
  const odd = (await readMft(fromBytes(bytes))).table;
  assert.equal(odd.links.row[findPath(odd, "<U+D800>")], outer.entry);
});

for (
  const [how, table, change, note] of [
    ["boot sector is wiped", undefined, (b) => b.fill(0, 0, 8192), /backup was used/],
    [
      "partition's boot sector is wiped",
      "mbr",
      (b) => b.fill(0, 2048 * 512, 2049 * 512),
      /backup was used/,
    ],
    [
      "first record is wiped",
      undefined,
      (b) => b.fill(0, parseBoot(b).mftOffset, parseBoot(b).mftOffset + 1024),
      /\$MFTMirr/,
    ],
    ["end is cut off", undefined, (b) => b.subarray(0, b.length - 8192), /image is cut short/],
  ]
) {
  Deno.test(`a volume whose ${how} is partial, and its files are read`, async () => {
    using temp = tempFolder();
    const result = await examine(imageOf(temp, pc, table, change), { rules: [] });
    assert.equal(rowFor(result, "ntfs").status, "partial");
    assert.match(rowFor(result, "ntfs").note, note);
    assert.ok(rowFor(result, "mft").records > 30);
  });
}

Deno.test("a record that the volume's bitmap calls used and that is zeroed shows as damage", async () => {
  using temp = tempFolder();
  const path = imageOf(temp, pc, undefined, (bytes) => {
    const start = bytes.indexOf(MFT.subarray(at(leaf), at(leaf, 1024)));
    bytes.fill(0, start, start + 1024);
  });
  assert.match(rowFor(await examine(path, { rules: [] }), "mft").note, /record is zeroed/);
});

Deno.test("a stretch of an image that cannot be read costs only its own records", async () => {
  using temp = tempFolder();
  const image = fromBytes(Deno.readFileSync(imageOf(temp, pc)));
  const bad = parseBoot(read(image, 0, 512)).mftOffset + 60 * 1024;
  const readInto = (target, offset) => {
    if (offset <= bad && bad < offset + target.length) throw new EvidenceError("bad chunk");
    return image.readInto(target, offset);
  };
  const { mft, table } = await readVolume({ size: image.size, readInto });
  assert.match(mft.problems[0], /as zeros: bad chunk/);
  assert.equal(pathOf(table, leaf.entry), leaf.path);
});

Deno.test("a mutated volume is read or refused with a cause, whatever is asked of it", async () => {
  using temp = tempFolder();
  const image = Deno.readFileSync(imageOf(temp, pc));
  const { mftOffset } = parseBoot(image);
  const place = fc.oneof(
    {
      weight: 30,
      arbitrary: fc.tuple(fc.nat(60), fc.nat(500)).map(([entry, byte]) =>
        mftOffset + entry * 1024 + byte
      ),
    },
    fc.nat(80),
  );
  const changes = fc.array(fc.tuple(place, fc.nat(255)), { minLength: 60, maxLength: 200 });
  await fc.assert(
    fc.asyncProperty(changes, async (edits) => {
      const saved = edits.map(([offset]) => image[offset]);
      for (const [offset, byte] of edits) image[offset] = byte;
      try {
        const volume = await readVolume(fromBytes(image));
        const { table, clusters } = volume;
        for (const link of table.links.all()) {
          const row = table.links.row[link];
          assert.ok(bodyLinesOf(table, link).length > 0);
          readIndex(table.record(row), clusters, new Damage());
          for (const open of [openRow, openDense]) {
            attempt(() => read(open(volume, row, ""), 0, 9000));
          }
        }
      } catch (error) {
        if (!(error instanceof EvidenceError)) throw error;
      }
      edits.forEach(([offset], i) => image[offset] = saved[i]);
    }),
    { seed: 1, numRuns: 150, endOnFailure: true },
  );
});

Deno.test("LZNT1 expands an overlapping match, and refuses one that starts before its chunk", () => {
  const output = new Uint8Array(4096);
  decompressLznt1(Uint8Array.of(0x04, 0xb0, 0b100, 97, 98, 0x03, 0x10), output);
  assert.equal(Buffer.from(output).toString("latin1", 0, 9), "abababab\0");
  assert.throws(
    () => decompressLznt1(Uint8Array.of(0x03, 0xb0, 0b10, 97, 0x03, 0x10), output),
    EvidenceError,
  );
});

Deno.test("a journal that runs past the end of the image is read as far as it goes", async () => {
  using temp = tempFolder();
  const pc = machine();
  for (let i = 0; i < 200; i++) pc.create(`\\file ${i}.txt`);
  const volume = await volumeIn(imageOf(temp, pc));
  const row = volume.table.links.row[findPath(volume.table, "\\$Extend\\$UsnJrnl")];
  const { offset } = locateContent(volume, row, "$J", 8192, 1);
  const cut = imageOf(temp, pc, undefined, (bytes) => bytes.subarray(0, offset));
  const { status, records, note } = rowFor(await examine(cut, { rules: [] }), "usn");
  assert.equal(status, "partial");
  assert.ok(records > 50);
  assert.match(note, /first at offset 8192.*past the end of the image/);
});
