import assert from "node:assert/strict";
import { bytesOf, struct, u16, wide } from "../../cases/windows/fields.ts";
import * as write from "../../cases/windows/registry.ts";
import { Damage } from "../../src/formats/damage.ts";
import { countKeys, openHive } from "../../src/formats/registry/hive.ts";
import { replay } from "../../src/formats/registry/logs.ts";
import { textOf } from "../../src/formats/registry/value.ts";
import { parseShimcache } from "../../src/formats/shimcache/shimcache.ts";
import { callTool, examine } from "../support/agent.ts";
import { testWith } from "../support/needs.ts";
import { artifact, artifactBytes, factsUnder, folderOf, list, peer } from "./support.ts";

const TIME = "2024-03-01T10:00:00.0000000Z";
const SHA1 = "ab".repeat(20);
const CACHED = Array.from(
  { length: 400 },
  (_, i) => ({ path: `C:\\Tools\\tool${i}.exe`, modified: TIME }),
);
const HIVES = {
  SYSTEM: write.systemHive([
    write.service("Updater", "C:\\Program Files\\Up\\up.exe -k", TIME),
    write.shimcache(CACHED),
    write.bam("C:\\Tools\\ran.exe", TIME),
    ...write.usbDrive({ serial: "4C530001", drive: "E:", connected: TIME }),
    { path: "ControlSet002\\Services\\Former", values: { ImagePath: "former.exe" } },
  ], { name: "PC-7" }),
  SOFTWARE: write.softwareHive([
    { path: "WOW6432Node\\Microsoft\\Windows\\CurrentVersion\\RunOnce", values: { Día: "b.exe" } },
    {
      path: "Microsoft\\Windows NT\\CurrentVersion\\Winlogon",
      values: { Userinit: "u.exe, c.exe," },
    },
  ]),
  "NTUSER.DAT": write.userHive("ann", [
    write.runKey({ Sync: '"C:\\a b.exe" /s' }, TIME),
    write.userAssist("C:\\Tools\\clicked.exe", TIME, 3),
  ]),
  "Amcache.hve": write.amcacheHive([
    write.amcacheFile({ path: "C:\\a.exe", time: TIME, sha1: SHA1 }),
  ]),
};

const walk = (key) => [key, ...key.subkeys.flatMap(walk)];
const tree = (bytes) =>
  walk(openHive(bytes, new Damage()))
    .map(({ path, written, values }) => [path, written, values.map((v) => [v.name, textOf(v)])]);

testWith(["corpus"], "hives have the keys and values that libregf and hivex count", () => {
  for (const [path, facts] of factsUnder("registry/")) {
    const counts = facts["keys/values, logs not replayed"];
    if (!counts) continue;
    const damage = new Damage();
    const keys = walk(openHive(artifactBytes(path), damage));
    assert.equal(`${keys.length}/${keys.flatMap((key) => key.values).length}`, counts, path);
    // A hive that was caught mid-write can hold keys that nothing yet points to.
    assert.ok(countKeys(artifactBytes(path), damage) >= keys.length, path);
    assert.deepEqual(damage.problems, [], path);
  }
});

testWith(
  ["corpus"],
  "replay() gives the hive that Windows recovered, from old logs and new",
  () => {
    for (
      const [hive, logs, recovered] of [
        ["dirty-old/OldDirtyHive", [1], "dirty-old/RecoveredHive_Windows7"],
        ["dirty-new/NewDirtyHive", [2, 1], "dirty-new/RecoveredHive_Windows10"],
      ]
    ) {
      const damage = new Damage();
      const files = logs.map((n) => artifactBytes(`registry/${hive}.LOG${n}`));
      const replayed = replay(artifactBytes(`registry/${hive}`), files, damage);
      assert.deepEqual(tree(replayed), tree(artifactBytes(`registry/${recovered}`)));
      assert.deepEqual(damage.problems, []);
    }
  },
);

testWith(["corpus"], "replay() stops at a log entry whose hash fails, and says so", () => {
  const [hive, first, second] = ["", ".LOG1", ".LOG2"]
    .map((ending) => artifactBytes(`registry/dirty-new/NewDirtyHive${ending}`));
  second[2000] ^= 1;
  const damage = new Damage();
  assert.deepEqual(replay(hive, [first, second], damage), replay(hive, [first], new Damage()));
  assert.match(damage.problems[0], /replay stopped.*sequence 3/);
});

