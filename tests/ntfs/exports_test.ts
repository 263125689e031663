import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { fromBytes } from "../../src/evidence/byte_source.ts";
import { openFile } from "../../src/evidence/file.ts";
import { readBodyfile } from "../../src/formats/ntfs/bodyfile.ts";
import { Flag, parentOf, pathOf, timesAt } from "../../src/formats/ntfs/file_table.ts";
import { readMft } from "../../src/formats/ntfs/mft.ts";
import { readMftecmd } from "../../src/formats/ntfs/mftecmd.ts";
import { callTool } from "../support/agent.ts";
import { corpus, testWith } from "../support/needs.ts";
import { volumeIn } from "./support.ts";

const text = (content, encoding?) => fromBytes(Buffer.from(content, encoding));
const CSV = corpus("ntfs/timestomp-exports/20201213145634_MFTECmd_$MFT_Output.csv");

function facts(table, row, step = 1n) {
  const times = [table.times, table.nameTimes].flatMap((column) => timesAt(column, row));
  return {
    path: pathOf(table, row),
    parent: parentOf(table, row).entry,
    kind: table.flags[row] & (Flag.IN_USE | Flag.DIRECTORY),
    times: times.map((time) => time / step),
    streams: table.streams(row),
  };
}

testWith(["corpus"], "MFTECmd's CSV gives the table that its $MFT gives", async () => {
  const { table: exported, problems } = await readMftecmd(openFile(CSV), {});
  const { table } = await readMft(openFile(corpus("ntfs/timestomp/D/$MFT")));
  assert.deepEqual([problems, exported.hasFractions, exported.rows], [[], true, 58]);
  for (let row = 0; row < exported.rows; row++) {
    const native = table.rowOf(exported.entry[row]);
    assert.deepEqual(facts(exported, row), facts(table, native));
    // For a file with no unnamed stream, MFTECmd gives the size of its first named one.
    for (
      const column of ["sequence", "lsn", "usn", ...table.streams(native).length ? [] : ["size"]]
    ) {
      assert.equal(exported[column][row], table[column][native], `${column} of ${native}`);
    }
    assert.equal(exported.attributes[row] & 0x7fff, table.attributes[native] & 0x7fff);
  }
});

testWith(["corpus"], "a CSV whose times a spreadsheet cut short says so", async () => {
  const saved = Deno.readTextFileSync(CSV).replace(/(:\d\d)\.\d{7}/g, "$1");
  assert.equal((await readMftecmd(text(saved), {})).table.hasFractions, false);
});

testWith(["corpus"], "MFTECmd's JSON is recognised", async () => {
  const { observations } = await callTool(corpus("artifacts/eztools/MFTECmd"), "inspect_mft", {
    entries: [2],
  });
  assert.partialDeepStrictEqual(observations, [{
    path: "\\$LogFile",
    size: 67108864,
    attributes: 6,
  }]);
});

testWith(["corpus"], "a bodyfile gives its volume's table, to the second", async () => {
  const body = corpus("expected/ntfs/wrapped-log/bodyfile.txt");
  const { table: exported, problems } = await readBodyfile(openFile(body));
  const { table } = await volumeIn(corpus("ntfs/wrapped-log/volume.raw"));
  assert.deepEqual([problems, exported.hasFractions], [[], false]);
  for (let row = 16; row < table.rows; row++) {
    if (table.link[row] < 0) continue;
    assert.deepEqual(facts(exported, exported.rowOf(row), 10n ** 7n), facts(table, row, 10n ** 7n));
  }
});

Deno.test("a bodyfile is read as PowerShell saves it, and a bad line is counted", async () => {
  const lines = [
    "\ufeff0|C:/a|b.txt|70-128-1|r/rrwxrwxrwx|0|0|5|1|2|3|4",
    "0|C:/old.txt (deleted-realloc)|70-128-1|r/rrwxrwxrwx|0|0|5|1|2|3|4",
    "Error reading image file",
  ];
  for (const encoding of ["utf8", "utf16le"]) {
    const { table, problems } = await readBodyfile(text(lines.join("\r\n"), encoding));
    assert.deepEqual([table.rows, pathOf(table, table.rowOf(70))], [2, "\\a|b.txt"]);
    assert.deepEqual(problems, ["a line is not a bodyfile's (at line 3)"]);
  }
});
