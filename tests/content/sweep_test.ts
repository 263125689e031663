import assert from "node:assert/strict";
import * as fc from "fast-check";
import { serviceInstalled, sysmonProcess } from "../../cases/evtx/events.ts";
import { writeLog } from "../../cases/evtx/writer.ts";
import { Recording } from "../../cases/pcap/recording.ts";
import { readIndicatorList } from "../../src/formats/indicators/list.ts";
import { matcherOf } from "../../src/formats/indicators/matcher.ts";
import { stixBundle } from "../../src/report/export_stix.ts";
import { binaries } from "../external/installed.ts";
import { testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { examineContent, gapsOf, put } from "./support.ts";

const MD5 = "0cc175b9c0f1b6a831c399e269772661";
const read = (...lines) => {
  const { indicators, rejected } = readIndicatorList(lines.join("\r\n"));
  return [...indicators.map(({ kind, value }) => `${kind} ${value}`), ...rejected];
};

Deno.test("a plain list may be defanged and commented, and a line that is no indicator is named", () => {
  assert.deepEqual(
    read(
      "# March",
      "hxxps[://]bad[.]example[.]com/a,b?c=1#d",
      "203.0.113[.]9:443  # the relay",
      "[2001:DB8:0::9]:443",
      "198.51.100.0/24",
      "*.Bad(dot)example.org",
      "0.0.0.0 ads.example.org",
      "bob[at]example.org",
      `${MD5.toUpperCase()}  tool.exe`,
      "%APPDATA%\\My Tool\\a.exe",
      "domain,two.example.org",
      "see ticket 12",
      "203.0.113.999",
      MD5.slice(1),
    ),
    [
      "url https://bad.example.com/a,b?c=1#d",
      "address 203.0.113.9",
      "address 2001:db8::9",
      "network 198.51.100.0/24",
      "domain bad.example.org",
      "domain ads.example.org",
      "email bob@example.org",
      `md5 ${MD5}`,
      "name tool.exe",
      "path %APPDATA%\\My Tool\\a.exe",
      "domain two.example.org",
      'line 12 "see ticket 12"',
      'line 13 "203.0.113.999"',
      `line 14 "${MD5.slice(1)}"`,
    ],
  );
});

Deno.test("a table gives its columns of values, and not its notes or references", () => {
  assert.deepEqual(
    read(
      "Type;Note;Value;Reference",
      'ip;"a; b # c";203.0.113.9;https://blog.example.com/',
      "mutex;;Global1;",
    ),
    ["address 203.0.113.9", 'line 3 "mutex;;Global1;"'],
  );
});

Deno.test("a STIX bundle gives what its patterns compare, and names what cannot be sought", () => {
  const objects = [
    "[domain-name:value = 'bad.example.com' OR ipv4-addr:value IN ('203.0.113.9', '203.0.113.8')]",
    `[file:hashes.'MD5' = '${MD5}']`,
    "[file:name = 'a.exe' AND file:parent_directory_ref.path = 'C:\\\\Temp']",
    "[url:value LIKE '%bad%']",
  ].map((pattern) => ({ type: "indicator", pattern_type: "stix", pattern }));
  const identity = { type: "identity", name: "example.com" };
  assert.deepEqual(read(JSON.stringify({ type: "bundle", objects: [...objects, identity] })), [
    "domain bad.example.com",
    "address 203.0.113.9",
    "address 203.0.113.8",
    `md5 ${MD5}`,
    "path C:\\Temp\\a.exe",
    `object 4 "[url:value LIKE '%bad%']"`,
  ]);
});

Deno.test("an indicator is found in any spelling, and not inside another value", () => {
  const cases = [
    ["bad.com", ["A.BAD.com.", "get http://bad.com:80/", "x@bad.com"], [
      "notbad.com",
      "bad.com.au",
    ]],
    ["203.0.113.9", ["::ffff:203.0.113.9", "203.0.113.9:80"], ["203.0.113.90", "1.203.0.113.9"]],
    ["2001:db8::9", ["2001:0db8:0:0:0:0:0:9"], ["2001:db8::90"]],
    ["198.51.100.0/24", ["to 198.51.100.77"], ["198.51.101.1"]],
    ["http://a.com/x/y", ["https://A.com/x/y?z", "a.com/x/y"], [
      "http://a.com/x/yz",
      "http://ba.com/x/y",
    ]],
    ["a b.exe", ['"C:\\A B.exe" -x'], ["C:\\aa b.exe", "a b.exe.config"]],
    ["C:\\Windows\\a.exe", ["%windir%\\a.exe", 'cmd /c "D:\\WINDOWS\\A.EXE"'], [
      "C:\\Old\\Windows\\a.exe",
    ]],
    ["%TEMP%\\a.exe", ["\\Users\\ana\\AppData\\Local\\Temp\\a.exe"], ["\\Temp\\a.exe"]],
  ];
  for (const [listed, same, others] of cases) {
    const matches = matcherOf(readIndicatorList(listed).indicators);
    assert.deepEqual([...same, ...others].filter((text) => matches(text).length > 0), same);
  }
});

Deno.test("no list and no text crashes the reader or the matcher", () => {
  const pieces = [
    "1.2.3.4",
    "/",
    "8",
    ",",
    '"',
    "\\",
    "a.com",
    "::",
    "\n",
    "[.]",
    "{",
    "http://",
    " ",
    "%",
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((all) => all.join(""));
  fc.assert(
    fc.property(fc.oneof(text, fc.json()), text, (list, evidence) => {
      const { indicators } = readIndicatorList(list);
      assert.ok(matcherOf(indicators)(evidence).every((one) => indicators.includes(one)));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

const outline = ({ findings }) =>
  findings.map(({ subject, verdict }) => `${Object.values(subject)[0]} ${verdict}`).sort();

Deno.test("use of an indicator is provisional, and a name or a mention is an anomaly", async () => {
  using temp = tempFolder();
  const time = "2024-03-01T09:00:00Z";
  put(temp, "evidence/C/Temp/named.exe", "a");
  put(
    temp,
    "evidence/C/Windows/System32/winevt/Logs/All.evtx",
    writeLog([
      sysmonProcess({ time, image: "C:\\get.exe", commandLine: "get http://a.bad.com/x" }),
      serviceInstalled({ time, name: "Sync", command: '"C:\\Sync\\s.exe" -k' }),
      {
        channel: "Application",
        provider: "App",
        id: 1,
        time,
        data: { Text: "blocked 203.0.113.9" },
      },
    ]),
  );
  const list = `bad.com\nC:\\Sync\\s.exe\nnamed.exe\n${MD5}\n203.0.113.9\nabsent.com\nwhat?`;
  const run = await examineContent(temp.join("evidence"), { iocs: [put(temp, "list.txt", list)] });
  assert.deepEqual(outline(run), [
    `${MD5} provisional`,
    "203.0.113.9 anomaly",
    "C:\\Sync\\s.exe provisional",
    "bad.com provisional",
    "named.exe anomaly",
  ]);
  assert.deepEqual(gapsOf(run).map(({ note }) => note), [
    'not indicators, so not sought: line 7 "what?"',
  ]);
});

testWith(
  ["tshark"],
  "a capture is swept for names that were only asked, and for URLs",
  async () => {
    using temp = tempFolder();
    const recording = new Recording(new Date("2024-03-04T09:00:00Z"), "10.0.0.5");
    recording.lookup(0, "gone.example.com", []);
    recording.http(1, "203.0.113.9", "http://files.example.org/a/b.bin");
    const iocs = [
      put(temp, "list", "gone.example.com\nhttp://files.example.org/a/b.bin\nfiles.example.org/c"),
    ];
    const run = await examineContent(put(temp, "a.pcap", recording.toPcap()), { iocs }, {
      binaries,
    });
    assert.deepEqual(outline(run), [
      "gone.example.com provisional",
      "http://files.example.org/a/b.bin provisional",
    ]);
  },
);

Deno.test("our own STIX export reads back as the same indicators", () => {
  const exported = [
    ["address", "2001:db8::9"],
    ["url", "http://a.example.com/it's?a=1"],
    ["sha256", MD5 + MD5],
    ["path", "\\Users\\ana\\My Tools\\a.exe"],
    ["path", "\\a.exe"],
    ["path", "/tmp/.cache/miner"],
    ["process", "kworkerd"],
  ].map(([type, value]) => ({ type, value, findings: ["F-001"] }));
  const run = { findings: [], runs: [{ seal: { sealed_at: "2024-03-01T09:00:00.0000000Z" } }] };
  assert.deepEqual(
    read(JSON.stringify(stixBundle(run, exported))),
    exported.map(({ type, value }) => `${type === "process" ? "name" : type} ${value}`),
  );
});
