import assert from "node:assert/strict";
import { STORIES, timestompCase } from "../../cases/ntfs/timestomp_cases.ts";
import { Verdict } from "../../src/guard/finding.ts";
import { J, stompsOn } from "./support.ts";

const rank = (verdict) => Verdict.options.indexOf(verdict);

for (const [i, name] of Object.keys(STORIES).entries()) {
  Deno.test(`${name}: ${STORIES[name].expect}, whatever the geometry`, async () => {
    for (const seed of [i * 2, i * 2 + 1]) {
      const { pc, expect, subjects } = timestompCase(name, seed);
      const isSubject = ({ subject }) => subjects.some(({ entry }) => entry === subject.entry);
      const { leads, complete } = await stompsOn(pc);
      assert.ok(complete);
      assert.deepEqual(
        leads.map(({ subject }) => subject).sort((a, b) => a.entry - b.entry),
        expect === "innocent" ? [] : subjects.toSorted((a, b) => a.entry - b.entry),
      );
      for (const { verdict } of leads) {
        assert.ok(
          expect === "anomaly" ? verdict === expect : rank(verdict) >= rank(expect),
          verdict,
        );
      }

      const without = [["$LogFile"], [J], ["$MFT", "$Boot"], ["$LogFile", J]][(seed + i) % 4];
      for (const lead of (await stompsOn(pc, { without })).leads) {
        assert.ok(expect !== "innocent" && isSubject(lead), `${lead.title} without ${without}`);
        assert.ok(lead.verdict !== "confirmed" || without[0] === J);
      }
    }
  });
}
