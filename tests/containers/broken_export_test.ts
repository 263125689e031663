import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { MFTECMD_J } from "../../src/tools/journals/usn_layout.ts";
import { BODYFILE, exportsOf, plasoTimeline } from "../fuzz/samples.ts";
import { folderWith, survey, zipOf } from "./support.ts";

const [HEADER, ROW] = exportsOf(MFTECMD_J)[0]["export.csv"].replaceAll('"', "")
  .replace(/T(\S+?)Z/g, " $1").split(/(?<=\n)/);
const SHIMCACHE = "ControlSet,CacheEntryPosition,Path,LastModifiedTimeUTC,Executed\n" +
  "1,0,C:\\a.exe,2024-03-01 10:00:00,NA\n".repeat(900);

async function rowOf(name: string, content: string | Uint8Array): Promise<string> {
  using temp = folderWith({ [name]: content, "a.zip": await zipOf({ [name]: content }) });
  using found = await survey(temp.path);
  assert.equal(found.row(`a.zip/${name}`), found.row(name));
  return found.row(name);
}

Deno.test("an export whose start is overwritten or cut off is partial or failed", async () => {
  const exports = {
    "fls.txt": BODYFILE.repeat(90),
    "timeline.jsonl": plasoTimeline().repeat(30),
    "SYSTEM_AppCompatCache.csv": SHIMCACHE,
    "journal.csv": HEADER + ROW.repeat(300),
  };
  for (const [name, text] of Object.entries(exports)) {
    assert.match(await rowOf(name, text), /^read/, name);
    assert.match(await rowOf(name, text.slice(50)), /^(partial|failed)/, name);
    for (const [byte, length] of [[0, 512], [0, 9000], [0xff, 3000], [0x58, 20]]) {
      const row = await rowOf(name, Buffer.from(text).fill(byte, 0, length));
      assert.match(row, /^(partial|failed)/, `${name}, ${length} of ${byte}`);
    }
  }
});

Deno.test("a table or log that no kind reads is no gap, whole or damaged", async () => {
  const rows = "C:\\a.exe,2024-03-01 10:00:00.1234567,7\n".repeat(400);
  assert.equal(await rowOf("RBCmd_Parser.csv", `Name,DeletedOn,Size\n${rows}`), "");
  assert.equal(await rowOf("sales.csv", "2024-03-01 10:00:00,12,3\n".repeat(9)), "");
  assert.equal(await rowOf("syslog.txt", "\0".repeat(9000) + "Mar 1 cron: ran\n".repeat(9)), "");
});

Deno.test("a $J export without rows, names or its first header says so", async () => {
  assert.match(await rowOf("j.csv", HEADER), /^failed: .* lists no records/);
  assert.match(
    await rowOf("j.csv", HEADER + ROW + ROW.replace(/^[^,]*/, "")),
    /^partial: .* no name/,
  );
  assert.match(await rowOf("j.csv", ROW + HEADER + ROW), /^partial: a row comes before the header/);
});

Deno.test("a bodyfile line with a very long number is refused at once", async () => {
  const started = performance.now();
  assert.match(await rowOf("fls.txt", `${BODYFILE}0|/a|${"0".repeat(400_000)}\n`), /^partial/);
  assert.ok(performance.now() - started < 20_000);
});
