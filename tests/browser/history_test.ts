import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { writeChromium, writeFirefox } from "../../cases/browser/history.ts";
import { Machine } from "../../cases/ntfs/machine.ts";
import { Random } from "../../cases/ntfs/random.ts";
import { writeImage } from "../../cases/ntfs/write.ts";
import { UNIX_EPOCH } from "../../src/formats/browser/records.ts";
import { parseTime } from "../../src/formats/time.ts";
import { zipOf } from "../containers/support.ts";
import { callTool, examine } from "../support/agent.ts";
import { probative } from "../support/cli.ts";
import { corpus, testWith, which } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

const TIME = "2024-03-12T08:00:00.1234560Z";
const PAGE = { time: TIME, url: "https://example.org/", title: "Example" };
const pages = (count) => Array.from({ length: count }, (_, n) => ({ ...PAGE, url: PAGE.url + n }));
const list = async (path, tool) => (await callTool(path, tool)).observations;
const statuses = async (path) =>
  (await examine(path, { rules: [] })).coverage.map((row) => `${row.source} ${row.status}`);

testWith(["corpus"], "visits and downloads are those that sqlite3 finds", async () => {
  const facts = readFileSync(corpus("expected/artifacts/facts.tsv"), "utf8").split("\n")
    .map((line) => line.split("\t")).filter(([file]) => /^browser\/(chrome|firefox)/.test(file));
  assert.equal(facts.length, 8);
  for (const [file, what, expected] of facts) {
    const path = corpus("artifacts", file);
    const visits = await list(path, "list_visits");
    if (what.startsWith("newest")) {
      const { time, url } = visits.reduce((a, b) => b.time > a.time ? b : a);
      const epoch = file.includes("firefox") ? UNIX_EPOCH : 0n;
      assert.equal(`${(parseTime(time) - epoch) / 10n}|${url}`, expected);
    } else {
      const [visited, , downloaded = 0] = expected.split("|").map(Number);
      assert.deepEqual([visits.length, (await list(path, "list_downloads")).length], [
        visited,
        downloaded,
      ]);
    }
  }
  const [old] = await list(corpus("artifacts/browser/chrome-old"), "list_downloads");
  assert.equal(old.time, "2011-05-23T08:35:30.0000000Z");
});

testWith(
  ["corpus", "esedbexport"],
  "the real command reads WebCache in the sandbox, and raises nothing",
  async () => {
    using temp = tempFolder();
    const evidence = corpus("artifacts/browser");
    const { code, stdout } = await probative([
      "investigate",
      evidence,
      "--demo-key",
      "--json",
      "--out",
      temp.join("run"),
    ]);
    const { coverage, findings } = JSON.parse(stdout);
    assert.deepEqual([code, findings, coverage.length], [0, [], 5]);
    // 20 and 21 visits, and one download.
    assert.equal(coverage.find(({ source }) => source.startsWith("webcache")).records, 42);
    assert.match(
      readFileSync(temp.join("run/audit.jsonl"), "utf8"),
      /"esedbexport","-T","Containers"/,
    );
  },
);

testWith(
  ["corpus", "esedbexport"],
  "WebCache gives titles and downloads, and needs its binary",
  async () => {
    const evidence = corpus("artifacts/browser/webcache");
    const options = { binaries: { esedbexport: which("esedbexport") } };
    const visits = await callTool(
      evidence,
      "list_visits",
      { contains: "archlinux.org/download" },
      options,
    );
    assert.equal(visits.observations[0].title, "Arch Linux - Downloads");
    const { observations: [{ path }] } = await callTool(evidence, "list_downloads", {}, options);
    assert.equal(path, "C:\\Users\\John\\Downloads\\archlinux-2023.02.01-x86_64.iso");
    assert.deepEqual(await statuses(evidence), ["WebCacheV01.dat unsupported"]);
  },
);