testWith(
  ["corpus"],
  "a dirty hive is whole with its logs, in any case, and partial without",
  async () => {
    for (const folder of ["win11-clean-ntuser", "amcache-win11-clean", "system-dirty"]) {
      const { coverage } = await examine(artifact(`registry/${folder}`), { rules: [] });
      assert.deepEqual(coverage.map(({ status }) => status), ["read", "read", "read"], folder);
    }
    const { coverage: [row] } = await examine(artifact("registry/amcache-win8"), { rules: [] });
    assert.equal(row.status, "partial");
    assert.match(row.note, /dirty.*\.LOG1/);
  },
);

testWith(
  ["corpus"],
  "Run keys, UserAssist, Amcache, BAM and Shimcache match RegRipper",
  async () => {
    for (const [path, facts] of factsUnder("registry/")) {
      // RegRipper does not replay logs, so it is compared on the hive alone.
      using temp = folderOf({ hive: artifactBytes(path) });
      const checks = {
        "Run/RunOnce values": async (value) => {
          const rows = await list(temp.path, "list_run_keys");
          assert.deepEqual(
            rows.map((row) => `${row.name} - ${row.command}`).sort(),
            value.split("; ").sort(),
          );
        },
        "newest UserAssist entry (run count)": async (value) => {
          const [, day, clock, name, count] = /^(\S+) (\S+)Z (.*) \((\d+)\)$/.exec(value);
          const rows = (await list(temp.path, "list_userassist")).filter((row) => row.time);
          const newest = rows.reduce((a, b) => a.time > b.time ? a : b);
          assert.equal(newest.time.slice(0, 19), `${day}T${clock}`);
          // The bare UEME_RUNPATH is a total, and names no program.
          if (name !== "UEME_RUNPATH") {
            assert.deepEqual([newest.path, newest.run_count], [
              name,
              +count,
            ]);
          }
        },
        "one file and its SHA-1": async (value) => {
          const rows = await list(temp.path, "list_amcache", { contains: value.slice(-40) });
          assert.ok(rows.some((row) => `${row.path} ${row.hashes.sha1}` === value), path);
        },
        "Shimcache entries per control set": async (value) =>
          assert.equal(`001=${(await callTool(temp.path, "list_shimcache")).total}`, value),
        "BAM entries in both keys (regripper reads only the first)": async (value) =>
          assert.equal((await callTool(temp.path, "list_bam")).total, parseInt(value)),
      };
      for (const fact in checks) if (facts[fact]) await checks[fact](facts[fact]);
    }
  },
);

testWith(["corpus"], "bare Shimcache values from XP to 10 have their known entries", async () => {
  for (const [path, { entries }] of factsUnder("shimcache/")) {
    const { total, gaps, observations: [first] } = await callTool(artifact(path), "list_shimcache");
    assert.deepEqual([total, gaps], [+entries, []], path);
    assert.match(`${first.path} ${first.times.modified}`, /^(C:|SYSVOL)\\.*\.\w+ 20[01]\d-/, path);
  }
});

Deno.test("a damaged Shimcache entry costs that entry alone", () => {
  const bytes = write.shimcache(CACHED).values.AppCompatCache;
  bytes.writeUInt32LE(0xffffff, 0x34 + 8);
  const damage = new Damage();
  assert.deepEqual(
    parseShimcache(bytes, damage).map(({ path }) => path),
    CACHED.slice(1).map(({ path }) => path),
  );
  assert.equal(damage.problems.length, 1);
});

Deno.test("each hive is its own class, and caches show presence and never execution", async () => {
  using temp = folderOf(HIVES);
  const fields = async (tool, args, ...names) =>
    (await list(temp.path, tool, args)).map((row) => names.map((name) => row[name]));
  assert.deepEqual(await fields("list_executions", {}, "class", "artifact", "path", "user"), [
    ["registry:ntuser", "userassist", "C:\\Tools\\clicked.exe", "ann"],
    ["registry:system", "bam", "\\Device\\HarddiskVolume2\\Tools\\ran.exe", "S-1-5-21-1-2-3-1001"],
  ]);
  assert.deepEqual(
    await fields("list_presence", { names: ["a.exe", "tool399.exe"] }, "class", "hashes"),
    [
      ["registry:amcache", { sha1: SHA1 }],
      ["registry:system", undefined],
    ],
  );
  assert.deepEqual(await fields("list_autoruns", {}, "class", "name", "path"), [
    ["registry:ntuser", "Sync", "C:\\a b.exe"],
    ["registry:software", "Userinit", "u.exe"],
    ["registry:software", "Userinit", "c.exe"],
    ["registry:software", "Día", "b.exe"],
    ["registry:system", "Updater", "C:\\Program Files\\Up\\up.exe"],
  ]);
  assert.deepEqual(await fields("list_usb_devices", {}, "serial", "drive", "time"), [[
    "4C530001",
    "E:",
    TIME,
  ]]);
  const facts = Object.fromEntries(await fields("list_host_facts", {}, "name", "value"));
  assert.deepEqual([facts.computer_name, facts.product_type, facts.prefetcher], [
    "PC-7",
    "WinNT",
    "3",
  ]);
});

