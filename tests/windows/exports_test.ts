import assert from "node:assert/strict";
import { processCreated } from "../../cases/evtx/events.ts";
import { writeLog } from "../../cases/evtx/writer.ts";
import { writeLink } from "../../cases/windows/lnk.ts";
import { writePrefetch } from "../../cases/windows/prefetch.ts";
import * as write from "../../cases/windows/registry.ts";
import { callTool, examine } from "../support/agent.ts";
import { testWith } from "../support/needs.ts";
import { artifact, artifactBytes, expected, folderOf, list, peer } from "./support.ts";

const TIME = "2024-03-01T10:00:00.0000000Z";
const CELL = "2024-03-01 10:00:00";

/** What observations say, without where from, and with times cut to `digits` characters. */
function said(rows, omit = [], digits = 19) {
  const dropped = new Set(["citations", "precision", "file", ...omit]);
  const plain = (key, value) =>
    dropped.has(key) ? undefined : /^\d{4}-.*Z$/.test(value) ? value.slice(0, digits) : value;
  assert.ok(rows.length > 0);
  return rows.map((row) => JSON.stringify(Object.fromEntries(Object.entries(row).sort()), plain))
    .sort();
}

/** A CSV with the columns that the corpus gives for an export, which are the tool's own. */
function csv(name, rows) {
  const [, header] = expected("eztools-headers.tsv").findLast(([title]) => title.endsWith(name));
  const cell = (row, column) =>
    Object.entries(row).find(([key]) => key.toLowerCase() === column.toLowerCase())?.[1] ?? "";
  const line = (row) =>
    header.split(",").map((column) => `"${String(cell(row, column)).replaceAll('"', '""')}"`);
  return [header, ...rows.map(line)].join("\r\n") + "\r\n";
}

async function assertSame(native, exported, tool, omit = []) {
  using a = folderOf(native);
  using b = folderOf({ "export.csv": exported });
  assert.deepEqual(said(await list(b.path, tool), omit), said(await list(a.path, tool), omit));
}

testWith(["corpus"], "JLECmd's export says what its jump lists say", async () => {
  for (const tool of ["list_file_access", "list_presence"]) {
    assert.deepEqual(
      said(await list(artifact("eztools/JLECmd"), tool)),
      said(await list(artifact("jumplist/win7-nist"), tool)),
    );
  }
});

testWith(
  ["corpus"],
  "AppCompatCacheParser's rows are presence in the SYSTEM hive's class",
  async () => {
    const { total, gaps, observations: [first] } = await callTool(
      artifact("eztools/AppCompatCacheParser"),
      "list_shimcache",
    );
    assert.deepEqual([total, gaps], [162 + 127 + 192, []]);
    assert.deepEqual([first.class, first.times.modified, first.precision], [
      "registry:system",
      "2019-12-07T09:09:37.0000000Z",
      1,
    ]);
  },
);

testWith(
  ["corpus"],
  "PECmd, LECmd and AmcacheParser layouts give the native observations",
  async () => {
    const { name, bytes } = writePrefetch({
      path: "C:\\a, b.exe",
      runs: [TIME, TIME],
      runCount: 5,
    });
    const volume = "\\VOLUME{01d5ad2b3c4d5e6f-1a2b3c4d}";
    const prefetch = csv("PECmd 2026.10", [{
      ExecutableName: "A, B.EXE",
      Hash: name.slice(-11, -3),
      RunCount: 5,
      LastRun: CELL,
      PreviousRun0: CELL,
      Volume0Serial: "1A2B3C4D",
      FilesLoaded: `${volume}\\WINDOWS\\SYSTEM32\\NTDLL.DLL, ${volume}\\A, B.EXE`,
      ParsingError: "False",
    }]);
    for (const tool of ["list_prefetch", "list_executions", "list_presence"]) {
      await assertSame({ [name]: bytes }, prefetch, tool);
    }
    await assertSame(
      { "a.lnk": writeLink({ path: "\\\\fs\\hr\\a.doc", modified: TIME, size: 3 }) },
      csv(" LECmd", [{
        SourceFile: "a.lnk",
        TargetModified: CELL,
        FileSize: 3,
        NetworkPath: "\\\\fs\\hr",
        CommonPath: "a.doc",
        DriveType: "(None)",
      }]),
      "list_shortcuts",
    );
    const sha1 = "ab".repeat(20);
    await assertSame(
      {
        hive: write.amcacheHive([
          write.amcacheFile({ path: "c:\\a.exe", time: TIME, sha1, size: 3 }),
        ]),
      },
      csv("new File Entries format", [{
        FileKeyLastWriteTimestamp: CELL,
        SHA1: sha1,
        FullPath: "c:\\a.exe",
        Size: 3,
      }]),
      "list_amcache",
    );
  },
);

