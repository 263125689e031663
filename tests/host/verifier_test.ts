import assert from "node:assert/strict";
import { allScenarios } from "../../cases/scenarios/scenario.ts";
import { play } from "../../cases/score.ts";
import { creationTimeChanged } from "../../cases/evtx/events.ts";
import { HOME } from "../../cases/scenarios/workstation.ts";
import { findingsOn, results } from "./support.ts";

const scenarios = await allScenarios();
const run = (name, side = "write") => play(scenarios.find((one) => one.name === name), side);
const TOOL = `${HOME}\\Documents\\tool.exe`;
const LATER = "2024-03-12T08:31:07.1234567Z";

function chain({ checks }) {
  const at = checks.findIndex(({ role }) => role === "contradict");
  const [before, doubted, settled] = checks.slice(at - 1).map(({ confidence }) => confidence);
  return { before, doubted, settled, tiebreak: checks[at + 1] };
}

Deno.test("BAM resolves a contradiction, and gives back only part of the confidence", async () => {
  const { leads } = await run("timestomp, with BAM");
  const finding = leads.find(({ kind }) => kind === "causality");
  const { before, doubted, settled, tiebreak } = chain(finding);
  assert.ok(doubted < settled && settled < before);
  assert.deepEqual([tiebreak.result, tiebreak.classes], ["holds", ["registry:system"]]);
  assert.equal(finding.verdict, "confirmed");
});

Deno.test("with no third source a contradiction is held, and so is what rests on the file", async () => {
  const { leads } = await run("persistence, times in dispute");
  for (const kind of ["causality", "persistence"]) {
    const finding = leads.find((lead) => lead.kind === kind);
    const { before, doubted, settled } = chain(finding);
    assert.ok(doubted < before && doubted === settled);
    assert.deepEqual(finding.unmet, ["contradiction is open: times-disagree"]);
  }
});

Deno.test("a lead is withdrawn when $MFT has the prefetch file that the collection lacks", async () => {
  const { findings, entries } = await run("missing prefetch", "twin");
  assert.deepEqual(findings, []);
  const withdrawal = entries.find((entry) =>
    entry.event !== "tool" && /"clean"/.test(JSON.stringify(entry))
  );
  assert.match(JSON.stringify(withdrawal), /withdrawn by not-on-volume.*not collected/);
});

Deno.test("a program that was replaced or rewritten after it ran is an update", async () => {
  for (const name of ["timestomp, with BAM", "timestomp, without BAM"]) {
    const { findings } = await run(name, "twin");
    assert.deepEqual(findings.map(({ kind, cause }) => [kind, cause]), [["causality", "update"]]);
  }
});

Deno.test("the journal's birth time stands in for created times that were all forged", async () => {
  const forge = (pc) => {
    pc.drop(TOOL).run(TOOL).disk.setTimes(TOOL, { created: LATER });
    pc.disk.rename(pc.disk.rename(TOOL, "\\tool.exe").path, TOOL);
  };
  const unwatched = ["bam", "security", "sysmon"];
  const [journaled] = await findingsOn(forge, "causality", unwatched);
  assert.deepEqual([journaled.verdict, chain(journaled).tiebreak.classes], ["confirmed", ["usn"]]);
  const [blind] = await findingsOn(forge, "causality", [...unwatched, "journals"]);
  assert.deepEqual([blind.verdict, results(blind).update], ["anomaly", "untestable"]);
});

Deno.test("Sysmon 2 for another value does not settle the contradiction", async () => {
  const [finding] = await findingsOn(
    (pc) => {
      const from = pc.now;
      pc.drop(TOOL).run(TOOL).disk.setTimes(TOOL, { created: LATER });
      const to = "2020-01-01T00:00:00Z";
      pc.events.push(
        creationTimeChanged({ time: pc.now, image: "C:\\a.exe", path: `C:${TOOL}`, from, to }),
      );
    },
    "causality",
    ["journals", "bam", "security", "sysmon"],
  );
  assert.equal(results(finding).tiebreaker, "untestable");
});
