import assert from "node:assert/strict";
import * as e from "../../cases/evtx/events.ts";
import { type CaseEvent, writeLog } from "../../cases/evtx/writer.ts";
import { rules } from "../../src/rules/events/rules.ts";
import { execution } from "../../src/tools/host_observations.ts";
import { matchSigma } from "../../src/tools/events/tools.ts";
import { Scope } from "../../src/tools/scope.ts";
import { callTool, examine } from "../support/agent.ts";
import { corpus, testWith } from "../support/needs.ts";
import { at, folderOf } from "./support.ts";

const image = "C:\\Tools\\a b.exe";
const process = { time: at(0), image, commandLine: '"a b" /x', hashes: "MD5=AB,SHA256=CD" };
const link = { time: at(2), image, address: "192.0.2.1", port: 443 };
const service = { time: at(4), name: "Svc", command: `"${image}" -run` };
const EVENTS = [
  e.processCreated(process),
  e.sysmonProcess(process),
  e.creationTimeChanged({ time: at(1), image, path: "C:\\x.dll", from: at(0), to: at(-60) }),
  e.sysmonConnection(link),
  e.connectionAllowed(link),
  e.loggedOn({ time: at(3), address: "::ffff:10.0.0.9" }),
  e.logonFailed({ time: at(3), type: 10 }),
  e.serviceInstalled(service),
  e.serviceAudited(service),
  e.taskCreated({ time: at(5), name: "\\T", command: image, args: "a&b" }),
];

const TOOLS = {
  list_executions: ["artifact", "class", "path", "pid", "parent_pid", "user", "hashes"],
  list_time_changes: ["path", "from", "to", "by"],
  list_connections: ["artifact", "protocol", "destination_address", "destination_port"],
  list_logons: ["success", "user", "logon_type", "logon_id", "from_address"],
  list_autoruns: ["mechanism", "class", "name", "path"],
};

async function rowsOf(path: string, tool: string, keys: string[], args = {}) {
  const { observations, error } = await callTool(path, tool, args);
  assert.equal(error, undefined);
  return observations.map((row) => keys.map((key) => row[key]));
}

/** As EvtxECmd writes an event. */
function exported({ channel, provider, id, time, data }: CaseEvent, index: number) {
  const spelled = (value: unknown) =>
    typeof value === "bigint" ? `0x${value.toString(16).toUpperCase()}` : String(value);
  const Data = Object.entries(data).map(([name, value]) => ({
    "@Name": name,
    "#text": spelled(value).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(
      ">",
      "&gt;",
    ),
  }));
  return {
    EventRecordId: String(index + 1),
    TimeCreated: time.replace("Z", "0000+00:00"),
    EventId: id,
    Provider: provider,
    Channel: channel,
    Computer: "WS01",
    Payload: JSON.stringify({ EventData: { Data } }),
  };
}

const asJson = (events: CaseEvent[]) =>
  events.map(exported).map((row) => JSON.stringify(row)).join("\n");

function asCsv(events: CaseEvent[]) {
  const rows = events.map(exported);
  const quoted = (value: unknown) => `"${String(value).replaceAll('"', '""')}"`;
  return [Object.keys(rows[0]), ...rows.map((row) => Object.values(row).map(quoted))].join("\r\n");
}

Deno.test("events give the observations that other artifacts give", async () => {
  using folder = folderOf(EVENTS);
  const rows = async (tool: keyof typeof TOOLS) =>
    (await rowsOf(folder.path, tool, TOOLS[tool])).sort();
  const sysmon = "evtx:microsoft-windows-sysmon/operational";
  assert.deepEqual(await rows("list_executions"), [
    ["security-4688", "evtx:security", image, 4120, 3012, "CORP\\alice", undefined],
    ["sysmon-1", sysmon, image, 4120, 3012, "CORP\\alice", { md5: "ab", sha256: "cd" }],
  ]);
  assert.deepEqual(await rows("list_time_changes"), [
    ["C:\\x.dll", "2024-03-01T10:00:00.0000000Z", "2024-03-01T09:59:00.0000000Z", image],
  ]);
  assert.deepEqual(await rows("list_connections"), [
    ["security-5156", "tcp", "192.0.2.1", 443],
    ["sysmon-3", "tcp", "192.0.2.1", 443],
  ]);
  assert.deepEqual(await rows("list_logons"), [
    [false, "alice", 10, null, null],
    [true, "alice", 3, "0x5a1f3", "10.0.0.9"],
  ]);
  assert.deepEqual(await rows("list_autoruns"), [
    ["service", "evtx:security", "Svc", image],
    ["service", "evtx:system", "Svc", image],
    ["task", "evtx:security", "\\T", image],
  ]);
});

