import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { processCreated } from "../../cases/evtx/events.ts";
import { writeLog } from "../../cases/evtx/writer.ts";
import { writeImage, writeStreams } from "../../cases/ntfs/write.ts";
import { openRow } from "../../src/formats/ntfs/content.ts";
import { DATA, extentsOf } from "../../src/formats/ntfs/record.ts";
import { openAttribute } from "../../src/formats/ntfs/stream.ts";
import { formatTime } from "../../src/formats/time.ts";
import { rules } from "../../src/rules/disk/rules.ts";
import { callTool, examine } from "../support/agent.ts";
import { corpus, testWith, which } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { imageOf, machine, program, rowFor, run, volumeIn } from "./support.ts";

const pc = machine({ firstUsn: 2 ** 38 });
const notes = pc.create("Users/ana/notes.txt", "hello");
const big = pc.create("Users/ana/deep/a|b.bin", Buffer.alloc(9000, 0xfe));
pc.write("Users/ana/notes.txt:Zone.Identifier", "[ZoneTransfer]");
pc.at("2024-06-01T00:00:00Z").create("Users/ana/deep/gone.txt", Buffer.alloc(5000, "x"));
pc.delete("Users/ana/deep/gone.txt");

const paths = ({ observations }) => observations.map(({ path }) => path).sort();

Deno.test("the disk tools list, describe and read the files of a volume", async () => {
  using temp = tempFolder();
  const image = imageOf(temp, pc, "gpt");
  const call = (tool, args) => callTool(image, tool, args);
  const first = async (tool, args) => (await call(tool, args)).observations[0];

  assert.partialDeepStrictEqual(await first("disk_fs_info", {}), {
    file_system: "NTFS",
    cluster_size: 4096,
    version: "3.1",
  });
  assert.deepEqual(paths(await call("disk_list_files", { path: "users/ANA" })), [
    "\\Users\\ana\\deep",
    notes.path,
  ]);
  assert.equal((await call("disk_list_files", { path: "Users", recursive: true })).total, 5);
  assert.deepEqual(paths(await call("disk_list_files", { recursive: true, deleted: true })), [
    "\\Users\\ana\\deep\\gone.txt",
  ]);
  assert.match((await call("disk_list_files", { path: "nowhere" })).error, /lists no "nowhere"/);
  assert.deepEqual(paths(await call("find_files", { names: ["NOTES.TXT"] })), [notes.path]);
  assert.partialDeepStrictEqual(await first("disk_file_metadata", { path: notes.path }), {
    ...notes,
    size: 5,
    times: { created: formatTime(pc.times(notes.path).created) },
    streams: [{ name: "Zone.Identifier", size: 14 }],
  });
  assert.equal((await first("disk_read_file", { entry: notes.entry, start: 1 })).content, "ello");
  assert.equal((await first("disk_read_file", { path: big.path, start: 8998 })).content, "fefe");
  assert.partialDeepStrictEqual(
    await first("disk_read_file", { path: "Users/ana/deep/gone.txt", length: 3 }),
    { content: "xxx", deleted: true },
  );
  assert.match((await call("disk_read_file", { path: "Users" })).error, /has no content/);
  assert.deepEqual(paths(await call("timeline_bodyfile", { from: "2024-05-01T00:00:00Z" })), [
    "\\Users\\ana\\deep",
    "\\Users\\ana\\deep\\gone.txt",
  ]);
  const { observations } = await call("timeline_bodyfile", {});
  assert.match(
    observations.find(({ path }) => path === big.path).lines[1],
    /^0\|\/Users\/ana\/deep\/a%7Cb.bin\|/,
  );
});

Deno.test("a journal that starts 256 GiB in is read without its hole", async () => {
  using temp = tempFolder();
  const { observations: [{ streams }] } = await callTool(imageOf(temp, pc), "disk_file_metadata", {
    path: "$Extend/$UsnJrnl",
  });
  assert.ok(streams.find(({ name }) => name === "$J").size > 2 ** 38);
  assert.equal(rowFor(await examine(temp.path, { rules: [] }), "usn").status, "read");
});

Deno.test("encrypted and WOF-compressed files do not pass for plain content", async () => {
  using temp = tempFolder();
  const volume = await volumeIn(imageOf(temp, pc));
  const [data] = extentsOf(volume.table.record(big.entry), DATA);
  assert.throws(() => openAttribute([{ ...data, flags: 0x4000 }], volume.clusters), /EFS/);
  volume.table.reparseTag[big.entry] = 0x80000017;
  assert.throws(() => openRow(volume, big.entry), /reparse point is lost/);
});

