import assert from "node:assert/strict";
import { writeChromium } from "../../cases/browser/history.ts";
import { HOME, Workstation } from "../../cases/scenarios/workstation.ts";
import { rules } from "../../src/rules/exfiltration/rules.ts";
import { examine } from "../support/agent.ts";
import { tempFolder } from "../support/temp.ts";

const ARCHIVE = "\\Users\\Public\\a.zip";
const SIZE = 200_000;

/** `act` gives the browser's history. */
async function verdicts(act) {
  using temp = tempFolder();
  const pc = new Workstation(1, { without: ["journals"] });
  writeChromium(temp.join("History"), act(pc) ?? []).close();
  pc.collect(temp.path);
  const { findings } = await examine(temp.path, { rules });
  return findings.map(({ kind, verdict }) => `${kind} ${verdict}`).join();
}

Deno.test("only a sending page, open at the time, makes an opened document a lead", async () => {
  const opening = (url, seconds) => (pc) => {
    const time = pc.now;
    pc.wait(seconds).open({ path: `C:${HOME}\\Documents\\plan.docx` });
    return [{ time, url }];
  };
  assert.equal(await verdicts(opening("https://wetransfer.com/", 60)), "cloud-upload anomaly");
  assert.equal(await verdicts(opening("https://wetransfer.com/", 3000)), "");
  assert.equal(await verdicts(opening("https://wetransfer.com/downloads/1f", 60)), "");
  assert.equal(await verdicts(opening("https://wetransfer.com.example/", 60)), "");
});

Deno.test("an archive in a public folder is established only by a command that packs it", async () => {
  const after = (args) => (pc) => {
    pc.drop("\\Tools\\7z.exe").run("\\Tools\\7z.exe", { args }).disk.create(ARCHIVE, SIZE);
  };
  assert.equal(await verdicts(after(`a C:${ARCHIVE} docs`)), "staged-archive provisional");
  assert.equal(await verdicts(after(`x -psecret C:${ARCHIVE}`)), "staged-archive anomaly");
  assert.equal(await verdicts(after("a -psecret C:\\data.zip docs")), "staged-archive anomaly");
});

Deno.test("everyday packing is not confirmed as staging", async () => {
  const packed = (program, args, { path = ARCHIVE, days = 1, parent } = {}) =>
    verdicts((pc) => {
      pc.drop(program);
      for (let day = 0; day < days; day++) {
        pc.wait(86_400).run(program, { args: `${args} C:${path}`, parent });
      }
      pc.disk.create(path, SIZE);
    });
  const [zip, shell] = ["\\Tools\\7z.exe", "\\Tools\\pwsh.exe"];
  assert.equal(await packed(zip, "a -psecret"), "staged-archive confirmed");
  assert.equal(await packed(zip, "a -psecret", { days: 2 }), "staged-archive provisional");
  assert.equal(
    await packed(zip, "a -psecret", { parent: "C:\\Program Files\\Backup\\b.exe" }),
    "staged-archive provisional",
  );
  assert.equal(await packed(shell, "compress-archive -path logs"), "staged-archive provisional");
  assert.equal(
    await packed(zip, "a", { path: "\\Windows\\Temp\\logs.zip" }),
    "staged-archive anomaly",
  );
  assert.equal(await packed(zip, "a", { path: "\\Users\\Public\\Documents\\Maker\\a.zip" }), "");
});

Deno.test("an archive that was downloaded or copied there is explained", async () => {
  const downloaded = (pc) => {
    pc.disk.create(ARCHIVE, SIZE);
    const saved = { path: `C:${ARCHIVE}`, size: SIZE };
    return [{ time: pc.now, url: "https://example.org/a.zip", saved }];
  };
  const copied = (pc) => void pc.disk.copyIn(ARCHIVE, SIZE, { modified: "2023-01-05T10:00:00Z" });
  assert.equal(await verdicts(downloaded), "staged-archive explained");
  assert.equal(await verdicts(copied), "staged-archive explained");
});