Deno.test("an export gives the same observations as its log, in CSV and in JSON", async () => {
  const all = async (path: string) => {
    const rows = [];
    for (const tool of Object.keys(TOOLS)) rows.push(...(await callTool(path, tool)).observations);
    return rows.map((row) => JSON.stringify({ ...row, citations: null })).sort();
  };
  using native = folderOf(EVENTS);
  using files = folderOf([], { "a.csv": asCsv(EVENTS), "b.json": asJson(EVENTS) });
  const expected = await all(native.path);
  assert.equal(expected.length, EVENTS.length);
  for (const name of ["a.csv", "b.json"]) assert.deepEqual(await all(files.join(name)), expected);
});

testWith(["corpus"], "a real EvtxECmd export is read, with its UserData", async () => {
  const path = corpus("artifacts/eztools/EvtxECmd/evtx_head.json");
  const { observations, total, gaps } = await callTool(path, "list_events");
  assert.deepEqual([total, gaps], [10, []]);
  assert.equal(observations.find((event) => event.event_id === 1105).fields.Channel, "Security");
  const [first] = await rowsOf(path, "list_logons", ["user", "logon_id", "time", "class"]);
  assert.deepEqual(first, [
    "WKS-WIN764BITB$",
    "0x452f18",
    "2012-04-07T11:12:31.3867240Z",
    "evtx:security",
  ]);
});

Deno.test("list_events filters, orders by time and pages", async () => {
  using folder = folderOf(EVENTS);
  const ids = async (args: object) =>
    (await rowsOf(folder.path, "list_events", ["event_id"], args)).flat();
  assert.deepEqual(await ids({ channel: "SECURITY", offset: 1, limit: 2 }), [5156, 4624]);
  assert.deepEqual(await ids({ event_ids: [7045, 2] }), [2, 7045]);
  assert.deepEqual(await ids({ where: { LogonType: ["10"] } }), [4625]);
  assert.deepEqual(await ids({ contains: "X.DLL" }), [2]);
  assert.deepEqual(await ids({ from: at(5) }), [4698]);
  assert.deepEqual(await ids({ from: at(5).replace("Z", "0001Z") }), []);
  assert.deepEqual(
    await rowsOf(folder.path, "list_executions", ["path"], { names: ["b.exe"] }),
    [],
  );
});

Deno.test("a record in one log's slack that another log holds is listed once", async () => {
  const logons = [0, 1, 2].map((time) => e.loggedOn({ time: at(time) }));
  using folder = folderOf(logons.slice(0, 2), { "Other.evtx": writeLog(logons, { abandoned: 3 }) });
  assert.deepEqual(await rowsOf(folder.path, "list_events", ["record", "recovered"]), [
    ["1", undefined],
    ["2", undefined],
    ["3", true],
  ]);
  assert.equal((await callTool(folder.path, "list_logons")).total, 2);
});

Deno.test("a log beside its export counts each event once, and is no second class", async () => {
  const failures = [0, 1, 2, 3, 4].map((i) => e.logonFailed({ time: at(i), address: "10.0.0.6" }));
  const events = [
    ...Array(4).fill(failures).flat().sort((a, b) => a.time < b.time ? -1 : 1),
    e.processCreated({ time: at(9), image: "C:\\procdump.exe", commandLine: "p -ma lsass.exe" }),
  ];
  using folder = folderOf(events, { "export.json": asJson(events) });
  const { findings } = await examine(folder.path, { rules });
  assert.deepEqual(findings.map(({ kind, verdict, details }) => [kind, verdict, details.events]), [
    ["credential-dumping", "provisional", 1],
  ]);
});

