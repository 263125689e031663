import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { deflateRawSync, gzipSync } from "node:zlib";
import { plainEvent } from "../../src/formats/evtx/event.ts";
import { plannerOf } from "../../src/formats/sigma/matcher.ts";
import { burstsIn } from "../../src/formats/sigma/correlation.ts";
import { plainCommand } from "../../src/formats/sigma/plain_command.ts";
import { loadRules } from "../../src/formats/sigma/rules.ts";
import { load, matchesOf } from "./support.ts";

const selecting = (selection: unknown) => ({ detection: { selection, condition: "selection" } });

Deno.test("keywords, null, numbers and addresses match as the specification says", async () => {
  const events = [
    { A: "has Mimikatz in it", "Threat Name": "x" },
    { A: "", Status: "0x17" },
    { Address: "::ffff:10.0.0.1" },
    { Address: "fe80::1" },
  ];
  const cases: [unknown, number[]][] = [
    [["mimikatz", "absent"], [0]],
    [{ "|all": ["has", "in it"] }, [0]],
    [{ A: null }, [2, 3]],
    [{ A: "" }, [1]],
    [{ "A|exists": true }, [0, 1]],
    [{ "A|neq": "" }, [0, 2, 3]],
    [{ Status: 23 }, [1]],
    [{ Status: "0x0017" }, [1]],
    [{ Threat_Name: "x" }, [0]],
    [{ "A|re": "\\u004dimikatz" }, [0]],
    [{ A: 0 }, []],
    [{ ThreatName: "X" }, [0]],
    [{ "Address|cidr": "10.0.0.0/8" }, [2]],
    [{ "Address|cidr": "fe80::/10" }, [3]],
    [{ EventID: [1, 2], Provider_Name: "auditing", Channel: "Security" }, [0, 1, 2, 3]],
    [{ EventID: 2 }, []],
    [{ "constructor|exists": true }, []],
  ];
  const found = await matchesOf(cases.map(([selection]) => selecting(selection)), events);
  assert.deepEqual(cases.map(([selection], i) => [selection, found[i]]), cases);
});

Deno.test("patterns that would make a backtracking matcher hang come back", async () => {
  const rules = [{ A: `${"*a?".repeat(30)}b` }, { "A|re": "(a+)+b" }].map(selecting);
  assert.deepEqual(await matchesOf(rules, [{ A: "a".repeat(30_000) }]), [[], []]);
});

Deno.test("a rule that is not supported is named with the reason, and others still load", async () => {
  const counting = (more: object) => ({
    correlation: {
      type: "event_count",
      rules: ["0"],
      timespan: "1m",
      condition: { gte: 2 },
      ...more,
    },
  });
  const cases: [object, RegExp][] = [
    [selecting({ "A|expand": "%x%" }), /modifier expand/],
    [selecting({ "A|re": "(?<!a)b\\1" }), /not RE2/],
    [selecting({ "A|cidr": "10/33" }), /CIDR/],
    [selecting({ "A|base64": "a*" }), /wildcard/],
    [selecting({ A: { nested: 1 } }), /plain values/],
    [selecting({}), /empty selection/],
    [{ ...selecting({ A: 1 }), logsource: { product: "aws" } }, /log source \(aws\)/],
    [{ detection: { a: { A: 1 }, condition: "a | count() > 5" } }, /correlation rule/],
    [{ detection: { a: { A: 1 }, condition: "a and b" } }, /names b/],
    [{ detection: { a: { A: 1 }, condition: "(a" } }, /malformed/],
    [{ ...selecting({ "process.name": "a" }), taxonomy: "ecs" }, /taxonomy/],
    [{ action: "global" }, /collections/],
    [counting({ type: "temporal" }), /event_count and value_count/],
    [counting({ condition: { lte: 2 } }), /gt or gte/],
    [counting({ rules: ["missing"] }), /counts missing/],
  ];
  for (const [rule, reason] of cases) {
    const { detections, unsupported } = await load([selecting({ A: 1 }), rule]);
    assert.deepEqual([detections.length, detections[0].reports, unsupported[0].title], [
      1,
      true,
      "1",
    ]);
    assert.match(unsupported[0].reason, reason);
  }
  for (const text of ["", "a: [", "just text", "a: 1\na: 2", "- 1"]) {
    assert.equal((await loadRules([{ name: "a.yml", text }])).unsupported.length, 1, text);
  }
});

