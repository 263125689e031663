import assert from "node:assert/strict";
import { writePrefetch } from "../../cases/windows/prefetch.ts";
import { Damage } from "../../src/formats/damage.ts";
import { isCompressed, parsePrefetch, unpack } from "../../src/formats/prefetch/prefetch.ts";
import { callTool } from "../support/agent.ts";
import { testWith } from "../support/needs.ts";
import {
  artifact,
  artifactBytes,
  expected,
  factsUnder,
  folderOf,
  libyalTime,
  list,
  peer,
} from "./support.ts";

const RUNS = ["2024-03-02T10:00:00.0000002Z", "2024-03-01T10:00:00.0000001Z"];
const TOOL = writePrefetch({
  path: "C:\\Tools\\tool.exe",
  runs: RUNS,
  runCount: 9,
  loaded: ["C:\\a.dll"],
});

function summary(path) {
  const bytes = artifactBytes(path);
  const damage = new Damage();
  const file = parsePrefetch(isCompressed(bytes) ? unpack(bytes) : bytes, damage);
  assert.deepEqual(damage.problems, [], path);
  return [file.version, file.executable, file.runCount, file.runTimes[0], file.files.length].map(
    String,
  );
}

testWith(["corpus"], "prefetch of every version matches what other tools read", () => {
  for (const [path, facts] of factsUnder("prefetch/").filter(([path]) => path.endsWith(".pf"))) {
    const [version, executable, count, last, files] = summary(path);
    const ours = {
      "version, executable": `${version} ${executable}`,
      version,
      executable,
      "run count": count,
      run_count: count,
      filenames: files,
    };
    for (const fact in ours) assert.equal(ours[fact], facts[fact] ?? ours[fact], path);
    if (facts["last run"]) assert.equal(last, libyalTime(facts["last run"]));
  }
  for (
    const [name, version, executable, count, last, files] of expected("prefetch-win10-clean.tsv")
  ) {
    assert.deepEqual(summary(`prefetch/win10-clean/${name}`), [
      version,
      executable,
      count,
      libyalTime(last),
      files,
    ]);
  }
});

testWith(["corpus"], "a program whose name was cut short still gets its full path", async () => {
  const [{ path }] = await list(artifact("prefetch/win11"), "list_prefetch");
  assert.match(path, /^\\VOLUME.*\\AM_DELTA_PATCH_1\.443\.990\.0\.EXE$/);
});

Deno.test("each run is an execution, and a loaded file is only present", async () => {
  using temp = folderOf({ [TOOL.name]: TOOL.bytes });
  const runs = await list(temp.path, "list_executions");
  assert.deepEqual(
    runs.map(({ time, run_count }) => [time, run_count]),
    RUNS.map((time) => [time, 9]),
  );
  const [loaded] = await list(temp.path, "list_presence", { names: ["A.dll"] });
  const { source, offset, length } = loaded.citations[1];
  assert.equal(source, `${TOOL.name}/decompressed`);
  const cited = unpack(TOOL.bytes).subarray(offset, offset + length);
  assert.equal(new TextDecoder("utf-16le").decode(cited), `${loaded.path}\0`);
});

Deno.test("a prefetch file that was wiped or cut short fails aloud", async () => {
  using temp = folderOf({
    "A.EXE-00000001.pf": new Uint8Array(900),
    "B.pf": TOOL.bytes.subarray(0, 300),
  });
  const { gaps } = await callTool(temp.path, "list_prefetch");
  assert.deepEqual(gaps.map(({ status }) => status), ["failed", "failed"]);
});

testWith(["sccainfo"], "sccainfo reads the prefetch that scenarios write", () => {
  const loaded = Array.from({ length: 700 }, (_, i) => `C:\\Windows\\System32\\library${i}.dll`);
  const { name, bytes } = writePrefetch({
    path: "C:\\Windows\\System32\\notepad.exe",
    runs: RUNS,
    loaded,
  });
  using temp = folderOf({ [name]: bytes });
  const said = peer(temp, "sccainfo", name);
  assert.equal(name, "NOTEPAD.EXE-D8414F97.pf");
  assert.match(said, /Run count\s+: 2\n.*Mar 02, 2024 10:00:00.000000200/);
  assert.match(said, /702\s+: .*LIBRARY699.DLL/);
});

testWith(["corpus"], "a list of files that was overwritten shows as damage", () => {
  const [{ name }] = Deno.readDirSync(artifact("prefetch/win7"));
  const bytes = new Uint8Array(artifactBytes(`prefetch/win7/${name}`));
  const damage = new Damage();
  const { fileOffsets } = parsePrefetch(bytes, damage);
  parsePrefetch(bytes.fill(0, fileOffsets[2], fileOffsets[4]), damage);
  assert.match(damage.problems.join(), /list of files is damaged/);
});
