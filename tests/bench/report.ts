// The report of a case with 10,000 findings: how long it takes to write, and to open.
import assert from "node:assert/strict";
import { openBrowser } from "../casework/browser.ts";
import { manyDrafts, sampleCase } from "../casework/support.ts";
import { probative } from "../support/cli.ts";
import { which } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { ratio, type Row } from "./measure.ts";
import { stopwatch } from "./timed.ts";

export async function benchmark(): Promise<Row[]> {
  using temp = tempFolder();
  const { folder } = await sampleCase(temp.path, manyDrafts(10_000));
  const { rows, timed } = stopwatch("10,000 findings");
  for (const [format, seconds] of [["html", 10], ["pdf", 20]] as const) {
    const write = () => probative(["report", folder, "--all", "--out", temp.join(`r.${format}`)]);
    const { code, stderr } = await timed(`verify, and write as ${format}`, seconds, write);
    assert.equal(code, 0, stderr);
  }
  if (!which("chromium")) {
    const absent = { name: "chromium", missing: "chromium" };
    return [...rows, ratio("open the report", absent, absent, 1)];
  }
  await using browser = await openBrowser();
  await timed("open in Chromium", 3, async () => {
    await browser.page.goto(`file://${temp.join("r.html")}`);
    await browser.page.locator("footer").scrollIntoViewIfNeeded();
  });
  return rows;
}