Deno.test("a rule for a log that Windows does not keep is foreign, and a misspelt one is not", async () => {
  const from = (logsource: object, name?: string) => ({ ...selecting({ A: 1 }), logsource, name });
  const { unsupported } = await load([
    from({ product: "aws", service: "cloudtrail" }, "cloud"),
    from({ product: "linux", service: "auditd" }),
    from({ category: "proxy" }),
    from({ product: "windows", category: "file_access" }),
    from({ product: "windows", service: "securty" }),
    from({ category: "proces_creation" }),
    from({ product: "windwos", category: "process_creation" }),
    {
      correlation: { type: "event_count", rules: ["cloud"], timespan: "1m", condition: { gt: 1 } },
    },
  ]);
  assert.deepEqual(unsupported.map(({ foreign }) => +foreign), [1, 1, 1, 1, 0, 0, 0, 1]);
});

Deno.test("antivirus rules read Defender's detections", async () => {
  const selection = { "Signature|startswith": "HackTool", Filename: "C:\\a.exe" };
  const { detections } = await load([{
    ...selecting(selection),
    logsource: { category: "antivirus" },
  }]);
  const type = {
    channel: "Microsoft-Windows-Windows Defender/Operational",
    provider: "",
    id: 1116,
  };
  const data = { "Threat Name": "HackTool:Win32/Example", Path: "file:_C:\\a.exe" };
  const matched = [];
  plannerOf(detections)(type)(plainEvent(type, null, {}, data), (rule) => matched.push(rule));
  assert.deepEqual(matched, detections);
});

Deno.test("what YAML could take for a number or a date is matched as it is written", async () => {
  for (const value of ["0123", "1.10", "1e5", "0x1410", "2024-03-01", "12345678901234567890"]) {
    const text =
      `title: t\nlogsource: {product: windows}\ndetection:\n  base: &base {A|endswith: ${value}}\n  merged: {<<: *base}\n  condition: merged`;
    const { detections: [{ expression }] } = await loadRules([{ name: "a.yml", text }]);
    assert.deepEqual(expression.needles, [value]);
  }
});

Deno.test("aliases that stand for billions of values, or for themselves, are refused", async () => {
  const levels = Array.from(
    { length: 12 },
    (_, i) => `a${i + 1}: &a${i + 1} [${Array(9).fill(`*a${i}`)}]`,
  );
  for (const text of [`a0: &a0 x\n${levels.join("\n")}\ntitle: *a12`, "title: &a [*a]"]) {
    const { unsupported } = await loadRules([{ name: "a.yml", text }]);
    assert.match(unsupported[0].reason, /more than \d+ values|nested too deeply/);
  }
});

Deno.test("a window slides, and overlapping windows make one burst", () => {
  const at = (...instants: number[]) =>
    instants.map((instant) => ({ instant, value: `${instant % 2}` }));
  const rule = { atLeast: 3, milliseconds: 10 };
  assert.deepEqual(burstsIn(at(0, 18, 20, 22, 30, 60, 90, 91, 92), rule), [
    at(18, 20, 22, 30),
    at(90, 91, 92),
  ]);
  const distinct = { atLeast: 2, milliseconds: 10, counted: "A" };
  assert.deepEqual(burstsIn(at(0, 2, 4, 21, 40, 41), distinct), [at(40, 41)]);
});

Deno.test("disguises are undone, layer by layer, and plain commands are left alone", () => {
  const script = "Invoke-Thing -Now";
  const wide = (text: string) => Buffer.from(text, "utf16le").toString("base64");
  const embedded = (bytes: Buffer) => `FromBase64String('${bytes.toString("base64")}')`;
  for (
    const disguised of [
      `powershell /eC ${wide(script)}`,
      `powershell -e^nc "${wide(`powershell –Enc ${wide(script)}`)}"`,
      embedded(gzipSync(script)),
      embedded(deflateRawSync(script)),
      "In`vo`ke-Th`ing -Now",
      "[char]73+[char]0x6e + 'voke-' + 'Thing -Now'",
      `("{1}{0}" -f 'Thing -Now', 'Invoke-')`,
    ]
  ) assert.ok(plainCommand(disguised).includes(script), disguised);
  const bomb = embedded(gzipSync("a".repeat(1e7)));
  for (const plain of ["powershell -ep RemoteSigned -e abcdefghijkl", bomb]) {
    assert.equal(plainCommand(plain), plain);
  }
});
