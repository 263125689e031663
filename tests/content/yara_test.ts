import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync, truncateSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { gzipSync } from "node:zlib";
import { writePrefetch } from "../../cases/windows/prefetch.ts";
import { writeProgram } from "../../cases/windows/program.ts";
import { sha256 } from "../../src/crypto/digest.ts";
import { Engine } from "../../src/formats/yara/engine.ts";
import { imageOf, machine } from "../ntfs/support.ts";
import { callTool } from "../support/agent.ts";
import { probative } from "../support/cli.ts";
import { corpus, testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { examineContent, gapsOf, MARKER, put, RULE } from "./support.ts";

const scan = (temp, rules = RULE) =>
  callTool(temp.join("evidence"), "yara_scan", {}, {
    inputs: { yara: [put(temp, "rules.yar", rules)] },
  });

Deno.test("the command finds files in an image from its sandbox, and their citations verify", async () => {
  using temp = tempFolder();
  const pc = machine();
  pc.create("Temp/large.bin", `${"x".repeat(9000)}${MARKER}`);
  pc.create("Temp/notes.txt", "nothing");
  pc.write("Temp/notes.txt:hidden", Buffer.from(MARKER, "utf16le"));
  pc.create("Temp/gone.exe", writeProgram(MARKER));
  pc.delete("Temp/gone.exe");
  const image = imageOf(temp, pc, "gpt");
  const yara = ["--yara", put(temp, "rules/a/one.yar", RULE).replace(/.a.one\.yar$/, "")];
  const out = temp.join("run");
  const run = await probative([
    "investigate",
    image,
    "--demo-key",
    "--out",
    out,
    "--json",
    ...yara,
  ]);
  const { findings, complete } = JSON.parse(run.stdout);
  assert.ok(complete, run.stdout);
  assert.deepEqual(
    findings.filter(({ kind }) => kind === "yara").map(({ title }) => title).sort(),
    [
      "The deleted file \\Temp\\gone.exe matches marker, a YARA rule",
      "\\Temp\\large.bin matches marker, a YARA rule",
      "\\Temp\\notes.txt:hidden matches marker, a YARA rule",
    ],
  );
  const { leaf } = findings.find(({ title }) => title.includes("large"));
  const [cited] = JSON.parse(readFileSync(`${out}/${leaf}`, "utf8")).observations[0].citations;
  assert.equal(Buffer.from(cited.bytes, "hex").toString(), MARKER);

  const verify = (...more) =>
    probative(["verify", out, "--demo-key", "--evidence", image, ...more]);
  assert.equal((await verify(...yara)).code, 0);
  // Without the rules nothing is scanned, and the cited bytes must still be found.
  const { code, stdout } = await verify();
  assert.equal(code, 0);
  assert.match(stdout, /[1-9]\d* citations/);
});

Deno.test("a rule that does not compile is named with its reason, and its neighbours run", async () => {
  using temp = tempFolder();
  put(temp, "evidence/a.txt", MARKER);
  put(temp, "rules/shared.yar", RULE.replace("rule", "private rule"));
  put(
    temp,
    "rules/main.yar",
    Buffer.from(
      `\ufeffinclude "./shared.yar"\r\nimport "magic"\r\nrule bad { condition: nope }\r\n` +
        `rule leans { condition: bad }\r\nrule good { condition: marker and extension == ".txt" }`,
      "utf16le",
    ),
  );
  const inputs = { yara: [temp.join("rules")] };
  const { observations, gaps } = await callTool(temp.join("evidence"), "yara_scan", {}, { inputs });
  assert.deepEqual(observations.map(({ rule }) => rule), ["good"]);
  assert.deepEqual(gaps.map(({ source }) => source), ["rules/main.yar"]);
  assert.match(gaps[0].note, /line 2: unknown module `magic`/);
  assert.match(gaps[0].note, /rule bad was not run: line 3: unknown identifier `nope`/);
  assert.match(gaps[0].note, /rule leans was not run/);
});

Deno.test("archives are opened, and a file that is damaged or too large is a gap", async () => {
  using temp = tempFolder();
  const packed = gzipSync(`${"a".repeat(20_000)}${MARKER}`);
  put(temp, "evidence/a.txt.gz", packed);
  put(
    temp,
    "evidence/cut.txt.gz",
    gzipSync(crypto.getRandomValues(new Uint8Array(60_000))).subarray(0, 40_000),
  );
  truncateSync(put(temp, "evidence/huge.bin", MARKER), 257 * 2 ** 20);
  const { observations, gaps } = await scan(temp);
  assert.deepEqual(observations.map(({ file }) => file).sort(), ["a.txt.gz/a.txt", "huge.bin"]);
  assert.deepEqual(gaps.map(({ source, status }) => `${source} ${status}`), [
    ". partial",
    "cut.txt.gz/cut.txt failed",
    "huge.bin partial",
  ]);
});

Deno.test("a scan that does not end is stopped, and the next file is scanned", async () => {
  const text = "rule slow { condition: for all i in (1..filesize) : " +
    "(for all j in (1..filesize) : (uint8(j - 1) == 0)) }";
  using engine = new Engine([{ name: "slow.yar", text }], new AbortController().signal, 1);
  await assert.rejects(engine.scan(new Uint8Array(500_000), "a"), /more than 1 s/);
  assert.equal((await engine.scan(new Uint8Array(2), "b"))[0].rule, "slow");
});

testWith(["corpus"], "NIST's own lists are read, plain and zipped", async () => {
  using temp = tempFolder();
  put(temp, "evidence/a", "a");
  const hashes = ["00d1034546f530d746131ce2a28a052db21652ec", "0".repeat(40)];
  for (const name of ["NSRL-1.5.txt", "NSRL-2.0.txt", "RDS-000001-20.zip"]) {
    const inputs = { nsrl: [corpus("artifacts", "nsrl", name)] };
    const result = await callTool(temp.join("evidence"), "nsrl_lookup", { hashes }, { inputs });
    assert.deepEqual([result.observations.map(({ hash }) => hash), result.gaps], [[hashes[0]], []]);
  }
});

Deno.test("RDS v3 explains a product's file and not a hacking tool's, and a bad list is a gap", async () => {
  using temp = tempFolder();
  const { name, bytes } = writePrefetch({
    path: "C:\\Temp\\tool.exe",
    runs: ["2024-03-01T09:00:00Z"],
  });
  put(temp, `evidence/C/Windows/Prefetch/${name}`, bytes);
  const database = new DatabaseSync(temp.join("RDS.db"));
  database.exec(`PRAGMA journal_mode = WAL; CREATE TABLE FILE (sha256, package_id);
    CREATE TABLE PKG (package_id, application_type); INSERT INTO PKG VALUES (0, 'Game'), (1, 'Hacker Tool')`);
  for (const [index, name] of ["game.exe", "tool.exe"].entries()) {
    put(temp, `evidence/C/Temp/${name}`, MARKER + name);
    database.prepare("INSERT INTO FILE VALUES (?, ?)").run(
      sha256(MARKER + name).toUpperCase(),
      index,
    );
  }
  database.close();
  const nsrl = [temp.join("RDS.db"), put(temp, "notes.txt", "no hashes")];
  const run = await examineContent(temp.join("evidence"), {
    yara: [put(temp, "a.yar", RULE)],
    nsrl,
  });
  assert.deepEqual(run.findings.map(({ subject, verdict }) => `${subject.path} ${verdict}`), [
    "\\Temp\\tool.exe provisional",
    "\\Temp\\game.exe explained",
  ]);
  assert.deepEqual(gapsOf(run).map(({ source }) => source), ["notes.txt"]);
  assert.equal(
    [...Deno.readDirSync(temp.path)].filter(({ name }) => name.startsWith("RDS")).length,
    1,
  );
});

Deno.test("a rule file is read whatever ends its lines, and an empty one is a gap", async () => {
  using temp = tempFolder();
  put(temp, "evidence/a", MARKER);
  const yara = [
    put(temp, "a.yar", `// Ours.\r${RULE}`.replaceAll("\n", "\r")),
    put(temp, "b.yar", ""),
  ];
  const run = await examineContent(temp.join("evidence"), { yara });
  assert.deepEqual([run.findings.length, gapsOf(run).map(({ source }) => source)], [1, ["b.yar"]]);
});

Deno.test("a damaged page of RDS v3 is a gap, and not a hash that no list has", async () => {
  using temp = tempFolder();
  put(temp, "evidence/a", "a");
  const database = new DatabaseSync(temp.join("RDS.db"));
  database.exec(`PRAGMA page_size = 4096; CREATE TABLE FILE (sha256);
    INSERT INTO FILE VALUES ('${sha256("a")}')`);
  database.close();
  const nsrl = [put(temp, "RDS.db", Deno.readFileSync(temp.join("RDS.db")).fill(0xff, 4096))];
  const args = { hashes: [sha256("a")] };
  const { gaps } = await callTool(temp.join("evidence"), "nsrl_lookup", args, { inputs: { nsrl } });
  assert.deepEqual(gaps.map(({ status }) => status), ["failed"]);
});

Deno.test("entropy tells a random part from a blank one", async () => {
  using temp = tempFolder();
  const path = put(
    temp,
    "a.bin",
    Uint8Array.from({ length: 131_072 }, (_, at) => at < 65_536 ? at : 0),
  );
  const { observations: [row] } = await callTool(path, "file_entropy", { source: "a.bin" });
  assert.deepEqual([row.highest, row.lowest, row.entropy], [8, 0, 4.982]);
});

Deno.test("a folder with no artifact in it is scanned all the same", async () => {
  using temp = tempFolder();
  put(temp, "evidence/a.txt", MARKER);
  const run = await examineContent(temp.join("evidence"), { yara: [put(temp, "a.yar", RULE)] });
  assert.deepEqual([run.findings.map(({ subject }) => subject.path), run.complete], [
    ["a.txt"],
    true,
  ]);
});
