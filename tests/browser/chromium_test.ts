import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { callTool } from "../support/agent.ts";
import { testWith, which } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  // Whatever else it would ask for fails before any look-up.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--no-proxy-server",
];
const CONTENT = "quarter,total\n1,40\n";

function serve(request) {
  return request.url.endsWith(".csv")
    ? new Response(CONTENT, { headers: { "content-disposition": "attachment" } })
    : new Response('<title>Quarterly report</title><a href="/report.csv">Get it</a>', {
      headers: { "content-type": "text/html" },
    });
}

testWith(["chromium"], "a visit and a download are read from what Chromium wrote", async () => {
  using temp = tempFolder();
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, serve);
  const site = `http://127.0.0.1:${server.addr.port}/`;
  const started = new Date().toISOString().slice(0, -1);
  const browser = await chromium.launchPersistentContext(temp.join("profile"), {
    executablePath: which("chromium"),
    args: FLAGS,
  });
  let saved;
  try {
    const page = await browser.newPage();
    await page.goto(site);
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("a")]);
    saved = await download.path();
  } finally {
    await browser.close();
  }

  const history = temp.join("profile/Default/History");
  const { observations: visits, gaps } = await callTool(history, "list_visits");
  const visit = visits.find(({ url }) => url === site);
  assert.deepEqual([visit.title, gaps], ["Quarterly report", []]);
  assert.ok(visit.time >= started && Date.parse(visit.time) <= Date.now());
  const { observations } = await callTool(history, "list_downloads");
  assert.deepEqual(
    observations.map((
      { url, path, size, complete, referrer },
    ) => [url, path, size, complete, referrer]),
    [[`${site}report.csv`, saved, CONTENT.length, true, site]],
  );
});
