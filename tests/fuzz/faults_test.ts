// Each kind of fault that hostile input has shown, at its smallest.
import assert from "node:assert/strict";
import { writeChromium } from "../../cases/browser/history.ts";
import { logCleared } from "../../cases/evtx/events.ts";
import { writeLog } from "../../cases/evtx/writer.ts";
import { writeMbox } from "../../cases/mail/message.ts";
import { bytesOf, struct } from "../../cases/windows/fields.ts";
import { trustIn } from "../../src/custody/trust.ts";
import { verifyPath } from "../../src/custody/verify.ts";
import { readInteger } from "../../src/formats/table/cells.ts";
import { type Files, folderWith, survey } from "../containers/support.ts";
import { editText, KEY, reseal, sampleRun } from "../custody/forge.ts";
import { imageOf, machine } from "../ntfs/support.ts";
import { CHECKSUMS } from "./checksums.ts";
import { TIME } from "./samples.ts";

/** The coverage of the first file. */
async function rowOf(files: Files): Promise<string> {
  using temp = folderWith(files);
  using found = await survey(temp.path);
  return found.row(Object.keys(files)[0]);
}

Deno.test("a database that SQLite refuses is damage, and no error of ours", async () => {
  using temp = folderWith({});
  writeChromium(temp.join("History"), [{ time: TIME, url: "https://example.net/" }]).close();
  const History = Deno.readFileSync(temp.join("History")).fill(0xff, 18, 24);
  assert.match(await rowOf({ History }), /^failed: SQLite cannot read it/);
});

Deno.test("a CSV whose every line opens a quote is read in one pass", async () => {
  const csv = `RunTime,ExecutableName\n${TIME},a.exe\n${'a"a","b\n'.repeat(3000)}`;
  assert.match(await rowOf({ "a.csv": csv }), /never closed \(3000 times/);
});

Deno.test("a time or a number of any length is damage, and is not searched", async () => {
  const rows = [`${TIME},a.exe`, `2024-03-01${" ".repeat(500_000)}9:00,b.exe`];
  const csv = `RunTime,ExecutableName\n${rows.join("\n")}\n`;
  assert.match(await rowOf({ "a.csv": csv }), /^partial: RunTime is not/);
  assert.equal(readInteger("9".repeat(500_000)), undefined);
});

Deno.test("a tar member's size has to be a whole number", async () => {
  const tar = struct(2048, {
    ...{ 0: "x", 124: "15", 156: "x", 257: "ustar", 512: "13 size=1.25\n" },
    ...{ 1024: "a.lnk", 1281: "ustar" },
  });
  for (const at of [257, 1281]) CHECKSUMS.ustar(tar.subarray(at), tar);
  assert.match(await rowOf({ "a.tar": tar }), /a damaged header .*offset 1024/);
});

Deno.test("a file that claims far more than its image holds is refused, and not hashed", async () => {
  for (const [claim, cause] of [[2n ** 50n, /more than its volume/], [2n ** 30n, /expands/]]) {
    using temp = folderWith({});
    const [pc, log] = [machine({ logSize: 192 * 1024 }), writeLog([logCleared(TIME)])];
    pc.create("a.evtx", log);
    const sizes = bytesOf(BigInt(log.length), BigInt(log.length), BigInt(log.length));
    const image = imageOf(temp, pc, undefined, (bytes) => {
      for (let at; (at = bytes.indexOf(sizes)) >= 0;) bytes.writeBigUInt64LE(claim, at + 8);
    });
    using found = await survey(image);
    assert.match(found.row("image.raw/a.evtx"), cause);
  }
});

Deno.test("a PST that the library refuses is damage, and no error of ours", async () => {
  const pst = struct(1024, { 0: "!BDN", 8: "SM", 10: 255 });
  assert.match(await rowOf({ "a.pst": pst }), /^failed: it cannot be opened as a PST/);
});

Deno.test("a tar that is cut or zeroed between its members does not pass for whole", async () => {
  const member = struct(512, { 0: "notes", 124: "0", 257: "ustar" });
  CHECKSUMS.ustar(member.subarray(257), member);
  assert.match(await rowOf({ "a.tar": bytesOf(member, member) }), /no end mark/);
  assert.match(await rowOf({ "a.tar": bytesOf(member, struct(1024, {}), member) }), /zeros hide/);
});

Deno.test("a mailbox with a zeroed sector does not pass for whole", async () => {
  const message = { time: TIME, from: "a@example.com", to: "b@example.net", subject: "Hello" };
  const Inbox = bytesOf(writeMbox([message]), struct(512, {}), writeMbox([message]));
  assert.match(await rowOf({ Inbox }), /^partial: zeros stand where mail/);
});

Deno.test("a plugin's output that starts with zeros fails, and is not passed over", async () => {
  assert.match(await rowOf({ "windows.pslist.json": struct(2048, { 1024: "]" }) }), /^failed/);
});

Deno.test("a leaf with no canonical form is rejected, and does not crash the verifier", async () => {
  using temp = folderWith({});
  const run = temp.join("run");
  await sampleRun(run);
  editText(`${run}/leaves/F-001.json`, (text) => text.replace('"title":"', "$&\\ud800"));
  reseal(run);
  assert.throws(() => verifyPath(run, trustIn(KEY)), { code: "MALFORMED", message: /RFC 8785/ });
});

Deno.test("a plugin's table with endless columns is refused at once", async () => {
  const header = `  | PID | PPID | ImageFileName | Threads | CreateTime | ExitTime${
    "|".repeat(50_000)
  }`;
  const text = `Volatility 3 Framework 2.26.2\n\n${header}\n${"* | 1\n".repeat(50_000)}`;
  assert.match(await rowOf({ "pslist.txt": text }), /^unsupported: its columns/);
});
