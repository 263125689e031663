import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { work } from "../../cases/ntfs/everyday.ts";
import { Machine } from "../../cases/ntfs/machine.ts";
import { STORIES, type StoryName, timestompCase } from "../../cases/ntfs/timestomp_cases.ts";
import { FIRST_SECTOR, writeImage, writeStreams } from "../../cases/ntfs/write.ts";
import { testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

const bytesFrom = (program: string, ...args: (string | number)[]) =>
  execFileSync(program, args.map(String), {
    env: { ...Deno.env.toObject(), TZ: "UTC" },
    maxBuffer: 2 ** 26,
  });
const run = (program: string, ...args: (string | number)[]) =>
  bytesFrom(program, ...args).toString();

const FORMATS = [
  { clusterSize: 512, recordSize: 1024, shortNames: true },
  { clusterSize: 4096, recordSize: 1024, firstUsn: 65536 },
  { clusterSize: 2048, recordSize: 4096, logVersion: "1.1" },
  { clusterSize: 65536, recordSize: 4096 },
] as const;

for (const format of FORMATS) {
  const tools = ["fls", "istat", "icat", "usnjls"];
  testWith(tools, `The Sleuth Kit reads a volume of ${Object.values(format).join(", ")}`, () => {
    using temp = tempFolder();
    const image = temp.join("volume.raw");
    const pc = new Machine({ seed: 7, start: "2024-03-01T09:00:00Z", ...format });
    const content = pc.random.bytes(70_000);
    const tool = pc.create("Users/ana/tool.exe", content.subarray(0, 5000));
    const names = Array.from({ length: 300 }, (_, i) => `Many/a rather long name, number ${i}.txt`);
    for (const name of names) pc.create(name, name);
    work(pc, "Users/ana/Documents", 40);
    pc.write(tool.path, content);
    pc.write(`${tool.path}:Zone.Identifier`, "[ZoneTransfer]");
    pc.setTimes(tool.path, { created: "2019-12-07T09:14:00.1234567Z" });
    const gone = pc.delete(pc.create("gone.txt", "was here").path);
    writeImage(pc, image);

    const listing = run("fls", "-r", "-p", image);
    assert.deepEqual(names.filter((name) => !listing.includes(`\t${name}\n`)), []);
    assert.match(listing, new RegExp(`\\* ${gone.entry}-.*\tgone.txt`));
    assert.match(run("istat", image, tool.entry), /Created:\t2019-12-07 09:14:00.1234567/);
    assert.deepEqual(bytesFrom("icat", image, tool.entry), Buffer.from(content));
    const zone = /(\S+):\tUsers\/ana\/tool.exe:Zone.Identifier/.exec(listing)![1];
    assert.equal(run("icat", image, zone), "[ZoneTransfer]");
    // usnjls reads a cluster at a time, and stops at a record that crosses into the next.
    if (format.clusterSize >= 4096) {
      const journal = run("usnjls", image, pc.subject("$Extend/$UsnJrnl").entry);
      assert.match(journal, /BASIC_INFO_CHANGE CLOSE\s+tool.exe/);
      assert.match(journal, /FILE_DELETE CLOSE\s+gone.txt/);
    }
  });
}

testWith(["icat"], "collected streams are the volume's own", () => {
  using temp = tempFolder();
  const image = temp.join("volume.raw");
  writeImage(timestompCase("copy", 3).pc, image);
  writeStreams(timestompCase("copy", 3).pc, temp.path);
  for (const [entry, name] of [[0, "$MFT"], [2, "$LogFile"], [7, "$Boot"]] as const) {
    assert.ok(bytesFrom("icat", image, entry).equals(readFileSync(temp.join(name))), name);
  }
});

for (const table of ["mbr", "gpt"] as const) {
  testWith(["mmls", "fls"], `The Sleuth Kit finds the volume behind a ${table}`, () => {
    using temp = tempFolder();
    const pc = new Machine({ seed: 1, start: "2024-03-01T09:00:00Z" });
    pc.create("note.txt", "hello");
    writeImage(pc, temp.join("disk.raw"), table);
    assert.match(run("mmls", temp.join("disk.raw")), /0000002048 .*(NTFS|Basic data)/);
    assert.match(run("fls", "-o", FIRST_SECTOR, temp.join("disk.raw")), /note.txt/);
  });
}

Deno.test("a story is the same for one seed, and differs for another", () => {
  for (const [seed, name] of (Object.keys(STORIES) as StoryName[]).entries()) {
    const log = (seed: number) => timestompCase(name, seed).pc.driver.log.bytes();
    const first = log(seed);
    assert.ok(first.equals(log(seed)), name);
    assert.ok(!first.equals(log(seed + 100)), name);
  }
});