const USER_RULE = `
title: Our tool ran
level: critical
tags: [attack.t1204.002]
logsource: { product: windows, category: process_creation }
detection:
  it: { Image|endswith: '\\a b.exe', ProcessId: 4120, User: 'CORP\\alice' }
  condition: it
`;

Deno.test("a user's rule covers both process events, and is never more than an anomaly", async () => {
  using folder = folderOf(EVENTS);
  using own = folderOf([], { "ours.yml": USER_RULE, "README.md": "text" });
  const { findings, complete } = await examine(folder.path, {
    rules,
    inputs: { sigma: [own.path] },
  });
  assert.ok(complete);
  assert.deepEqual(
    findings.map((
      one,
    ) => [one.kind, one.verdict, one.severity, one.techniques, one.members.length]),
    [["sigma", "anomaly", "critical", ["T1204.002"], 2]],
  );
});

Deno.test("a user's rule that cannot be run leaves the run incomplete, and is named", async () => {
  using folder = folderOf(EVENTS);
  using own = folderOf([], { "cloud.yml": USER_RULE.replace("windows", "azure") });
  const inputs = { sigma: [own.join("cloud.yml")] };
  const { coverage, complete } = await examine(folder.path, { rules, inputs });
  const row = coverage.find(({ kind }) => kind === "sigma");
  assert.deepEqual([complete, row.source, row.status], [false, "cloud.yml", "unsupported"]);
  assert.match(row.note, /"Our tool ran" was not run: .*azure/);
});

Deno.test("rules for other products, beside one that runs, are named and are no gap", async () => {
  using folder = folderOf(EVENTS);
  using own = folderOf([], {
    "all.yml": `${USER_RULE}---${USER_RULE.replace("windows", "azure")}`,
  });
  const inputs = { sigma: [own.join("all.yml")] };
  const { coverage, complete } = await examine(folder.path, { rules, inputs });
  const { source, status } = coverage.find(({ kind }) => kind === "sigma");
  assert.deepEqual([complete, source, status], [true, "all.yml#Our tool ran", "absent"]);
});

Deno.test("matches past the limit are a gap, and repeats are not", async () => {
  using own = folderOf([], { "ours.yml": USER_RULE });
  const runs = (commandOf: (i: number) => string) =>
    Array.from(
      { length: 2005 },
      (_, i) => e.processCreated({ ...process, commandLine: commandOf(i) }),
    );
  const inputs = { sigma: [own.path] };
  using repeated = folderOf(runs(() => "same"));
  const once = await callTool(repeated.path, "match_sigma", {}, { inputs });
  assert.deepEqual([once.total, once.observations[0].count, once.gaps], [1, 2005, []]);
  using distinct = folderOf(runs(String));
  const { gaps } = await callTool(distinct.path, "match_sigma", { limit: 1 }, { inputs });
  assert.match(gaps[0].note, /has 5 matches/);
});

Deno.test("process rules match the command lines of a source that is no log", async () => {
  const run = execution.make("memory", [{ source: "pc.mem", row: 7 }], {
    artifact: "cmdline",
    path: "vssadmin.exe",
    time: null,
    command_line: "vssadmin delete shadows /all",
  });
  const host = new Scope("pc", null, [{ kind: { provides: [execution], observe: () => [run] } }]);
  const context = {
    job: { inputs: { sigma: [] } },
    inventory: { host: () => host },
    load: () => ({}),
  };
  const { observations } = await matchSigma.run({}, context);
  const { rule, class: sourceClass, citations } = observations.at(0);
  assert.deepEqual([rule, sourceClass, citations], ["delete-shadows", "memory", run.citations]);
});