testWith(
  ["corpus"],
  "a folder's index keeps the times that an edit off line replaced",
  async () => {
    const call = (tool) => callTool(corpus("ntfs/hex-edit"), tool, { entries: [39] });
    const [record] = (await call("inspect_mft")).observations;
    const indexed = (await call("inspect_i30")).observations.find(({ slack }) => !slack);
    assert.equal(indexed.times.created, "2016-09-24T07:18:56.8939991Z");
    assert.equal(record.times.created, "2015-11-03T12:33:59.2229335Z");
  },
);

testWith(["corpus"], "inspect_i30 says which files' indexes a collected $MFT lacks", async () => {
  const result = await callTool(corpus("ntfs/timestomp"), "inspect_i30", { entries: [51, 60] });
  assert.deepEqual(result.summary, { not_searched: [51] });
  assert.deepEqual(result.observations.map(({ entry }) => entry), [60]);
});

testWith(
  ["mkfs.ext4", "fls", "fsstat", "istat", "icat"],
  "another file system is named, and browsed through The Sleuth Kit",
  async () => {
    using temp = tempFolder();
    Deno.mkdirSync(temp.join("tree/etc"), { recursive: true });
    Deno.writeTextFileSync(temp.join("tree/etc/motd"), "welcome");
    const image = temp.join("linux.img");
    run("mkfs.ext4", "-q", "-d", temp.join("tree"), image, "4M");
    assert.match(
      rowFor(await examine(image, { rules: [] }), "filesystem").note,
      /ext4 is not examined/,
    );
    const binaries = Object.fromEntries(
      ["fls", "fsstat", "istat", "icat"].map((name) => [name, which(name)]),
    );
    const first = async (tool, args) =>
      (await callTool(image, tool, args, { binaries })).observations[0];
    assert.equal((await first("disk_fs_info", {})).fsstat["File System Type"], "Ext4");
    assert.equal((await first("disk_list_files", { path: "etc" })).path, "\\etc\\motd");
    assert.equal((await first("disk_file_metadata", { path: "/etc/motd" })).istat.size, "7");
    assert.equal((await first("disk_read_file", { path: "/etc/motd" })).content, "welcome");
    assert.match((await first("timeline_bodyfile", {})).lines[0], /^0\|\//);
  },
);

Deno.test("a program in a stream is found by its content, and a name alone is only odd", async () => {
  using temp = tempFolder();
  const host = machine();
  const streams = {
    "a.txt:Zone.Identifier": program(9000),
    "b.txt:x": program(),
    "c.txt:run.ps1": "echo",
    "d.txt:Zone.Identifier": "[ZoneTransfer]",
    "e.txt:notes": "MZ".padEnd(300, "text"),
    "f.exe:backup": program(9000),
    "g.txt:big.exe": program(9000),
  };
  for (const [path, content] of Object.entries(streams)) {
    host.create(path.split(":")[0], path.startsWith("f") ? content : "plain");
    host.write(path, content);
  }
  writeImage(host, temp.join("image"));
  writeStreams(host, temp.join("streams"));
  const verdicts = async (name) =>
    (await examine(temp.join(name), { rules })).findings.map(({ subject, verdict }) =>
      `${subject.path[1]} ${verdict}`
    ).sort();
  assert.deepEqual(await verdicts("image"), [
    "a provisional",
    "b provisional",
    "c anomaly",
    "f explained",
    "g provisional",
  ]);
  assert.deepEqual(await verdicts("streams"), ["b provisional", "c anomaly", "g anomaly"]);
});

Deno.test("a program in a stream is confirmed when a log in the volume shows that it ran", async () => {
  using temp = tempFolder();
  const host = machine();
  host.create("Temp/a.txt", "plain");
  host.write("Temp/a.txt:x.exe", program(9000));
  const ran = processCreated({ time: "2024-03-01T10:00:00Z", image: "C:\\Temp\\a.txt:x.exe" });
  host.create("Windows/System32/winevt/Logs/Security.evtx", writeLog([ran]));
  const { findings } = await examine(imageOf(temp, host, "mbr"), { rules });
  assert.deepEqual(findings.map(({ verdict }) => verdict), ["confirmed"]);
});