Deno.test("read_registry_key gives any key, and cites the bytes of each value", async () => {
  using temp = folderOf(HIVES);
  const args = { source: "SYSTEM", key: "currentcontrolset\\services\\updater" };
  const [key, image] = await list(temp.path, "read_registry_key", args);
  assert.deepEqual([key.key, key.time], ["ControlSet001\\Services\\Updater", TIME]);
  const { offset, length } = image.citations[1];
  assert.equal(HIVES.SYSTEM.toString("utf16le", offset, offset + length), `${image.data}\0`);
  const { error } = await callTool(temp.path, "read_registry_key", {
    ...args,
    key: "HKLM\\System",
  });
  assert.match(error, /without "HKLM"/);
});

Deno.test("values that all point to one large cell are damage, and are not all read", () => {
  const values = Object.fromEntries(
    Array.from({ length: 200 }, (_, i) => [`v${i}`, "x".repeat(i ? 9 : 8000)]),
  );
  const bytes = write.userHive("ann", [{ path: "Key", values }]);
  const valuesIn = (damage) => openHive(bytes, damage).key("Software\\Key").values;
  const [large, ...others] = valuesIn(new Damage());
  for (const { node } of others) node.bytes.set(large.node.slice(4, 8), 4);
  const damage = new Damage();
  assert.ok(valuesIn(damage).length < 10);
  assert.match(damage.problems[0], /a value is damaged/);
});

Deno.test("a hive that is blank or cut short is never called read", async () => {
  using temp = folderOf({
    "NTUSER.DAT": new Uint8Array(8192),
    SYSTEM: HIVES.SYSTEM.subarray(0, 9000),
  });
  const { gaps } = await callTool(temp.path, "list_autoruns");
  assert.deepEqual(gaps.map(({ status }) => status), ["failed", "partial"]);
});

testWith(
  ["regfexport", "regripper"],
  "libregf and RegRipper read the hives that scenarios write",
  () => {
    using temp = folderOf(HIVES);
    for (const name in HIVES) {
      const keys = peer(temp, "regfexport", name).match(/^Key path/gm);
      assert.equal(keys.length, tree(HIVES[name]).length);
    }
    for (
      const [hive, plugin, said] of [
        ["SYSTEM", "appcompatcache", /tool399\.exe\s+2024-03-01 10:00:00/],
        ["SYSTEM", "bam", /2024-03-01 10:00:00Z - .*ran\.exe/],
        ["SYSTEM", "services", /ImagePath = C:\\Program Files\\Up/],
        ["SYSTEM", "usbstor", /4C530001/],
        ["NTUSER.DAT", "run", /Sync - "C:\\a b\.exe"/],
        ["NTUSER.DAT", "userassist", /clicked\.exe \(3\)/],
        ["Amcache.hve", "amcache", new RegExp(SHA1)],
      ]
    ) assert.match(peer(temp, "regripper", "-r", hive, "-p", plugin), said);
  },
);

testWith(
  ["corpus"],
  "the launches that Windows seeds a profile with are not executions",
  async () => {
    const hive = artifact("registry/win7");
    const names = ["SnippingTool.exe", "cmd.exe"];
    const types = async (tool) => (await list(hive, tool, { names })).map(({ type }) => type);
    assert.deepEqual(await types("list_userassist"), ["execution", "seeded-launch"]);
    assert.deepEqual(await types("list_executions"), ["execution"]);
  },
);

Deno.test("a Store app in Windows 8.1's Shimcache is named by its package", () => {
  const entry = bytesOf(u16(0), u16(16), wide("winstore"), struct(20, {}));
  const bytes = bytesOf(struct(128, { 0: 128 }), "10ts", 0, entry.length, entry);
  assert.deepEqual(parseShimcache(bytes, new Damage()).map(({ path }) => path), ["winstore"]);
});
