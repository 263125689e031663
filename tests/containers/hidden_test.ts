// Evidence that lies inside something that does not look like a container.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { Machine } from "../../cases/ntfs/machine.ts";
import { writeImage } from "../../cases/ntfs/write.ts";
import { writeProgram } from "../../cases/windows/program.ts";
import { customJumpList, LINK } from "../fuzz/samples.ts";
import { corpus, testWith } from "../support/needs.ts";
import { bootSector, folderWith, run, survey, zipOf } from "./support.ts";

const behindProgram = (archive: Uint8Array) => Buffer.concat([writeProgram("unpack"), archive]);

Deno.test("a self-extracting zip is read, but not among a drive's installers", async () => {
  const packed = behindProgram(await zipOf({ $Boot: bootSector() }));
  const setup = behindProgram(await zipOf({ "readme.txt": "Install me" }));
  using temp = folderWith({
    "pc.exe": packed,
    "setup.exe": setup,
    "C/Temp/a.exe": packed,
    "mount/Drivers/a.exe": packed,
    "mount/Windows/win.ini": "",
    "ana/Downloads/a.exe": packed,
    "ana/AppData/Local/Temp/a.exe": packed,
  });
  using found = await survey(temp.path);
  assert.deepEqual([...found.inventory.sources.keys()].sort(), ["pc.exe", "pc.exe/$Boot"]);
  assert.equal(found.row("pc.exe/$Boot"), "read");
});

testWith(["7z"], "a self-extracting 7z is named", async () => {
  using made = folderWith({ a: "text" });
  run(made.path, "7z", "a", "a.7z", "a");
  using temp = folderWith({ "pc.exe": behindProgram(readFileSync(made.join("a.7z"))) });
  using found = await survey(temp.path);
  assert.match(found.row("pc.exe"), /^unsupported: a 7z archive/);
});

testWith(["corpus"], "a renamed WebCache is known in a zip", async () => {
  const bytes = readFileSync(corpus("artifacts/browser/webcache/WebCacheV01.dat"));
  using temp = folderWith({ "a.zip": await zipOf({ "copy.bin": bytes }) });
  using found = await survey(temp.path);
  assert.equal(found.inventory.sources.get("a.zip/copy.bin").kind.kind, "browser");
});

Deno.test("a disk image in a volume is named, and is a gap unless it is a program's own", async () => {
  const rowWith = async (path: string) => {
    using temp = folderWith({});
    const pc = new Machine({ seed: 1, start: "2024-01-01T00:00:00Z" });
    pc.create(path, 4096);
    writeImage(pc, temp.join("pc.raw"));
    using found = await survey(temp.path);
    return found.row("pc.raw");
  };
  assert.match(await rowWith("Users/ana/Desktop/pc2.E01"), /^unsupported: .*pc2\.E01 \| read$/);
  assert.match(await rowWith("Users/ana/AppData/Local/ext4.vhdx"), /^read: .*ext4\.vhdx$/);
  assert.equal(await rowWith("Users/ana/adder.vhd"), "read");
});

Deno.test("a custom jump list with a zeroed link is partial", async () => {
  const rowWith = async (from: number, to: number) => {
    using temp = folderWith({
      "a.customDestinations-ms": Buffer.from(customJumpList()).fill(0, from, to),
    });
    using found = await survey(temp.path);
    return found.row("a.customDestinations-ms");
  };
  const [start, end] = [36, 36 + LINK.length];
  assert.equal(await rowWith(0, 0), "read");
  for (const from of [12, start, start + 20]) assert.match(await rowWith(from, end), /^partial/);
});
