// The report of a case with 10,000 findings: how long it takes to write, and to open.
import { join } from "node:path";
import { writeReport } from "../../src/report/report.ts";
import { openBrowser } from "../casework/browser.ts";
import { manyDrafts, sampleCase } from "../casework/support.ts";
import { which } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { type Measure, probative, type Row } from "./measure.ts";

export async function benchmark(measure: Measure): Promise<Row[]> {
  using temp = tempFolder();
  const { folder } = await sampleCase(temp.path, manyDrafts(10_000));
  const rows: Row[] = [];
  for (const [format, seconds] of [["md", 10], ["html", 10], ["pdf", 20]] as const) {
    const cost = await measure({
      name: `report --format ${format}`,
      argv: (scratch) =>
        probative("report", folder, "--all", "--out", join(scratch, `r.${format}`)),
    });
    rows.push(within(`verify, and write as ${format}`, "wall" in cost ? cost.wall : null, seconds));
  }
  const out = temp.join("report.html");
  await writeReport(folder, { all: true, format: "html", out });
  return [...rows, within("open in Chromium", which("chromium") ? await opening(out) : null, 3)];
}

async function opening(path: string): Promise<number> {
  await using browser = await openBrowser();
  const start = performance.now();
  await browser.page.goto(`file://${path}`);
  await browser.page.locator("footer").scrollIntoViewIfNeeded();
  return (performance.now() - start) / 1000;
}

function within(what: string, taken: number | null, seconds: number): Row {
  const ours = taken === null ? "" : `${taken.toFixed(2)} s`;
  return {
    what: `10,000 findings: ${what}`,
    ours,
    against: `${seconds} s`,
    value: taken && taken / seconds,
    target: 1,
  };
}
