import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import { sysmon } from "../../cases/evtx/events.ts";
import { writeLog } from "../../cases/evtx/writer.ts";
import { Recording } from "../../cases/pcap/recording.ts";
import { sha256 } from "../../src/crypto/digest.ts";
import { rules } from "../../src/rules/network/rules.ts";
import { binaries } from "../external/installed.ts";
import { examine } from "../support/agent.ts";
import { testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

const SERVER = "203.0.113.9";
const record = (client = "10.0.0.5", resolver) =>
  new Recording(new Date("2024-03-04T09:00:00Z"), client, resolver);
/** From 0 to 1, the same in every run. */
const chance = (index) => parseInt(sha256(`${index}`).slice(0, 8), 16) / 2 ** 32;

function heldBy(image, { time, client, server }) {
  return sysmon(3, time.toISOString(), {
    ProcessId: 4242,
    Image: image,
    Protocol: "tcp",
    SourceIp: client.address,
    SourcePort: client.port,
    DestinationIp: server.address,
    DestinationPort: server.port,
  });
}

async function findingsOf(recordings, sockets) {
  using temp = tempFolder();
  recordings.forEach((one, index) => writeFileSync(temp.join(`${index}.pcap`), one.toPcap()));
  if (sockets) writeFileSync(temp.join("Sysmon.evtx"), writeLog(sockets));
  const { findings, complete } = await examine(temp.path, { binaries, rules });
  assert.ok(complete);
  return findings;
}

/** Each finding as `kind destination: verdict or cause`. */
function outline(findings) {
  return findings.map(({ kind, subject, members, verdict, cause }) => {
    const where = subject.destination ?? subject.domain ?? members.map((one) => one.destination);
    return `${kind} ${where}: ${cause ?? verdict}`;
  }).sort();
}

function callEveryMinute(recording, name, address, { from = 0, count = 10, jitter = 0 } = {}) {
  recording.lookup(from, name, [address]);
  let at = from + 1;
  return Array.from(
    { length: count },
    (_, index) => recording.tls(at += 60 * (1 - jitter * chance(index)), address, name),
  );
}

testWith(["tshark"], "rhythm alone is an anomaly, and known timers are explained", async () => {
  const recording = record();
  callEveryMinute(recording, "jittery.example.com", SERVER, { count: 30, jitter: 0.5 });
  callEveryMinute(recording, "www.msftconnecttest.com", "198.51.100.1");
  recording.lookup(0, "news.example.org", ["198.51.100.2"]);
  recording.lookup(0, "plain.example.org", ["198.51.100.3"]);
  const ntp = Buffer.alloc(48).fill(0x23, 0, 1);
  for (let index = 0; index < 40; index++) {
    recording.tls(1800 * chance(index), "198.51.100.2", "news.example.org");
    recording.udp(64 * index, { address: "198.51.100.4", port: 123 }, [ntp, ntp]);
    recording.http(30 * index + 1, "198.51.100.3", "http://ctldl.windowsupdate.com/poll");
  }
  assert.deepEqual(outline(await findingsOf([recording])), [
    "beaconing 198.51.100.4: housekeeping",
    "beaconing ctldl.windowsupdate.com: anomaly",
    "beaconing jittery.example.com: anomaly",
    "beaconing www.msftconnecttest.com: vendor-service",
  ]);
});

testWith(
  ["tshark"],
  "a beacon rises only when an unlikely program held its very socket",
  async () => {
    const recording = record();
    const [implant, widget, later] = ["implant", "widget", "later"].map((name, index) =>
      callEveryMinute(recording, `${name}.example.com`, `203.0.113.${index + 1}`)[3]
    );
    const findings = await findingsOf([recording], [
      heldBy("C:\\Users\\Public\\sync.exe", implant),
      heldBy("C:\\Users\\ann\\AppData\\Local\\Programs\\Weather\\weather.exe", widget),
      heldBy("powershell.exe", { ...later, client: { ...later.client, port: 60001 } }),
      heldBy("mshta.exe", { ...widget, client: { ...widget.client, address: "10.0.0.6" } }),
    ]);
    assert.deepEqual(outline(findings), [
      "beaconing implant.example.com: provisional",
      "beaconing later.example.com: anomaly",
      "beaconing widget.example.com: anomaly",
    ]);
    assert.deepEqual(findings[0].unmet, ["innocent cause not ruled out: approved-software"]);
    assert.ok(findings.every(({ subject }) => subject.processes.length === 1));
  },
);

testWith(["tshark"], "a script's polling and an installer's stay anomalies", async () => {
  const recording = record();
  const temp = "C:\\Users\\ann\\AppData\\Local\\Temp";
  const programs = {
    dropped: `${temp}\\sync.exe`,
    installer: `${temp}\\AppSetup.exe`,
    library: "C:\\Windows\\System32\\rundll32.exe",
    script: "C:\\Windows\\System32\\WindowsPowerShell\\v1.0\\powershell.exe",
    unpacked: `${temp}\\is-4K2.tmp\\app.tmp`,
  };
  const sockets = Object.entries(programs).map(([name, path], index) =>
    heldBy(path, callEveryMinute(recording, `${name}.example.com`, `203.0.113.${index + 1}`)[3])
  );
  assert.deepEqual(outline(await findingsOf([recording], sockets)), [
    "beaconing dropped.example.com: provisional",
    "beaconing installer.example.com: anomaly",
    "beaconing library.example.com: provisional",
    "beaconing script.example.com: anomaly",
    "beaconing unpacked.example.com: anomaly",
  ]);
});

testWith(["tshark"], "an IPv6 beacon is followed across rotated and copied files", async () => {
  const [first, second] = [0, 1].map(() => record("fd00::5", "fd00::1"));
  callEveryMinute(first, "c.example.com", "2001:db8::9", { count: 4 });
  callEveryMinute(second, "c.example.com", "2001:db8::9", { count: 4, from: 240 });
  const [finding, ...rest] = await findingsOf([first, second, second]);
  assert.equal(finding.title, "fd00::5 contacted c.example.com:443 8 times, about every 60 s");
  assert.deepEqual(rest, []);
});

testWith(
  ["tshark"],
  "an address that DNS never gave is raised, and a cached name is not",
  async () => {
    const recording = record();
    recording.lookup(0, "www.example.org", ["198.51.100.1"]);
    recording.tls(1, "198.51.100.1", "www.example.org");
    recording.tls(2, "198.51.100.2", "cached.example.org");
    recording.tcp(3, { address: "10.0.0.9", port: 8080 }, ["hello"]);
    recording.tcp(900, { address: SERVER, port: 4444 }, ["hello"]);
    recording.tcp(901, { address: "203.0.113.10", port: 53 }, ["\0\x0fnot a question!"]);
    assert.deepEqual(outline(await findingsOf([recording])), [
      `unresolved-address ${SERVER},203.0.113.10: anomaly`,
      "unresolved-address cached.example.org: lookup-unseen",
    ]);
  },
);

testWith(
  ["tshark"],
  "data in DNS names is raised, and long names of real hosts are not",
  async () => {
    const recording = record();
    for (let index = 0; index < 25; index++) {
      const [at, label] = [600 * chance(index), sha256(`${index}`).slice(0, 48)];
      recording.lookup(at, `${label}.t.example.co.uk`, ["ok"], "TXT");
      recording.lookup(at, `${label}.s.sophosxl.net`, [], "TXT");
      recording.lookup(at, `host${index}.example.org`, []);
      recording.lookup(at, `${[...label.slice(0, 32)].join(".")}.ip6.arpa`, []);
      recording.lookup(at, `${label}.example.net`, [`198.51.100.${index + 1}`]);
      recording.tls(at + 1, `198.51.100.${index + 1}`, `${label}.example.net`);
    }
    assert.deepEqual(outline(await findingsOf([recording])), [
      "dns-tunnel example.co.uk: anomaly",
      "dns-tunnel example.net: real-hosts",
      "dns-tunnel sophosxl.net: reputation-service",
    ]);
  },
);

testWith(
  ["tshark"],
  "an upload to the outside is raised; a download and a local backup are not",
  async () => {
    const recording = record();
    for (
      const [name, address, sizes] of [
        ["drop.example.com", SERVER, { sent: 1_200_000 }],
        ["video.example.com", "198.51.100.1", { received: 1_200_000 }],
        ["nas.corp.example", "10.0.0.9", { sent: 1_200_000 }],
      ]
    ) {
      recording.lookup(0, name, [address]);
      recording.tls(1, address, name, sizes);
    }
    recording.tls(2, "10.0.0.9", "backup.corp", { sent: 1_200_000 });
    recording.tls(2, "10.0.0.8", "proxied.example.com", { sent: 1_200_000 });
    const findings = await findingsOf([recording]);
    assert.deepEqual(outline(findings), [
      "upload drop.example.com: anomaly",
      "upload proxied.example.com: anomaly",
    ]);
    assert.match(findings[0].title, /^10\.0\.0\.5 sent 1\.2 MB to drop\.example\.com:443/);
  },
);

testWith(["tshark"], "a timer that many clients keep is one finding", async () => {
  const office = [1, 2, 3, 4, 5, 6].map((n) => record(`10.0.0.1${n}`));
  for (const one of office) callEveryMinute(one, "chat.example.com", SERVER);
  const findings = await findingsOf(office);
  assert.deepEqual(findings.map(({ kind, members }) => [kind, members.length]), [["beaconing", 6]]);
});

testWith(
  ["tshark"],
  "a public server's visitors are not blamed for lookups made elsewhere",
  async () => {
    const visitors = [1, 2, 3, 4, 5].map((n) => record(`93.184.216.${n}`));
    for (const one of visitors) one.tcp(0, { address: SERVER, port: 22 }, ["hello"]);
    assert.deepEqual((await findingsOf(visitors)).map(({ cause }) => cause), ["lookup-unseen"]);
  },
);