testWith(["corpus"], "RECmd's values and plugin rows give the native observations", async () => {
  const keys = [
    write.runKey({ Sync: "a.exe /s" }, TIME),
    write.userAssist("C:\\b.exe", TIME, 1200),
  ];
  const native = {
    "NTUSER.DAT": write.userHive("ann", keys),
    SYSTEM: write.systemHive([
      write.service("Up", "up.exe", TIME),
      write.bam("C:\\c.exe", TIME, "S-1-5-18"),
    ]),
  };
  const user = {
    HivePath: "D:\\C\\Users\\ann\\NTUSER.DAT",
    HiveType: "NtUser",
    LastWriteTimestamp: CELL,
  };
  const system = { ...user, HivePath: "D:\\SYSTEM", HiveType: "System", ValueType: "(plugin)" };
  const run = { ...user, KeyPath: `ROOT\\Software\\${keys[0].path}`, ValueType: "RegSz" };
  const exported = csv("RECmd batch", [
    { ...run, ValueName: "Sync", ValueData: "a.exe /s" },
    { ...run, ValueName: "Sync", ValueData: "a.exe /s" },
    {
      ...user,
      KeyPath: `ROOT\\Software\\${keys[1].path}`,
      ValueType: "(plugin)",
      ValueName: "P:\\o.rkr",
      ValueData2: `Last executed: ${CELL}.0000000 `,
      ValueData3: "Run count: 1,200 ",
    },
    {
      ...system,
      KeyPath: "ROOT\\ControlSet001\\Services\\bam\\State\\UserSettings\\S-1-5-18",
      ValueData: "Program: \\Device\\HarddiskVolume2\\c.exe",
      ValueData2: `Execution time: ${CELL}.0000000`,
    },
    {
      ...system,
      KeyPath: "ROOT\\ControlSet001\\Services",
      ValueData: "Name: Up Desc: ",
      ValueData2: "Image path: up.exe ServiceDLL: ",
      ValueData3: `Name last write: ${CELL}.0000000, Parameters last write: `,
    },
  ]);
  await assertSame(native, exported, "list_executions");
  await assertSame(native, exported, "list_autoruns", ["start", "driver", "user"]);
});

testWith(
  ["corpus"],
  "RECmd's times of a USB drive are read, though no space parts them",
  async () => {
    const labels = ["Installed", "FirstInstalled", "LastConnected", "LastRemoved"];
    using temp = folderOf({
      "a.csv": csv("RECmd batch", [{
        HiveType: "System",
        KeyPath: "ROOT\\ControlSet001\\Enum\\USBSTOR",
        ValueType: "(plugin)",
        ValueData: "Manufacturer: Ven_A Title: Prod_B Version: Rev_1 SerialNumber: 4C53&0",
        ValueData3: labels.map((label) => `${label}: ${CELL}.0000000`).join(""),
      }]),
    });
    const [{ first_installed, time, last_removed }] = await list(temp.path, "list_usb_devices");
    assert.deepEqual([first_installed, time, last_removed], [TIME, TIME, TIME]);
  },
);

testWith(["corpus", "psteal"], "plaso's timeline says what its sources say", async () => {
  using native = folderOf({
    "NOTEPAD.EXE-D8414F97.pf": artifactBytes("prefetch/win10/NOTEPAD.EXE-D8414F97.pf"),
    "a.lnk": artifactBytes("lnk/PortalGunPlans.lnk"),
    "a.automaticDestinations-ms": artifactBytes(
      "jumplist/win7-nist/47bb2136fda3f1ed.automaticDestinations-ms",
    ),
    "Security.evtx": writeLog([processCreated({ time: TIME, image: "C:\\a&b.exe" })]),
    "Amcache.hve": artifactBytes("registry/amcache-win10/win10-Amcache.hve"),
    "Users/vibranium/NTUSER.DAT": artifactBytes("registry/runkeys/NTUSER-RunTests.DAT"),
  });
  using work = folderOf({});
  const timeline = work.join("timeline.jsonl");
  peer(work, "psteal", ...[
    "--single_process",
    "--status_view",
    "none",
    "--parsers",
    "prefetch,lnk,olecf,winevtx,winreg",
  ], ...["--source", native.path, "-o", "json_line", "-w", timeline]);
  for (
    const tool of [
      "list_prefetch",
      "list_presence",
      "list_file_access",
      "list_autoruns",
      "list_executions",
    ]
  ) {
    assert.deepEqual(
      said(await list(timeline, tool), [], 28),
      said(await list(native.path, tool), [], 28),
    );
  }
});

Deno.test("a timeline's rows take the kind of their source, and others are named", async () => {
  const row = (data_type, fields = {}) =>
    JSON.stringify({
      data_type,
      timestamp: 1709287200000001,
      timestamp_desc: "Last Time Executed",
      ...fields,
    }) + "\n";
  using temp = folderOf({
    "a.jsonl": row("syslog:line") + row("windows:registry:bam", { path: "a.exe" }),
    "b.jsonl": row("syslog:line"),
  });
  const [run] = await list(temp.path, "list_executions", { kinds: ["registry"] });
  assert.deepEqual([run.class, run.time], ["registry:system", "2024-03-01T10:00:00.0000010Z"]);
  const { coverage } = await examine(temp.path, { rules: [] });
  assert.match(coverage.find(({ source }) => source === "a.jsonl").note, /1 syslog:line/);
  assert.equal(coverage.find(({ source }) => source === "b.jsonl").status, "unsupported");
});

testWith(["corpus"], "the tools' other layouts are recognised, each as its artifact", async () => {
  const path = "C:\\a.exe";
  for (
    const [name, row, tool, sourceClass] of [
      ["PECmd (Timeline)", { RunTime: CELL, ExecutableName: path }, "list_executions", "prefetch"],
      [
        "CustomDestinations",
        { SourceFile: "a", AppId: "1", LocalPath: path, TargetModified: CELL },
        "list_presence",
        "jumplist",
      ],
      [
        "old File Entries format",
        { FullPath: path, Created: CELL },
        "list_amcache",
        "registry:amcache",
      ],
      ["Driver Binary format", { KeyName: "C:/a.exe" }, "list_amcache", "registry:amcache"],
    ]
  ) {
    using temp = folderOf({ "export.csv": csv(name, [row]) });
    const rows = await list(temp.path, tool);
    assert.deepEqual(rows.map((found) => [found.class, found.path]), [[sourceClass, path]], name);
  }
});
