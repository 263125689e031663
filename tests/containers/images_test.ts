import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import * as fc from "fast-check";
import { type ByteSource, EvidenceError, fromBytes, read } from "../../src/evidence/byte_source.ts";
import { openEwf } from "../../src/formats/ewf/image.ts";
import { segmentName } from "../../src/formats/ewf/names.ts";
import { openVhd } from "../../src/formats/vhd/vhd.ts";
import { openVhdx } from "../../src/formats/vhd/vhdx.ts";
import { testWith } from "../support/needs.ts";
import { acquire, bootSector, convert, folderWith, media, run, survey } from "./support.ts";

const MiB = 1024 * 1024;
const MEDIA = media(5 * MiB + 1536);

function change(path: string, edit: (bytes: Buffer) => Uint8Array | void): void {
  const bytes = Buffer.from(Deno.readFileSync(path));
  Deno.writeFileSync(path, edit(bytes) ?? bytes);
}

function acquired(...options: string[]) {
  const temp = folderWith({ "in.raw": MEDIA, "other/$Boot": bootSector() });
  acquire(temp.path, "in.raw", ...options);
  return temp;
}

testWith(["ewfacquire"], "a split E01 gives the acquired bytes, in every dialect", async () => {
  for (
    const options of [
      "encase6 -c fast",
      "encase6 -c none -b 16",
      "ftk -c fast",
      "encase1 -c none",
      "smart",
    ]
  ) {
    using temp = acquired("-f", ...options.split(" "));
    using found = await survey(temp.path);
    const id = options === "smart" ? "pc.s01" : "pc.E01";
    assert.equal(found.row(id), "read", options);
    assert.ok(MEDIA.equals(await found.bytes(`${id}/disk`)), options);
    assert.ok(
      MEDIA.subarray(32_760, 70_000).equals(await found.bytes(`${id}/disk`, 32_760, 37_240)),
    );
    assert.match(found.row(`${id}/disk`), /^unsupported: .*no partition table or file system/);
  }
});

Deno.test("segments after E99 are named as EnCase names them", () => {
  const names = [2, 99, 100, 126, 776].map((number) => segmentName("pc.E01", number));
  assert.deepEqual(names, ["pc.E02", "pc.E99", "pc.EAA", "pc.EBA", "pc.FAA"]);
  assert.equal(segmentName("pc.e01", 101), "pc.eab");
});

testWith(
  ["ewfacquire"],
  "on request every segment is hashed and the stored hash compared",
  async () => {
    using temp = acquired("-c", "fast", "-d", "sha1");
    const md5 = createHash("md5").update(MEDIA).digest();
    using sound = await survey(temp.path, { hashImages: true });
    assert.match(sound.row("pc.E01"), /^read: .*SHA1 \w+ matches/);
    assert.ok(sound.row("pc.E01").includes(`MD5 ${md5.toString("hex")} matches`));
    const segments = sound.inventory.coverage.filter(({ kind }) => kind === "e01");
    assert.ok(segments.length > 2);
    for (const { source, sha256 } of segments) {
      assert.equal(
        sha256,
        createHash("sha256").update(Deno.readFileSync(temp.join(source))).digest("hex"),
      );
    }
    change(
      temp.join(segments.at(-1)!.source),
      (bytes) => void (bytes[bytes.lastIndexOf(md5)] ^= 1),
    );
    using altered = await survey(temp.path, { hashImages: true });
    assert.match(altered.row("pc.E01"), /^partial: its stored MD5 \w+ does not match/);
  },
);

testWith(["ewfacquire"], "a lost E01 segment is named, and costs only its own bytes", async () => {
  using another = acquired("-c", "none", "-B", String(4 * MiB));
  const faults: [RegExp, (path: string) => void][] = [
    [/pc.E03 is missing/, (path) => Deno.removeSync(path)],
    [/pc.E03 is damaged: .*cut short/, (path) => Deno.truncateSync(path, 5000)],
    [/pc.E03 is damaged: it has no EWF signature/, (path) => change(path, (b) => b.fill(0))],
    [/pc.E03 belongs to another image/, (path) => Deno.copyFileSync(another.join("pc.E03"), path)],
  ];
  for (const [cause, harm] of faults) {
    using temp = acquired("-c", "none");
    harm(temp.join("pc.E03"));
    using found = await survey(temp.path);
    assert.match(found.row("pc.E01"), new RegExp(`^partial: segment ${cause.source}`));
    await assert.rejects(found.bytes("pc.E01/disk"), cause);
    assert.ok(MEDIA.subarray(0, MiB).equals(await found.bytes("pc.E01/disk", 0, MiB)));
    assert.ok(MEDIA.subarray(4 * MiB).equals(await found.bytes("pc.E01/disk", 4 * MiB)));
    assert.equal(found.row("other/$Boot"), "read");
  }
});

testWith(
  ["ewfacquire"],
  "a changed chunk fails its checksum, and a table has a mirror",
  async () => {
    for (const compression of ["none", "fast"]) {
      using temp = acquired("-c", compression);
      change(temp.join("pc.E01"), (bytes) => void (bytes[bytes.indexOf("table\0") + 104] ^= 1));
      change(temp.join("pc.E02"), (bytes) => void (bytes[500_000] ^= 1));
      using found = await survey(temp.path);
      assert.ok(MEDIA.subarray(0, MiB).equals(await found.bytes("pc.E01/disk", 0, MiB)));
      await assert.rejects(found.bytes("pc.E01/disk"), /pc.E02 is damaged: the chunk .* checksum/);
    }
  },
);

testWith(["ewfacquire"], "segments without their first one fail aloud", async () => {
  using temp = acquired("-c", "fast");
  Deno.removeSync(temp.join("pc.E01"));
  using found = await survey(temp.path);
  assert.match(found.row("pc.E02"), /^failed: it is segment 2 of an image whose first is missing/);
});