Deno.test("rows that are only in the log are read, and nothing is written beside them", async () => {
  using temp = tempFolder();
  const saved = { path: "C:\\Users\\ana\\Downloads\\a b.pdf", size: 9 };
  using _open = writeFirefox(temp.join("live/places.sqlite"), [PAGE, { ...PAGE, saved }]);
  const pc = new Machine({ seed: 1, start: TIME, logSize: 2 ** 19 });
  for (const name of ["places.sqlite", "places.sqlite-wal"]) {
    cpSync(temp.join("live", name), temp.join("copy", name));
    pc.create(`Users/ana/profile/${name}`, readFileSync(temp.join("live", name)));
  }
  writeImage(pc, temp.join("disk.raw"));
  for (const evidence of ["copy", "disk.raw"]) {
    const [{ path, size, time, complete }] = await list(temp.join(evidence), "list_downloads");
    assert.deepEqual({ path, size, time, complete }, { ...saved, time: TIME, complete: true });
  }
  assert.equal(readdirSync(temp.join("copy")).length, 2);
});

Deno.test("a database is known by its tables, and another program's is not evidence", async () => {
  using temp = tempFolder();
  writeChromium(temp.join("exhibit 4"), [PAGE]).close();
  using other = new DatabaseSync(temp.join("notes.db"));
  other.exec("CREATE TABLE visits(patient, day)");
  assert.deepEqual(await statuses(temp.path), ["exhibit 4 read"]);
});

Deno.test("a view that never ends is not run, and the loss shows", async () => {
  using temp = tempFolder();
  using database = writeChromium(temp.join("History"), [PAGE]);
  database.exec(`DROP TABLE visits; CREATE VIEW visits AS
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
    SELECT i AS url, i AS visit_time FROM n WHERE i < 0`);
  assert.deepEqual(await statuses(temp.path), ["History failed"]);
});

Deno.test("a damaged page costs only its rows, and is never passed over in silence", async () => {
  using temp = tempFolder();
  writeChromium(temp.join("whole"), pages(600)).close();
  const random = new Random(1);
  const whole = readFileSync(temp.join("whole"));
  Deno.mkdirSync(temp.join("in"));
  for (let page = 6; page < whole.length / 4096; page += 2) {
    const bytes = Uint8Array.from(whole);
    bytes.set(random.bytes(64), page * 4096);
    writeFileSync(temp.join("in", `${page}`), bytes);
  }
  const { coverage } = await examine(temp.join("in"), { rules: [] });
  const kept = coverage.map(({ records }) => records);
  assert.ok(kept.length > 3 && kept.every((count) => count > 300 && count < 600), `${kept}`);
  assert.deepEqual(coverage.filter(({ status }) => status !== "partial"), []);
});

Deno.test("history is read from a table, and a proxy's log is not taken for it", async () => {
  using temp = tempFolder();
  writeFileSync(
    temp.join("h.csv"),
    `URL,Title,Visit Time,Web Browser\n${PAGE.url},Example,${TIME},Edge\nTotal,1,,\n`,
  );
  writeFileSync(temp.join("proxy.csv"), `Timestamp,Client,URL\n${TIME},10.0.0.1,${PAGE.url}\n`);
  const found = await list(temp.path, "list_visits");
  assert.deepEqual(found.map(({ time, url, title }) => ({ time, url, title })), [PAGE]);
});

testWith(["corpus"], "a database under any name is found in a zip", async () => {
  using temp = tempFolder();
  const names = [
    "chrome-old/History",
    "chrome-59/History-59.0.3071.86",
    "firefox-new/firefox.sqlite",
    "firefox-old/places.sqlite",
    "sqlite-wal/wal_database.db",
  ];
  const files = names.map((
    name,
    n,
  ) => [`${n}.db`, readFileSync(corpus("artifacts/browser", name))]);
  writeFileSync(temp.join("a.zip"), await zipOf(Object.fromEntries(files)));
  const found = (await statuses(temp.path)).filter((row) => row.includes(".db"));
  assert.deepEqual(found, [0, 1, 2, 3].map((n) => `a.zip/${n}.db read`));
});
