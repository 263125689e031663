import * as fc from "fast-check";
import assert from "node:assert/strict";
import { describeRun } from "../../src/report/terminal.ts";
import { harmless, harmlessJson } from "../../src/report/terminal_text.ts";
import { describeTrace } from "../../src/report/terminal_trace.ts";
import { conclusion, draft, HOW, openSampleRun, sampleRun } from "../custody/forge.ts";
import { tempFolder } from "../support/temp.ts";

Deno.test("harmless() spells out what could move, reorder or hide, and keeps other scripts", () => {
  assert.equal(harmless("a\u202etxt.exe\x1b[2J\n"), "a<U+202E>txt.exe<U+001B>[2J<U+000A>");
  assert.equal(harmless("Отчёт 報告.docx"), "Отчёт 報告.docx");
});

Deno.test("harmlessJson() parses back to the same text", () => {
  const property = fc.property(fc.string({ unit: "binary" }), (text) => {
    const hostile = `${text}\x9b\u202e\u{e0041}`;
    assert.equal(JSON.parse(harmlessJson(hostile)), hostile);
    assert.equal(harmless(harmlessJson(hostile)), harmlessJson(hostile));
  });
  fc.assert(property, { seed: 1 });
});

Deno.test("a name from the evidence cannot forge a line or an escape code", async () => {
  using temp = tempFolder();
  const name = "x\x1b[2J\u202e\nF-009  CONFIRMED";
  const hostile = conclusion([draft(name), draft(`${name}2`, "holds")]);
  hostile.coverage.push({ ...hostile.coverage[0], source: name, status: "partial", note: name });
  const run = await openSampleRun(temp.path).seal(hostile, HOW);
  for (const text of [describeRun(run, []), describeTrace(run.leaves[0], [])]) {
    assert(!text.includes("\x1b[2J") && !text.includes("\u202e") && !text.includes("\nF-009"));
  }
});

Deno.test("thousands of findings take a few screens, and all are counted", async () => {
  using temp = tempFolder();
  const run = await sampleRun(temp.path);
  const text = describeRun({ ...run, findings: Array(5000).fill(run.findings[1]) }, []);
  assert(text.split("\n").length < 150);
  assert.match(text, /4,970 provisional: timestomp[^]*5,000 provisional\./);
});