Deno.test("split raw is joined, and a missing segment does not shift the rest", async () => {
  const part = (i: number) => MEDIA.subarray(i * 2 * MiB, (i + 1) * 2 * MiB);
  using temp = folderWith({
    ...Object.fromEntries(["000", "001", "002"].map((ending, i) => [`a.dd.${ending}`, part(i)])),
    ...Object.fromEntries(["aa", "ab", "ac"].map((ending, i) => [`b.${ending}`, part(i)])),
    "c.001": part(0),
    "c.003": part(2),
    "d.002": part(1),
  });
  using found = await survey(temp.path);
  for (const id of ["a.dd.000/a.dd", "b.aa/b"]) assert.ok(MEDIA.equals(await found.bytes(id)));
  assert.match(found.row("c.001"), /^partial: segment c.002 is missing/);
  assert.ok(part(2).equals(await found.bytes("c.001/c", 4 * MiB)));
  assert.match(found.row("d.002"), /^failed: the first segment/);
});

testWith(
  ["qemu-img"],
  "VHD and VHDX give the disk's bytes, and say when they are cut",
  async () => {
    const disk = Buffer.concat([
      MEDIA.subarray(0, 3 * MiB),
      Buffer.alloc(5 * MiB),
      MEDIA.subarray(0, MiB),
    ]);
    using temp = folderWith({ "in.raw": disk });
    convert(temp.path, "in.raw", "fixed.vhd", "subformat=fixed,force_size=on");
    convert(temp.path, "in.raw", "dynamic.vhd", "subformat=dynamic,force_size=on");
    convert(temp.path, "in.raw", "dynamic.vhdx", "block_size=1M");
    using found = await survey(temp.path);
    for (const id of ["fixed.vhd", "dynamic.vhd", "dynamic.vhdx"]) {
      assert.equal(found.row(id), "read");
      assert.ok(disk.equals(await found.bytes(`${id}/disk`)), id);
      Deno.truncateSync(temp.join(id), Deno.statSync(temp.join(id)).size - 2.5 * MiB);
    }
    using cut = await survey(temp.path);
    for (const id of ["fixed.vhd", "dynamic.vhd", "dynamic.vhdx"]) {
      assert.match(cut.row(id), /^partial: .*cut short/, id);
    }
  },
);

testWith(
  ["qemu-img"],
  "a VHDX is read past its first 4 GiB, where its table has a gap",
  async () => {
    using temp = folderWith({});
    run(temp.path, "qemu-img", "create", "-f", "vhdx", "-o", "block_size=1M", "big.vhdx", "9G");
    run(temp.path, "qemu-io", "-c", "write -P 7 8200M 512", "big.vhdx");
    using found = await survey(temp.path);
    assert.deepEqual([...await found.bytes("big.vhdx/disk", 8200 * MiB - 1, 2)], [0, 7]);
  },
);

testWith(["qemu-img"], "images that are not read are named, with what to do", async () => {
  using temp = folderWith({});
  for (const [format, name] of [["qcow2", "a.img"], ["vmdk", "b.vmdk"], ["vpc", "c.vhd"]]) {
    run(temp.path, "qemu-img", "create", "-f", format, name, "1M");
  }
  change(temp.join("c.vhd"), (bytes) => {
    const footer = bytes.subarray(-512);
    footer.writeUInt32BE(4, 60);
    footer.writeUInt32BE(footer.readUInt32BE(64) - 1, 64);
  });
  using found = await survey(temp.path);
  assert.match(found.row("a.img"), /^unsupported: a QCOW image .*qemu-img convert/);
  assert.match(found.row("b.vmdk"), /^unsupported: a sparse VMDK .*qemu-img convert/);
  assert.match(found.row("c.vhd"), /^unsupported: a differencing disk .*Merge-VHD/);
});

testWith(
  ["ewfacquire", "qemu-img"],
  "a mutated image is read or refused, and nothing else",
  async () => {
    using temp = folderWith({ "in.raw": MEDIA.subarray(200_000, 200_000 + 128 * 1024) });
    acquire(temp.path, "in.raw", "-c", "fast");
    convert(temp.path, "in.raw", "pc.vhd", "force_size=on");
    convert(temp.path, "in.raw", "pc.vhdx", "block_size=1M");
    const alone = () => Promise.resolve(undefined);
    const formats: [string, number[], (file: ByteSource) => ByteSource | Promise<ByteSource>][] = [
      ["pc.E01", [0, 1500, -1500], async (file) => (await openEwf("pc.E01", file, alone)).media],
      ["pc.vhd", [0, 1500, -512], (file) => openVhd(file).disk],
      ["pc.vhdx", [2 * MiB, 3 * MiB, 3 * MiB + 65_536], (file) => openVhdx(file).disk],
    ];
    for (const [name, places, open] of formats) {
      const bytes = Deno.readFileSync(temp.join(name));
      const edit = fc.tuple(
        fc.constantFrom(...places),
        fc.nat(name === "pc.vhdx" ? 60 : 1500),
        fc.nat(255),
      );
      const flip = (edits: number[][]) =>
        edits.forEach(([place, at, mask]) =>
          bytes[(bytes.length + place + at) % bytes.length] ^= mask
        );
      const property = fc.asyncProperty(fc.array(edit, { maxLength: 3 }), async (edits) => {
        flip(edits);
        try {
          read(await open(fromBytes(bytes)), 0, MiB);
        } catch (error) {
          assert.ok(error instanceof EvidenceError, String(error));
        } finally {
          flip(edits);
        }
      });
      await fc.assert(property, { seed: 3, numRuns: 80 });
    }
  },
);
