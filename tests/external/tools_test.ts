// Each tool through the real command, and so inside the real sandbox.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { callTool } from "../support/agent.ts";
import { probative } from "../support/cli.ts";
import { corpus, testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { binaries } from "./installed.ts";

const HIVE = corpus("artifacts/registry/win7/NTUSER-WIN7.DAT");

async function tool(name, evidence, ...flags) {
  const { code, stdout, stderr } = await probative(["tool", name, evidence, ...flags]);
  assert.equal(code, 0, stderr);
  assert.ok(!stdout.includes(evidence));
  return JSON.parse(stdout);
}

const onFile = (name, file, ...flags) => tool(name, file, "--source", basename(file), ...flags);

testWith(["corpus", "regripper"], "registry_analyze gives a plugin's report", async () => {
  const { observations } = await onFile("registry_analyze", HIVE, "--plugin", "run");
  assert.match(
    observations.map(({ text }) => text).join("\n"),
    /Google Update - .*GoogleUpdate\.exe/,
  );
});

testWith(["corpus", "regripper"], "registry_analyze fails aloud when a plugin dies", async () => {
  using temp = tempFolder();
  writeFileSync(temp.join("cut"), readFileSync(HIVE).subarray(0, 4096));
  const { error } = await callTool(
    temp.path,
    "registry_analyze",
    { source: "cut", plugin: "run" },
    {
      binaries,
    },
  );
  assert.match(error, /RegRipper stopped/);
  assert.doesNotMatch(error, /\/usr\//);
});

testWith(
  ["corpus"],
  "registry_analyze takes only listed plugins and files of the evidence",
  async () => {
    const ask = async (args) => (await callTool(HIVE, "registry_analyze", args)).error;
    assert.match(await ask({ source: basename(HIVE), plugin: "../rip" }), /plugin/);
    assert.match(await ask({ source: "../xp/NTUSER.DAT", plugin: "run" }), /outside the evidence/);
    assert.match(await ask({ source: basename(HIVE), plugin: "run" }), /apt install regripper/);
  },
);

testWith(["corpus", "file"], "file_type knows a hive by its content", async () => {
  const { observations: [type] } = await onFile("file_type", HIVE);
  assert.match(type.description, /MS Windows registry file/);
});

testWith(["corpus", "md5sum"], "hash_file agrees with coreutils", async () => {
  const { observations: [hashes] } = await onFile("hash_file", HIVE);
  for (const algorithm of ["md5", "sha1", "sha256"]) {
    assert.equal(hashes[algorithm], String(execFileSync(`${algorithm}sum`, [HIVE])).split(" ")[0]);
  }
});

testWith(["corpus", "strings"], "extract_strings cites the bytes of each string", async () => {
  const flags = ["--contains", "SIDEBAR", "--start", "4096"];
  const { observations } = await onFile("extract_strings", HIVE, ...flags);
  const hive = readFileSync(HIVE);
  assert.equal(new Set(observations.map(({ encoding }) => encoding)).size, 2);
  for (const { text, encoding, citations: [{ offset, length }] } of observations) {
    assert.equal(hive.toString(encoding, offset, offset + length), text);
  }
});

testWith(["corpus", "strings"], "extract_iocs finds the names in a capture", async () => {
  const capture = corpus("artifacts/pcap/smtp-attachment-msg.pcap");
  const { observations } = await onFile("extract_iocs", capture, "--kinds", "email");
  assert.deepEqual(observations.slice(0, 2).map(({ value }) => value), [
    "sender@example.com",
    "recipient@example.com",
  ]);
});

testWith(["strings"], "extract_iocs counts an indicator once across encodings", async () => {
  using temp = tempFolder();
  const wide = Buffer.from("to 203.0.113.9", "utf16le");
  writeFileSync(temp.join("a"), Buffer.concat([wide, Buffer.from("\0\0\x01at 203.0.113.9\n")]));
  const { observations } = await callTool(temp.path, "extract_iocs", { source: "a" }, { binaries });
  assert.deepEqual(observations.map(({ value, count, citations }) => [value, count, citations]), [
    ["203.0.113.9", 2, [{ source: "a", offset: 6, length: 22 }]],
  ]);
});

testWith(["corpus", "log2timeline", "psort"], "timeline_query gives plaso's events", async () => {
  using temp = tempFolder();
  const folder = corpus("artifacts/prefetch/win10");
  const name = readdirSync(folder).find((name) => name.startsWith("CHROME.EXE"));
  copyFileSync(`${folder}/${name}`, temp.join(name));
  const flags = ["--preset", "win_gen", "--from", "2016-01-01T00:00:00Z"];
  const { observations } = await tool("timeline_query", temp.path, ...flags);
  // The eight runs, and none of the times of our own copy.
  assert.deepEqual(
    observations.map(({ parser, path }) => [parser, path]),
    Array(8).fill(["prefetch", name]),
  );
  assert.equal(observations[0].time, "2016-01-13T16:24:50.5435590Z");
});

testWith(["fls", "mkfs.ext4"], "The Sleuth Kit lists and reads an ext4 volume", async () => {
  using temp = tempFolder();
  mkdirSync(temp.join("tree"));
  writeFileSync(temp.join("tree", "a|b é.txt"), "hello, volume");
  const image = temp.join("ext4.raw");
  execFileSync("mkfs.ext4", ["-q", "-d", temp.join("tree"), image, "2M"]);
  const { observations } = await tool("disk_list_files", image);
  const { size, entry } = observations.find(({ path }) => path === "\\a|b é.txt");
  assert.equal(size, 13);
  assert.match(
    JSON.stringify(await tool("disk_read_file", image, "--entry", `${entry}`)),
    /hello, volume/,
  );
});
