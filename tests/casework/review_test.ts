import assert from "node:assert/strict";
import { request } from "node:http";
import { join } from "node:path";
import { closeCase } from "../../src/casework/acts.ts";
import { openCase } from "../../src/casework/case.ts";
import { DEMO_CASE } from "../../src/clerk/paths.ts";
import { draft } from "../custody/forge.ts";
import { probative } from "../support/cli.ts";
import { testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { openBrowser, reviewServer } from "./browser.ts";
import { ACTOR, manyDrafts, sampleCase } from "./support.ts";

/** `fetch` will not send a Host of our choosing. */
function statusOf(url, headers = {}, body = undefined) {
  return new Promise((resolve, reject) => {
    const options = { method: body ? "POST" : "GET", headers, agent: false };
    request(url, options, (reply) => reply.resume().on("end", () => resolve(reply.statusCode)))
      .on("error", reject).end(body && JSON.stringify(body));
  });
}

Deno.test("the review server answers only its own link, host and origin", async () => {
  using temp = tempFolder();
  const sample = await sampleCase(temp.path);
  await using server = await reviewServer(sample.folder, "--key-file", sample.keyFile);
  const { origin, hostname, port } = new URL(server.url);
  const [finding, ruling] = [`${server.url}findings/R1/F-001`, { state: "approved", reason: "" }];
  assert.equal(hostname, "127.0.0.1");
  for (const url of [origin, `${origin}/case`, `${origin}/${"0".repeat(32)}/case`]) {
    assert.equal(await statusOf(url), 403);
  }
  assert.equal(await statusOf(finding, { host: `rebound.example:${port}` }), 403);
  for (const headers of [{}, { origin: "null" }, { origin: "http://127.0.0.1:1" }]) {
    assert.equal(await statusOf(finding, headers, ruling), 403);
  }
  for (const bad of [{ state: "confirmed", reason: "" }, { state: "rejected", reason: "" }]) {
    assert.equal(await statusOf(finding, { origin }, bad), 400);
  }
  assert.equal(await statusOf(`${server.url}..%2Fserver.ts`), 404);
  assert.equal(sample.states().a, "draft");
  assert.equal(await statusOf(finding, { origin }, ruling), 204);
  assert.equal(sample.states().a, "approved");
  const page = await fetch(server.url);
  await page.text();
  assert.match(page.headers.get("content-security-policy"), /^default-src 'none'/);
});

Deno.test("the byte view says when the evidence is gone or has changed", async () => {
  using temp = tempFolder();
  const cited = draft("a");
  cited.observations[0].citations = [{ source: "disk.bin", offset: 2, length: 2, bytes: "6964" }];
  const sample = await sampleCase(temp.path, [cited]);
  closeCase(openCase(sample.folder), ACTOR, "A closed case is read without a key.");
  await using server = await reviewServer(sample.folder);
  const view = async () => (await fetch(`${server.url}findings/R1/F-001/bytes/0?around`)).json();
  Deno.removeSync(sample.evidence);
  assert.match((await view()).note, /From the signed leaf\. Cannot read the evidence/);
  Deno.writeTextFileSync(sample.evidence, "evidence");
  assert.partialDeepStrictEqual(await view(), { before: "6576", bytes: "6964", after: "656e6365" });
  Deno.writeTextFileSync(sample.evidence, "evIdence");
  assert.partialDeepStrictEqual(await view(), { before: "", bytes: "6964", alarm: true });
});

testWith(["chromium"], "a reviewer works in Chromium", async (t) => {
  await using browser = await openBrowser();
  const { page, sees, requests, complaints } = browser;
  const selected = (text) => sees('.row[aria-selected="true"]', text);

  await t.step("from a finding of the demo case to its bytes and a signed decision", async () => {
    using temp = tempFolder();
    const folder = temp.join("demo");
    await probative(["case", "init", folder, "--demo-key"]);
    await probative(["case", "register", folder, join(DEMO_CASE, "workstation.raw")]);
    await probative(["investigate", "--case", folder]);
    await using server = await reviewServer(folder, "--by", "Ann");
    await page.goto(server.url);
    await sees("#exhibit", "Read again from the evidence");
    const set = await page.locator(".pairs mark.to").allTextContents();
    const filetime = new DataView(Uint8Array.fromHex(set.slice(0, 8).join("")).buffer);
    const time = new Date(Number(filetime.getBigUint64(0, true) / 10_000n) - 11_644_473_600_000);
    await sees("#reasoning .to", time.toISOString().slice(0, -1));
    await page.keyboard.press("b");
    await sees("#exhibit .caption", "$J");

    await page.keyboard.type("aSeen in the log\nr\nA known updater\n");
    await sees("#progress", "2 of");
    await selected("F-003");
    const decided = openCase(folder).entries.slice(-2)
      .map(({ finding, state, by, reason }) => [finding, state, by, reason]);
    assert.deepEqual(decided, [
      ["F-001", "approved", "Ann", "Seen in the log"],
      ["F-002", "rejected", "Ann", "A known updater"],
    ]);
    assert.equal((await probative(["case", "verify", folder, "--demo-key"])).code, 0);
    assert.deepEqual(requests.filter((url) => !url.startsWith(server.url)), []);
    assert.deepEqual(complaints, []);
    await page.goto("about:blank");
  });

  await t.step("with hostile text, many findings, and others at work on the case", async () => {
    using temp = tempFolder();
    const hostile = draft('<img src=x onerror="alert(1)">\u202etxt.exe Отчёт');
    hostile.observations[0].fields = { "<b>\u202e": "</dd><script>alert(2)</script>" };
    const sample = await sampleCase(temp.path, [hostile, ...manyDrafts(200)]);
    await using server = await reviewServer(sample.folder, "--key-file", sample.keyFile);
    await page.goto(server.url);
    await sees("h2", 'About <img src=x onerror="alert(1)"><U+202E>txt.exe Отчёт');
    await sees("#exhibit dd", "</dd><script>alert(2)</script>");
    assert.equal(await page.locator("body img, body script").count(), 0);
    assert(!(await page.textContent("body")).includes("\u202e"));
    assert(await page.locator(".row").count() < 30);

    await page.keyboard.press("End");
    await selected("file-00199");
    await page.keyboard.type("]]");
    await selected("file-00197");
    const { x, y, width } = await page.locator("#bars").boundingBox();
    await page.mouse.move(x + 1, y + 20);
    await page.mouse.down();
    await page.mouse.move(x + width / 2 - 1, y + 20);
    await page.mouse.up();
    await sees("#shown", "100 of 201");
    await page.keyboard.press("Escape");
    await page.keyboard.type("/file-0004\n");
    await sees("#shown", "10 of 201");

    await page.keyboard.type("aToo ");
    await sample.addRun([draft("file-0004")]);
    await sees("#progress", "0 of 1 decided");
    await page.keyboard.type("late again\n");
    await sees("#errors", "F-042 was not approved (“Too late again”)");
    sample.decide("F-001", "rejected");
    await sees("#progress", "1 of 1 decided");
  });
});
