import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { EvidenceError, fromBytes } from "../../src/evidence/byte_source.ts";
import { readOutput } from "../../src/formats/volatility/output.ts";
import { isMemoryImage } from "../../src/formats/volatility/signature.ts";
import { snapshotOf } from "../../src/tools/memory/snapshot.ts";
import { callTool, examine } from "../support/agent.ts";
import { corpus, testWith } from "../support/needs.ts";
import { at, examined, folderWith, machine, saved, SYSTEM32, text } from "./support.ts";

const PROCESSES = machine({
  pid: 5000,
  parent: 3656,
  path: `${SYSTEM32}\\cmd.exe`,
  time: at(10),
  args: '/c "dir \\\\files\\share | more',
  regions: { 0x10000: "4d5a90" },
  sockets: [{ address: "203.0.113.5", port: 443 }],
});

const RENDERERS = {
  json: (rows) => JSON.stringify(rows, null, 2),
  jsonl: (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join(""),
  csv: (rows) =>
    [["TreeDepth", ...Object.keys(rows[0])], ...rows.map((row) => [0, ...Object.values(row)])]
      .map((cells) => cells.map((cell) => String(cell ?? "N/A").replace(/["\\]/g, "$&$&")))
      .map((cells) => cells.map((cell) => /[",]/.test(cell) ? `"${cell}"` : cell).join() + "\n")
      .join(""),
  pretty(rows) {
    const table = [Object.keys(rows[0]), ...rows.map(Object.values)];
    const line = (cells) => cells.map((cell) => String(cell ?? "-").padStart(200)).join(" | ");
    return table.map((cells, i) => `${i ? "*" : " "} | ${line(cells)}\n`).join("");
  },
  "text from PowerShell": (rows) =>
    Buffer.from(`\ufeff${text(rows).replaceAll("\n", "\r\n")}`, "utf16le"),
  "JSON under the banner": (rows) => `Volatility 3 Framework 2.26.2\n\n${RENDERERS.json(rows)}`,
  "text with its progress": (rows) =>
    text(rows).replace("\n", `\n${"Progress:   12.50\t\tScanning FileLayer\r".repeat(400)}`),
};

async function observed(files, tool) {
  using temp = folderWith(files);
  const { observations, gaps, error } = await callTool(temp.path, tool);
  assert.deepEqual([gaps, error], [[], undefined]);
  return observations.map(({ citations: _, snapshot: __, ...fields }) => fields);
}

Deno.test("every renderer gives the same observations, whatever the files are called", async () => {
  for (const tool of ["memory_processes", "memory_regions", "list_connections"]) {
    const expected = await observed(saved(PROCESSES, text, (_, i) => `${i}.txt`), tool);
    assert.ok(expected.length > 0);
    for (const [name, render] of Object.entries(RENDERERS)) {
      const files = saved(PROCESSES, render, (_, i) => `${i}.out`);
      assert.deepEqual(await observed(files, tool), expected, `${tool}, ${name}`);
    }
  }
});

Deno.test("an execution joins a process's time, path, command line and parent", async () => {
  const runs = await observed(saved(PROCESSES), "list_executions");
  assert.deepEqual(runs.filter(({ pid }) => pid === 5000), [{
    type: "execution",
    class: "memory",
    artifact: "memory",
    path: `C:${SYSTEM32}\\cmd.exe`,
    time: "2024-03-12T08:10:00.0000000Z",
    command_line: `C:${SYSTEM32}\\cmd.exe /c "dir \\\\files\\share | more`,
    parent: "C:\\Windows\\explorer.exe",
    pid: 5000,
    parent_pid: 3656,
  }]);
});

Deno.test("a region's dump and disassembly may span lines in the middle of a row", async () => {
  const dump = `\n${"90 ".repeat(16)}................`.repeat(2);
  const row = (PID) => ({
    ...{ PID, Process: "a", Start: "0x1000", End: "0x2000", Protection: "rwx", Hexdump: dump },
    Disasm: "\n0x1000:\tnop\t\n0x1001:\tmov\trax, rbx",
    "File output": "Disabled",
  });
  const regions = await observed({ "m.txt": text([row(1), row(2)]) }, "memory_regions");
  assert.deepEqual(regions.map(({ head }) => head), ["90".repeat(32), "90".repeat(32)]);
});

Deno.test("a dump of eight bytes to a line, as version 2.7 prints it, is read whole", async () => {
  const Hexdump = `\n${"00 ".repeat(7)}00\t........\n${"ab ".repeat(7)}ab\t........`;
  const row = { PID: 1, Process: "a", Start: "0x1000", End: "0x2000", Protection: "rwx", Hexdump };
  for (const render of [text, RENDERERS.jsonl]) {
    const files = { "m.txt": render([{ ...row, Disasm: "\n0x1000:\tnop\t" }]) };
    const [{ head }] = await observed(files, "memory_regions");
    assert.equal(head, "00".repeat(8) + "ab".repeat(8));
  }
});

Deno.test("a Run value is an autorun, with or without the renderer's quotes", async () => {
  const row = (Type, Data) => ({
    "Last Write Time": at(3),
    "Hive Offset": "0xe000",
    Type,
    Key: "\\??\\C:\\Users\\ana\\ntuser.dat\\Software\\Microsoft\\Windows\\CurrentVersion\\Run",
    Name: Type,
    Data,
    Volatile: false,
  });
  const command = '"C:\\A B\\a.exe" "x"';
  const rows = [row("REG_SZ", `"${command}"`), row("REG_EXPAND_SZ", command), row("Key", null)];
  const autoruns = await observed({ "keys.txt": text(rows) }, "list_autoruns");
  const expected = [command, "C:\\A B\\a.exe", "ana"];
  assert.deepEqual(autoruns.map((one) => [one.command, one.path, one.user]), [expected, expected]);
});

Deno.test("a plugin that failed, stopped or came back empty is a gap", async () => {
  const { "pslist.txt": list } = saved(PROCESSES);
  const outputs = {
    "windows.malfind.json": ["\n[]\n", "failed"],
    "netscan.csv": ["", "failed"],
    "a.txt": [list.split("\n").slice(0, 4).join("\n"), "failed"],
    "b.txt": ["Volatility 3 Framework 2.26.2\n\nUnsatisfied requirement plugins.X\n", "failed"],
    "c.txt": [`${list}\nVolatility was unable to read a requested page:\n`, "partial"],
    "e.jsonl": ['{"Name": "x", "Offset": 1, "__children": []}\n', "unsupported"],
    "d.txt": ["Volatility 3 Framework 2.26.2\n\nOffset\tName\n\n0x1\tx\n", "unsupported"],
  };
  for (const [name, [content, status]] of Object.entries(outputs)) {
    const { coverage, complete } = await examined({ [name]: content });
    assert.deepEqual([coverage.map((row) => row.status), complete], [[status], false], name);
  }
});

Deno.test("an image is known by its header or name, and a process's dump is not one", () => {
  const known = (name, start = "", size = 1 << 20) =>
    isMemoryImage(name, size, Buffer.from(start.padEnd(8192, "\0"), "latin1"));
  const core = "\x7fELF".padEnd(16, "\0") + "\x04\0";
  assert.ok(known("x", "EMiL\x01") && known("x", "PAGEDU64") && known("x", `${core}QEMU`));
  assert.ok(known("pc.vmem") && known("pc-memory.raw") && known("PC-2024.raw", "", 2 ** 32));
  assert.ok(!known("core", core) && !known("memory.dmp", "MDMP") && !known("program.bin"));
  assert.ok(!known("small.dmp", "PAGEDU64".padEnd(0xf98, "\0") + "\x04"));
});

Deno.test("an image without Volatility is a gap that says what to install", async () => {
  const { coverage: [row], complete } = await examined({ "pc.vmem": new Uint8Array(4096) });
  assert.deepEqual([row.kind, row.status, complete], ["memory", "unsupported", false]);
  assert.match(row.note, /pipx install volatility3/);
});

Deno.test("damaged output is read or refused, and never crashes the reader", async () => {
  const samples = [text, RENDERERS.json, RENDERERS.csv, RENDERERS.pretty]
    .flatMap((render) => Object.values(saved(PROCESSES, render)));
  const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...Buffer.from('\t\n",|{0-\xff'))));
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...samples), edits, async (sample, changes) => {
      const bytes = Buffer.from(sample);
      for (const [offset, byte] of changes) bytes[offset % bytes.length] = byte;
      try {
        const output = await readOutput(fromBytes(bytes), "");
        assert.ok(output.rows.every(({ place }) => place.offset + place.length <= bytes.length));
        snapshotOf("x", [{ source: "x", ...output }]);
      } catch (error) {
        if (!(error instanceof EvidenceError)) throw error;
      }
    }),
    { seed: 6, numRuns: 400 },
  );
});

testWith(["corpus"], "real output has the rows that were counted in it", async () => {
  const facts = Deno.readTextFileSync(corpus("expected/artifacts/facts.tsv"));
  const counts = [...facts.matchAll(/^(volatility3\S+)\t(?:data rows|top-level records)\t(\d+)/gm)];
  assert.ok(counts.length > 10);
  for (const [, name, count] of counts.filter(([, , count]) => count !== "0")) {
    const bytes = fromBytes(Deno.readFileSync(corpus("artifacts", name)));
    const { rows, problems, plugin } = await readOutput(bytes, "");
    // The descendants in a JSON tree cite their root's object.
    const objects = new Set(rows.map(({ place }) => place.offset));
    assert.deepEqual([objects.size, problems], [Number(count), []], name);
    assert.ok(name.includes(plugin.name.split(".")[1]), `${name} is not ${plugin.name}`);
  }
});

testWith(
  ["corpus"],
  "a real scan beside an empty or cut list shows no hidden process",
  async () => {
    for (const folder of ["windows-json", "windows-jsonl"]) {
      const { leads, complete } = await examine(corpus("artifacts/volatility3", folder));
      assert.deepEqual([leads, complete], [[], false], folder);
    }
  },
);

testWith(["corpus"], "a real Linux intrusion shows, and its exited tasks do not", async () => {
  const { leads, complete } = await examine(corpus("artifacts/volatility3/linux-text"));
  assert.deepEqual(leads.map(({ verdict, kind, subject }) => [verdict, kind, subject.name]), [
    ["anomaly", "process-injection", ".injector"],
    ["anomaly", "odd-socket", "python3"],
  ]);
  assert.ok(complete);
});
