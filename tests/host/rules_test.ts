import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { HOME, POWERSHELL } from "../../cases/scenarios/workstation.ts";
import { runKey, service, userAssist } from "../../cases/windows/registry.ts";
import { targetOf } from "../../src/rules/host/autoruns.ts";
import { disguiseOf } from "../../src/tools/host/places.ts";
import { examine } from "../support/agent.ts";
import { corpus, testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { findingsOn, results } from "./support.ts";

const STRAY = "\\Users\\Public\\scan.exe";
const verdicts = (findings) =>
  Object.fromEntries(findings.map(({ subject, verdict }) => [subject.name, verdict]));

Deno.test("an autorun is judged by what it really starts, and by how often honest software does so", async () => {
  const encoded = `-w hidden -enc ${"QQBCAEMA".repeat(4)}`;
  const findings = await findingsOn((pc) => {
    pc.user.push(runKey({
      Library: "rundll32.exe %APPDATA%\\cache.dll,Start",
      Encoded: `powershell ${encoded}`,
      Unnamed: `C:${HOME}\\AppData\\Roaming\\Intel\\wmr.exe`,
      Spotter: `C:${HOME}\\AppData\\Roaming\\Spotter\\Spotter.exe --autostart`,
      Tidy: `cmd.exe /c del "C:${STRAY}"`,
      Backup: "C:\\Temp\\backup.bat",
      Remote: "rundll32 \\\\192.0.2.7@80\\a\\b.dll,Start",
      Drives: "powershell -File C:\\ProgramData\\drives.ps1",
      Resume: "C:\\Windows\\Temp\\AgentInstaller.exe",
      Contoso: "C:\\Users\\Public\\Contoso\\tray.exe",
    }, pc.now));
    pc.system.push(service("Off", `C:${STRAY}`, pc.now, 4));
    pc.run(POWERSHELL, { args: "-File C:\\other.ps1" });
  }, "persistence");
  assert.deepEqual(verdicts(findings), {
    Library: "provisional",
    Encoded: "provisional",
    Unnamed: "anomaly",
    Backup: "anomaly",
    Remote: "provisional",
    Drives: "anomaly",
    Resume: "anomaly",
    Contoso: "anomaly",
    Off: "anomaly",
  });
  const library = findings.find(({ subject }) => subject.name === "Library");
  assert.equal(library.subject.path, "\\users\\ana\\appdata\\roaming\\cache.dll");
});

Deno.test("another program with the same arguments does not bear an autorun out", async () => {
  const [finding] = await findingsOn((pc) => {
    pc.user.push(runKey({ Scan: `C:${STRAY} /quiet` }, pc.now));
    pc.drop("\\Program Files\\Office\\scan.exe").run("\\Program Files\\Office\\scan.exe", {
      args: "/quiet",
    });
  }, "persistence");
  assert.equal(results(finding).ran, "untestable");
});

Deno.test("no file is called gone without the whole $MFT of the system volume", async () => {
  const act = (pc) => pc.drop(STRAY).run(STRAY).delete(STRAY);
  assert.deepEqual(await findingsOn(act, "vanished-program", ["mft"]), []);
  const cutShort = (drive) => {
    const mft = join(drive, "$MFT");
    Deno.truncateSync(mft, Deno.statSync(mft).size - 1500);
  };
  assert.deepEqual(await findingsOn(act, "vanished-program", [], cutShort), []);
});

Deno.test("a run from before every prefetch file, or after them all, lacks none", async () => {
  const findings = await findingsOn((pc) => {
    pc.user.push(
      userAssist(`C:${HOME}\\Desktop\\old.exe`, "2023-01-05T10:00:00Z"),
      userAssist(`C:${HOME}\\Desktop\\collector.exe`, "2024-03-13T10:00:00Z"),
    );
  }, "missing-prefetch");
  assert.deepEqual(findings, []);
});

Deno.test("disguises are told from Windows' own programs and their near namesakes", () => {
  const paths = (text) => text.split("|").map((path) => path.replaceAll("/", "\\"));
  const disguised =
    "/windows/svchost.exe|/windows/system32/svch0st.exe|/temp/lsasss.exe|/a/b\u202efdp.exe|" +
    "/windows /system32/winsat.exe|/windows/system32/wmiprvse.exe|/a/scan.pdf   .exe";
  const honest =
    "/windows/explorer.exe|/windows/system32/wbem/wmiprvse.exe|/windows/system32/lsaiso.exe|" +
    "/windows.old/windows/system32/lsass.exe|/a/service.exe|/a/iexplore.exe|/a/sass.exe|/windows.0/system32/lsass.exe|svchost.exe|/a/svchost.exe.mui";
  assert.deepEqual(paths(disguised).filter((path) => !disguiseOf(path)), []);
  assert.deepEqual(paths(honest).filter((path) => disguiseOf(path)), []);
  assert.match(
    disguiseOf("\\windows\\system32\\sethc.exe", "Cmd.Exe"),
    /Cmd\.Exe under another name/,
  );
  assert.equal(disguiseOf("\\tools\\procdump64.exe", "procdump"), undefined);
});

Deno.test("any command line has a target", () => {
  const piece = fc.constantFrom(
    "C:\\",
    "%temp%\\",
    '"',
    " ",
    "/c del ",
    ".exe",
    ".js",
    "\\",
    "..",
    "a",
  );
  fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 200 }),
      (pieces) =>
        typeof targetOf({ mechanism: "task", path: "cmd", command: `cmd ${pieces.join("")}` }) ===
          "string",
    ),
    { seed: 5 },
  );
});

const CLEAN = [
  "evtx/win10-clean",
  "prefetch/win10-clean",
  "registry/amcache-win11-clean",
  "registry/win11-clean-ntuser",
];

testWith(
  ["corpus"],
  "clean machines raise at most five anomalies, apart or as one host",
  async () => {
    using together = tempFolder();
    const folders = CLEAN.map((folder) => corpus("artifacts", folder));
    for (const folder of folders) cpSync(folder, together.path, { recursive: true });
    for (const group of [folders, [together.path]]) {
      const leads = [];
      for (const folder of group) {
        const examined = await examine(folder);
        assert.deepEqual(examined.unfinished, []);
        assert.ok(examined.entries.some(({ tool }) => tool === "trace_files"));
        leads.push(...examined.leads);
      }
      assert.deepEqual(leads.filter(({ verdict }) => verdict !== "anomaly"), []);
      assert.ok(leads.length <= 5);
    }
  },
);

testWith(
  ["corpus"],
  "the hives and shortcuts of machines in use raise nothing above anomaly",
  async () => {
    for (
      const folder of ["registry/system", "registry/system-dirty", "shimcache", "jumplist", "lnk"]
    ) {
      const { leads } = await examine(corpus("artifacts", folder));
      assert.deepEqual(leads.filter(({ verdict }) => verdict !== "anomaly"), [], folder);
    }
  },
);

Deno.test("a developer's own program with a Windows name stays an anomaly", async () => {
  const built = `${HOME}\\source\\Shop\\bin\\Debug\\Services.exe`;
  const findings = await findingsOn((pc) => pc.drop(built).run(built), "masquerading");
  assert.deepEqual(findings.map(({ verdict }) => verdict), ["anomaly"]);
});
