// Registering a large image, and the review page with 10,000 findings.
import { join } from "node:path";
import { initCase } from "../../src/casework/acts.ts";
import { openBrowser, reviewServer } from "../casework/browser.ts";
import { manyDrafts, sampleCase } from "../casework/support.ts";
import { which } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { cached, type Measure, peer, probative, ratio, type Row } from "./measure.ts";
import { stopwatch } from "./timed.ts";

const FINDINGS = 10_000;

export async function benchmark(measure: Measure): Promise<Row[]> {
  return [await registering(measure), ...await reviewing()];
}

async function registering(measure: Measure): Promise<Row> {
  const folder = await cached("register-1", (folder) => {
    const block = new Uint8Array(2 ** 24).map(() => Math.random() * 256);
    for (let n = 0; n < 128; n++) {
      Deno.writeFileSync(join(folder, "disk.raw"), block, { append: true });
    }
  });
  const image = join(folder, "disk.raw");
  using temp = tempFolder();
  const held = initCase(temp.join("case"), { demoKey: true });
  // Evidence that is registered again is hashed again.
  const ours = await measure(
    peer("case register", ...probative("case", "register", held.folder, image)),
  );
  const openssl = await measure(peer("openssl dgst -sha256", "openssl", "dgst", "-sha256", image));
  return ratio("time to register 2 GiB", ours, openssl, 1.2);
}

async function reviewing(): Promise<Row[]> {
  if (!which("chromium")) {
    const absent = { name: "chromium", missing: "chromium" };
    return [ratio("the review page", absent, absent, 1)];
  }
  using temp = tempFolder();
  const { folder, keyFile } = await sampleCase(temp.path, manyDrafts(FINDINGS));
  await using browser = await openBrowser();
  const { page, sees } = browser;
  const { rows, timed } = stopwatch("10,000 findings");
  const typing = (keys: string, selector: string, text: string) => async () => {
    await page.keyboard.type(keys);
    await sees(selector, text);
  };

  const start = () => reviewServer(folder, "--key-file", keyFile);
  await using server = await timed("verify and serve", 10, start);
  await timed("load the page", 2, () => page.goto(server.url).then(() => sees(".hex", "be")));
  await sees("#exhibit", "From the signed leaf. $LogFile");
  await timed("next finding", 0.2, typing("j", "#reasoning", "file-00001"));
  await timed("approve", 1, typing("a\n", "#progress", "1 of 10,000"));
  await timed("filter", 0.5, typing("/9999", "#shown", "2 of 10,000"));
  return rows;
}
