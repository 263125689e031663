import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { Recording } from "../../cases/pcap/recording.ts";
import { Capture } from "../../src/formats/pcap/capture.ts";
import { FIELDS, layersOf, respelling } from "../../src/formats/pcap/frame.ts";
import { Toolbox } from "../../src/agent/toolbox.ts";
import { binaries } from "../external/installed.ts";
import { callTool, conclusionOf, examine, openInvestigation } from "../support/agent.ts";
import { probative } from "../support/cli.ts";
import { corpus, testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

const GET = corpus("artifacts/pcap/get.pcap");

testWith(
  ["corpus", "tshark"],
  "real captures read as tshark reads them, and raise little",
  async () => {
    using run = openInvestigation(corpus("artifacts/pcap"), { binaries });
    await run.investigation.finish();
    const { coverage, leads, complete } = await conclusionOf(run);
    assert.ok(complete);
    assert.deepEqual(leads.map(({ verdict, kind }) => [verdict, kind]), [[
      "anomaly",
      "unresolved-address",
    ]]);

    const toolbox = new Toolbox(run.investigation);
    const facts = readFileSync(corpus("expected/artifacts/facts.tsv"), "utf8").split("\n")
      .filter((line) => line.startsWith("pcap/")).map((line) => line.slice(5).split("\t"));
    assert.ok(facts.length >= 19);
    for (const [file, what, expected] of facts) {
      const { source, records, first } = coverage.find((row) =>
        row.kind === "pcap" && row.source.startsWith(file)
      );
      const rows = async (tool) =>
        (await toolbox.call({ tool, args: { source, limit: 10_000 } }, "client")).result
          .observations;
      if (what.startsWith("packets")) {
        const [packets, streams, epoch] = expected.split("; ");
        const [seconds, fraction] = epoch.split(".");
        const tcp = (await rows("pcap_connections")).filter(({ protocol }) => protocol === "tcp");
        assert.deepEqual([source, records, tcp.length], [source, Number(packets), Number(streams)]);
        assert.equal(
          first,
          new Date(seconds * 1000).toISOString().replace("000Z", `${fraction.slice(0, 7)}Z`),
        );
      } else if (what.startsWith("HTTP")) {
        const requests = await rows("pcap_http");
        assert.equal(`${requests.length}; first ${requests[0].uri}`, expected);
      } else if (what.startsWith("DNS")) {
        const questions = (await rows("pcap_dns")).filter(({ record }) => record);
        const frames = new Set(questions.map(({ citations }) => citations[0].row));
        assert.equal(`${frames.size}; first ${questions[0].name}`, expected);
      } else if (what.startsWith("TLS")) {
        assert.equal(`['${(await rows("pcap_tls")).map(({ name }) => name)}']`, expected);
      } else {
        const [{ helo, sender, recipients }] = await rows("pcap_smtp");
        assert.ok(expected.startsWith(`['${helo}', 'FROM:<${sender}>', 'TO:<${recipients}>'`));
      }
    }
  },
);

testWith(["corpus", "tshark"], "tshark runs inside the sandbox", async () => {
  const { stdout, stderr } = await probative(["tool", "pcap_http", GET]);
  assert.ok(stdout, stderr);
  const [{ host, status, citations }] = JSON.parse(stdout).observations;
  assert.deepEqual([host, status, citations], ["bro.org", 200, [{ source: "get.pcap", row: 4 }]]);
});

testWith(["corpus", "tshark"], "a damaged capture is never called read", async () => {
  using temp = tempFolder();
  const whole = readFileSync(GET);
  const snapped = Buffer.from(whole);
  snapped.writeUint32LE(1500, 24 + 12);
  const foreign = Buffer.from(whole);
  foreign.writeUint32LE(147, 20);
  const files = {
    cut: whole.subarray(0, 5000),
    snapped,
    foreign,
    "wiped.pcap": Buffer.alloc(512, 0x5a),
  };
  for (const [name, bytes] of Object.entries(files)) writeFileSync(temp.join(name), bytes);
  const { coverage, complete } = await examine(temp.path, { binaries });
  assert.ok(!complete);
  assert.deepEqual(coverage.map(({ source, status, records }) => [source, status, records]), [
    ["cut", "partial", 7],
    ["foreign", "partial", 14],
    ["snapped", "partial", 14],
    ["wiped.pcap", "failed", 0],
  ]);
  assert.match(coverage[0].note, /read to frame 7 only.*cut short/);
});

testWith(
  ["corpus"],
  "without tshark a capture is a gap, with the command that mends it",
  async () => {
    const { coverage: [row], complete } = await examine(GET, { binaries: {} });
    assert.deepEqual([row.status, complete], ["unsupported", false]);
    assert.match(row.note, /apt install tshark/);
  },
);

Deno.test("layersOf() looks through a tunnel, and not into an ICMP error", () => {
  assert.deepEqual(layersOf("eth:ip:udp:vxlan:eth:ip:tcp:tls"), {
    network: "ip",
    depth: 1,
    transport: "tcp",
    service: "tls",
  });
  assert.deepEqual(layersOf("eth:ipv6:icmpv6:ipv6:udp:dns"), {
    network: "ipv6",
    depth: 0,
    transport: "icmp",
    service: null,
  });
  assert.equal(layersOf("eth:ethertype:arp"), null);
});

Deno.test("a flow counts a retransmission once, across a wrap of its sequence numbers", () => {
  const capture = new Capture();
  const segment = (flags, sequence, length) => {
    const fields = {
      "frame.protocols": "ip:tcp",
      "ip.src": "10.0.0.5",
      "ip.dst": "203.0.113.9",
      "tcp.srcport": 50000,
      "tcp.dstport": 443,
      "tcp.flags": flags,
      "tcp.seq_raw": sequence,
      "tcp.len": length,
    };
    capture.add(FIELDS.map((field) => fields[field] ?? "").join("\t"));
  };
  const first = 2 ** 32 - 51;
  segment("0x0002", first, 0);
  segment("0x0002", first, 0);
  for (const sequence of [first + 1, first + 1, 150, 50]) segment("0x0018", sequence, 100);
  segment("0x0002", 7, 0);
  assert.deepEqual(capture.flows.map(({ sent, packets }) => [sent, packets]), [[300, 6], [0, 1]]);
});

Deno.test("any line is counted as a frame, and none throws", () => {
  const value = fc.constantFrom(
    "",
    "1",
    "-1.5",
    "1e99",
    "x\x1fy",
    "0x8002",
    "ip:tcp",
    "ipv6:udp:dns",
  );
  const line = fc.array(value, { minLength: FIELDS.length - 1, maxLength: FIELDS.length });
  fc.assert(
    fc.property(fc.array(line, { maxLength: 20 }), (lines) => {
      const capture = new Capture();
      for (const fields of lines) capture.add(fields.join("\t"));
      assert.equal(capture.frames, lines.length);
      if (lines.some(({ length }) => length < FIELDS.length)) assert.ok(capture.damage.problems[0]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

testWith(
  ["tshark"],
  "a request with tshark's separator and escapes is kept as it was sent",
  async () => {
    using temp = tempFolder();
    const recording = new Recording(new Date("2024-03-04T09:00:00Z"), "10.0.0.5");
    const request = "GET /..\\a\\\\v HTTP/1.1\r\nUser-Agent: a\x1fb\r\n\r\n";
    recording.tcp(0, { address: "203.0.113.9", port: 80 }, [request]);
    writeFileSync(temp.join("a.pcap"), recording.toPcap());
    const { observations } = await callTool(temp.path, "pcap_http", {}, { binaries });
    assert.equal(observations[0].user_agent, "a\x1fb");
    assert.equal(observations[0].uri, "/..\\a\\\\v");
  },
);

Deno.test("respelling() gives one text for what tshark 4.0 and 4.4 print", () => {
  const older = "/..\\app\\\\v\x07\\r\\n";
  assert.equal(respelling("4.0.17")(older), older);
  assert.equal(respelling("4.4.19")(String.raw`/..\\app\\\\v\a\r\n`), older);
});
