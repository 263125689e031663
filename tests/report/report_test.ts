import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { walk } from "../../src/custody/files.ts";
import { compose } from "../../src/report/compose.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { openReported } from "../../src/report/open.ts";
import { renderPdf } from "../../src/report/pdf.ts";
import { writeReport } from "../../src/report/report.ts";
import { addReport } from "../../src/report/run_report.ts";
import { openBrowser } from "../casework/browser.ts";
import { manyDrafts, sampleCase } from "../casework/support.ts";
import { conclusion, draft, editText, HOW, openSampleRun } from "../custody/forge.ts";
import { testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { findingAbout, HOSTILE, output, sealed } from "./support.ts";

async function markdown(temp, name, options = {}) {
  const out = temp.join(`${crypto.randomUUID()}.md`);
  await writeReport(name, { format: "md", out, ...options });
  return Deno.readTextFileSync(out);
}

const top = (text) => text.split("## Summary")[0];

Deno.test("a report has every section, and sets forged times against recovered ones", async () => {
  using temp = tempFolder();
  const seen = [{ label: "Traces forged", points: 2, leads: ["r:C:\\Temp\\drop.exe"] }];
  const theory = {
    id: "intrusion",
    title: "Intrusion",
    score: 2,
    for: seen,
    against: [],
    searches: [],
    unavailable: [],
  };
  const theories = { conclusion: "undetermined", reason: "Too little.", ranking: [theory] };
  const { folder, trust } = await sealed(temp, [findingAbout("\\Temp\\drop.exe")], { theories });
  const text = await markdown(temp, folder, trust);
  assert.deepEqual(text.match(/(?<=^## ).*/gm), [
    ...["Summary", "Theories", "Timeline", "Recommendations", "Findings", "Indicators", "ATT\\&CK"],
    ...["Evidence and hashes", "Coverage and gaps", "How to verify", "Certificate of authenticity"],
  ]);
  assert.match(text, /^x\.+o {2}F-001/m);
  assert.match(text, /Undetermined\. Too little\.[^]*Traces forged: F-001/);
  assert.match(text, /\| created \| `2024-03-12T09:36:27\.0+Z` \| `2019-12-07T09:08:00\.0+Z`/);
  assert.doesNotMatch(top(text), /Incomplete|Unknown signer/);
});

Deno.test("a gap is told at the top, and an empty report claims nothing", async () => {
  using temp = tempFolder();
  const coverage = [{ ...conclusion([]).coverage[0], status: "failed", note: "it is cut short" }];
  const { folder, trust } = await sealed(temp, [], { coverage });
  const text = await markdown(temp, folder, trust);
  assert.match(top(text), /\*\*Incomplete\.\*\* 1 source could not be read whole/);
  assert.match(text, /failed \| it is cut short/);
  assert.doesNotMatch(text, /no lead/);
});

Deno.test("a case's report has approved findings only, unless all are asked for", async () => {
  using temp = tempFolder();
  const held = await sampleCase(
    temp.path,
    ["kept", "thrown", "waiting"].map((name) => draft(name)),
  );
  await held.decide("F-001", "approved");
  await held.decide("F-002", "rejected", "a test file");
  const text = await markdown(temp, held.folder);
  assert.match(top(text), /\*\*Draft\.\*\* It leaves out 1 finding/);
  assert.match(text, /About kept[^]*Approved by Dana/);
  assert.doesNotMatch(text, /thrown|\bwaiting/);

  const all = await markdown(temp, held.folder, { all: true });
  assert.match(top(all), /It includes 1 finding awaiting a decision/);
  assert.match(all, /About thrown[^]*REJECTED by Dana .*: a test file/);
  assert.match(all, /A recovered time is.* \| F-001, F-003 \|/);

  await held.decide("F-003", "approved");
  assert.doesNotMatch(await markdown(temp, held.folder), /Draft|DRAFT/);
});

Deno.test("work that was cut short is not said to have left no lead", async () => {
  using temp = tempFolder();
  const { folder, trust } = await sealed(temp, [], { unfinished: ["The agent broke off."] });
  assert.doesNotMatch(await markdown(temp, folder, trust), /no lead/);
});

Deno.test("a report tells of a rejected explanation, and of what a later run changed", async () => {
  using temp = tempFolder();
  const held = await sampleCase(temp.path, [draft("gone"), draft("odd", "holds")]);
  await held.decide("F-001", "approved");
  await held.decide("F-002", "rejected");
  await held.addRun([draft("odd", "holds")]);
  const text = await markdown(temp, held.folder);
  assert.match(text, /an innocent cause had been given.*did not reach 1 finding approved earlier/);
  assert.doesNotMatch(text, /no lead/);

  await held.addRun([draft("gone")]);
  assert.match(await markdown(temp, held.folder), /Approved by Dana .*, as F-001 of run R1/);
});

Deno.test("theories outlast a rejection, and lose their scores if those rest on it", async () => {
  using temp = tempFolder();
  const { folder, trust } = await sealed(temp, [draft("a")]);
  const run = openReported(folder, trust);
  const told = (...leads) => {
    const theory = {
      id: "t",
      title: "Theft",
      score: 2,
      against: [],
      searches: [],
      unavailable: [],
    };
    const ranking = [{ ...theory, for: [{ label: "Taken", points: 2, leads }] }];
    run.runs[0].theories = { conclusion: "t", reason: "Theft leads.", ranking };
    return renderMarkdown(compose(run));
  };
  assert.match(told("a", "withheld"), /Theft leads[^]*score 2[^]*Taken: F-001\n/);
  assert.match(told("withheld", "a"), /Not ranked[^]*### Theft\n[^]*Taken: F-001\n/);
  assert.doesNotMatch(told("withheld"), /Taken|Theft leads|score 2/);
});

Deno.test("findings name their host and volume where there are several", async () => {
  using temp = tempFolder();
  const drafts = ["pc1", "pc2"].map((host) =>
    findingAbout("a", { host, lead: `r:${host}/C:51-1` })
  );
  const { folder, trust } = await sealed(temp, drafts);
  assert.match(
    await markdown(temp, folder, trust),
    /\*\*Host:\*\* pc2\n- \*\*Volume:\*\* pc2\/C\n/,
  );
});

Deno.test("a model's words are quoted apart, in the report that a run is sealed with", async () => {
  using temp = tempFolder();
  const run = openSampleRun(temp.join("run"));
  run.record({ event: "reasoning", role: "disk", model: "m", text: "It was <b>Mallory</b>." });
  const how = { ...HOW, settings: { ...HOW.settings, driver: "openai" } };
  const drafts = [findingAbout("a", { inferred: true, details: { commentary: "Surely Eve." } })];
  await run.seal(conclusion(drafts), how, addReport);
  const page = Deno.readTextFileSync(temp.join("run", "report.html"));
  assert.equal(page.match(/<blockquote><b>A model.*?not a finding.*?(Mallory|Eve)/g).length, 2);
  assert.doesNotMatch(page.replace(/<blockquote>.*?<\/blockquote>/g, ""), /Mallory|Eve\b/);
});

Deno.test("nothing is written of an altered run, over a file, or inside a run or evidence", async () => {
  using temp = tempFolder();
  const coverage = [{ ...conclusion([]).coverage[0], source: "C/$LogFile" }];
  const { folder, trust } = await sealed(temp, [draft("a")], { coverage });
  Deno.mkdirSync(temp.join("evidence", "C"), { recursive: true });
  Deno.writeTextFileSync(temp.join("evidence", "C", "$LogFile"), "");
  Deno.symlinkSync(join(folder, "leaves"), temp.join("link"));
  Deno.symlinkSync(temp.join("nowhere"), temp.join("dangling"));
  const before = walk(temp.path);
  const refused = (out, why) =>
    assert.rejects(writeReport(folder, { ...trust, format: "md", out }), why);
  await refused(temp.join("k.pub"), /exists already/);
  await refused(temp.join("dangling"), /exists already/);
  await refused(temp.join("link", "r.md"), /inside a run/);
  await refused(temp.join("evidence", "r.md"), /inside the evidence/);
  await refused(temp.join("missing", "r.md"), /Cannot write .*no such file/);
  editText(join(folder, "leaves", "F-001.json"), (text) => text.replace("About a", "About b"));
  await refused(temp.join("r.md"), /does not verify.*F-001/);
  assert.deepEqual(walk(temp.path), before);
});

Deno.test("many findings are all listed, and only the first are given in full", async () => {
  using temp = tempFolder();
  const { folder, trust } = await sealed(temp, manyDrafts(230));
  const text = await markdown(temp, folder, trust);
  assert.equal(text.match(/^### F-/gm).length, 200);
  assert.match(text, /30 further findings[^]*\| F-230 \|/);
});

testWith(["cmark-gfm"], "hostile text is text in Markdown", async () => {
  using temp = tempFolder();
  const { folder, trust } = await sealed(temp, HOSTILE.map((text) => findingAbout(text)));
  await writeReport(folder, { ...trust, format: "md", out: temp.join("r.md") });
  const page = output("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", temp.join("r.md"));
  assert.doesNotMatch(page, /<(a|img|script)\b|<strong>bold|>Heading<|\u202e/);
  assert.match(page, /<td>!\[x\]\(http:.* `tick` \| cell \*\*bold\*\*<\/td>/);
});

testWith(["chromium"], "hostile text is text in the page, which loads nothing", async () => {
  using temp = tempFolder();
  const { folder, trust } = await sealed(temp, HOSTILE.map((text) => findingAbout(text)));
  await writeReport(folder, { ...trust, format: "html", out: temp.join("r.html") });
  await using browser = await openBrowser();
  const { page, requests, complaints } = browser;
  await page.goto(`file://${temp.join("r.html")}`);
  assert.equal(await page.locator("img, script, a:not([href^='#'])").count(), 0);
  const text = await page.innerText("body");
  assert(text.includes(HOSTILE[0]) && text.includes("a<U+202E>txt.exe<U+001B>[2J"));
  assert.deepEqual([requests.length, complaints], [1, []]);
});

async function pdfText(names, fontFolders?) {
  using temp = tempFolder();
  const { folder, trust } = await sealed(temp, names.map((name) => findingAbout(name)));
  Deno.writeFileSync(
    temp.join("r.pdf"),
    await renderPdf(compose(openReported(folder, trust)), fontFolders),
  );
  return output("pdftotext", temp.join("r.pdf"), "-");
}

testWith(
  ["pdftotext"],
  "the PDF escapes what no font has, and what would reorder text",
  async () => {
    const text = await pdfText(["Яé報.exe", HOSTILE[4], `${"long".repeat(3000)}end`], []);
    assert(text.includes("<U+042F>é<U+5831>.exe") && text.includes("a<U+202E>txt.exe"));
    assert(text.replace(/DRAFT.*|Page \d.*|Result|Question|Answer|\s/g, "").includes("longend"));
  },
);

const FONTS = ["/usr/share/fonts/truetype/dejavu", "/usr/share/fonts/truetype/wqy"];
if (FONTS.every((folder) => existsSync(folder))) {
  testWith(["pdftotext"], "Cyrillic and CJK names are legible in the PDF", async () => {
    assert(
      (await pdfText(["Отчёт-報告書-ひらがな-한글.exe"], FONTS)).includes(
        "Отчёт-報告書-ひらがな-한글.exe",
      ),
    );
  });
}
