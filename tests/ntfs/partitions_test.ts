import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { crc32 } from "node:zlib";
import * as fc from "fast-check";
import { EvidenceError, fromBytes } from "../../src/evidence/byte_source.ts";
import { openFile } from "../../src/evidence/file.ts";
import { readPartitionTable } from "../../src/formats/partitions/table.ts";
import { rules } from "../../src/rules/disk/rules.ts";
import { callTool, examine } from "../support/agent.ts";
import { corpus, testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { imageOf, machine, rowFor, run } from "./support.ts";

/** A disk of 256 sectors, with `[type, first, count]` slots in the tables at the given sectors. */
function mbrDisk(tables) {
  const disk = Buffer.alloc(256 * 512);
  for (const [sector, slots] of Object.entries(tables)) {
    const at = Number(sector) * 512;
    slots.forEach(([type, first, count], i) => {
      disk[at + 450 + i * 16] = type;
      disk.writeUInt32LE(first, at + 454 + i * 16);
      disk.writeUInt32LE(count, at + 458 + i * 16);
    });
    disk.writeUInt16LE(0xaa55, at + 510);
  }
  return disk;
}

const fragment = (name) => corpus("ntfs-fragments/partitions", name);
const extents = ({ partitions, sectorSize }) =>
  partitions.map(({ offset, length }) => `${offset / sectorSize}+${length / sectorSize}`);

testWith(["corpus", "mmls"], "partitions equal those of mmls", () => {
  const disks = {
    512: [
      "gpt-512-0p.raw",
      "gpt-512-3p.raw",
      "mbr-512-p1.bin",
      "mbr-512-p1e2.bin",
      "mbr-512-p1e2_2.bin",
      "mbr-win-512.raw",
    ],
    4096: ["mbr-4096-p1e0.bin", "mbr-4096-p1e1.bin"],
  };
  for (const [sectorSize, names] of Object.entries(disks)) {
    for (const name of names) {
      const table = readPartitionTable(openFile(fragment(name)));
      const listed = String(run("mmls", "-a", "-b", sectorSize, fragment(name)))
        .matchAll(/^\d+: +\S+ +(\d+) +\d+ +(\d+)/gm);
      assert.equal(table.sectorSize, Number(sectorSize), name);
      assert.deepEqual(
        extents(table),
        [...listed].map(([, first, count]) => `${+first}+${+count}`),
        name,
      );
    }
  }
});

Deno.test("a looping chain of extended partitions ends, and keeps what it passed", () => {
  const table = readPartitionTable(fromBytes(mbrDisk({
    0: [[5, 10, 200]],
    10: [[7, 1, 9], [5, 10, 10]],
    20: [[7, 1, 9], [5, 0, 10]],
  })));
  assert.deepEqual(extents(table), ["11+9", "21+9"]);
  assert.deepEqual(table.problems, ["the chain of extended partitions loops"]);
});

Deno.test("a GPT of 4,096-byte sectors is read from its backup alone", () => {
  const disk = Buffer.alloc(64 * 4096);
  const [entries, header] = [disk.subarray(62 * 4096, 62 * 4096 + 128), disk.subarray(63 * 4096)];
  entries.fill(1, 0, 16).fill(8, 32, 33).fill(47, 40, 41);
  header.write("EFI PART");
  for (
    const [at, value] of [[12, 92], [24, 63], [32, 1], [72, 62], [80, 1], [84, 128], [
      88,
      crc32(entries),
    ]]
  ) {
    header.writeUInt32LE(value, at);
  }
  header.writeUInt32LE(crc32(header.subarray(0, 92)), 16);
  const table = readPartitionTable(fromBytes(disk));
  assert.deepEqual([table.sectorSize, extents(table), table.gpt.primary.state], [
    4096,
    ["8+40"],
    "zeroed",
  ]);
});

for (
  const [how, from, to, byte, verdict] of [
    ["zeroed with its MBR", 0, 2048 * 512, 0, "provisional"],
    ["overwritten", 512, 34 * 512, 0x41, "provisional"],
    ["without its entries", 1024, 34 * 512, 0, "provisional"],
    ["with one bad byte", 1100, 1101, 0xee, "anomaly"],
  ]
) {
  Deno.test(`a primary GPT ${how} is reported, and the volume is still read`, async () => {
    using temp = tempFolder();
    const result = await examine(
      imageOf(temp, machine(), "gpt", (disk) => disk.fill(byte, from, to)),
      { rules },
    );
    assert.deepEqual(result.findings.map((found) => [found.kind, found.verdict]), [[
      "gpt-wipe",
      verdict,
    ]]);
    assert.equal(rowFor(result, "mft").status, "read");
    assert.match(rowFor(result, "partitions").note, /its backup was used/);
  });
}

Deno.test("the backup that a disk keeps after a change to MBR is no wipe", async () => {
  using temp = tempFolder();
  const path = imageOf(temp, machine(), "gpt", (disk) => {
    disk.fill(0, 512, 34 * 512)[450] = 7;
    disk.writeUInt32LE(2048, 454);
    disk.writeUInt32LE(disk.length / 512 - 4096, 458);
  });
  const result = await examine(path, { rules });
  assert.deepEqual([result.findings, result.complete], [[], true]);
});

Deno.test("a disk with both GPTs wiped says so, and its volume is found", async () => {
  using temp = tempFolder();
  const path = imageOf(
    temp,
    machine(),
    "gpt",
    (disk) => disk.fill(0, 512, 1024).fill(0, disk.length - 512),
  );
  const found = await examine(path, { rules });
  assert.equal(rowFor(found, "partitions").status, "partial");
  assert.match(rowFor(found, "partitions").note, /table is wiped/);
  assert.equal(rowFor(found, "mft").status, "read");
});

Deno.test("locked and unknown volumes are named, and blank and EFI partitions are no gap", async () => {
  using temp = tempFolder();
  const disk = mbrDisk({ 0: [[7, 8, 8], [7, 16, 8], [7, 24, 8], [0xef, 32, 8]] });
  disk.write("-FVE-FS-", 8 * 512 + 3);
  disk.fill(0x5a, 16 * 512, 24 * 512).fill(0x5a, 32 * 512, 40 * 512);
  Deno.writeFileSync(temp.join("d"), disk);
  const { coverage } = await examine(temp.path, { rules });
  assert.deepEqual(coverage.map(({ source, status }) => `${source} ${status}`), [
    "d read",
    "d/p1 unsupported",
    "d/p2 unsupported",
  ]);
  assert.match(coverage[0].note, /p3 \(blank.*p4 \(EFI/);
  assert.match(coverage[1].note, /BitLocker.*Unlock it/);
  const { observations } = await callTool(temp.path, "disk_partitions");
  assert.deepEqual(observations.slice(1).map((found) => found.file_system), [
    "BitLocker",
    null,
    null,
    null,
  ]);
});

Deno.test("a mutated partition table is read or refused with a cause", () => {
  const valid = mbrDisk({
    0: [[5, 1, 200], [7, 210, 9]],
    1: [[7, 1, 9], [5, 10, 10]],
    11: [[7, 1, 9]],
  });
  const place = fc.tuple(
    fc.constantFrom(0, 1, 11),
    fc.integer({ min: 446, max: 511 }),
    fc.nat(255),
  );
  fc.assert(
    fc.property(fc.array(place), (changes) => {
      const disk = Buffer.from(valid);
      for (const [sector, at, byte] of changes) disk[sector * 512 + at] = byte;
      try {
        assert.ok(readPartitionTable(fromBytes(disk)).partitions.every(({ offset }) => offset > 0));
      } catch (error) {
        if (!(error instanceof EvidenceError)) throw error;
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

for (const table of [undefined, "mbr", "gpt"]) {
  Deno.test(`an image (${table}) that was formatted again is not read through old backups`, async () => {
    using temp = tempFolder();
    const start = table === "mbr" ? 2048 * 512 : 0;
    const path = imageOf(temp, machine(), table, (disk) => {
      disk.fill(0, start, start + 65536).write("EXFAT   ", start + 3);
    });
    const result = await examine(path, { rules });
    assert.deepEqual([result.findings, rowFor(result, "ntfs")], [[], undefined]);
    assert.match(rowFor(result, "filesystem").note, /exFAT/);
  });
}
