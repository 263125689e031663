import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { investigate } from "../../src/clerk/investigate.ts";
import { DEMO_CASE } from "../../src/clerk/paths.ts";
import { verify } from "../../src/clerk/verify.ts";
import { demoKey } from "../../src/custody/key.ts";
import { supported } from "../../src/custody/leaf.ts";
import type { FindingsFile, Leaf } from "../../src/custody/schemas.ts";
import { editJson, rechain, reseal, resign } from "../custody/forge.ts";
import { tempFolder } from "../support/temp.ts";

Deno.test("verify with the evidence", async (t) => {
  using temp = tempFolder();
  const key = demoKey();
  const { folder, leaves } = await investigate({ out: temp.join("run") });
  const against = (run: string, evidence = DEMO_CASE) => verify(run, { demoKey: true, evidence });
  const copyOf = (path: string) => {
    const copy = temp.join(crypto.randomUUID());
    cpSync(path, copy, { recursive: true });
    return copy;
  };
  /** A forgery that plain `verify` accepts. */
  const forged = async (edit: (leaf: Leaf) => unknown) => {
    const run = copyOf(folder);
    resign(run, "F-001", edit, key);
    await verify(run);
    return run;
  };
  const cited = (leaf: Leaf) => leaf.observations[0].citations.find((place) => "bytes" in place)!;

  await t.step("derives a run, and one leaf, again from a copy elsewhere", async () => {
    for (const path of [folder, join(folder, "leaves/F-001.json")]) {
      const { compared } = await against(path, copyOf(DEMO_CASE));
      assert.equal(compared?.notDerived, null);
      assert.deepEqual(compared.unhashed, []);
      assert(compared.hashes >= 3 && compared.citations > 0);
    }
  });

  await t.step("rejects evidence that was changed or is gone", async () => {
    const evidence = copyOf(DEMO_CASE);
    const volume = Deno.readFileSync(join(evidence, "workstation.raw"));
    const text = new TextDecoder("latin1").decode(volume);
    volume[text.indexOf("RSTR") + 4000] ^= 1;
    Deno.writeFileSync(join(evidence, "workstation.raw"), volume);
    await assert.rejects(against(folder, evidence), /workstation.raw does not have the SHA-256/);
    Deno.removeSync(join(evidence, "workstation.raw"));
    await assert.rejects(against(folder, evidence), { code: "EVIDENCE_CHANGED" });
  });

  await t.step("rejects a re-signed leaf whose check was flipped", async () => {
    const run = await forged((leaf) => {
      leaf.finding.checks.find(({ role }) => role === "explain")!.result = "holds";
      Object.assign(leaf.finding, supported(leaf, "demo"));
    });
    await assert.rejects(against(run), { code: "NOT_DERIVED", message: /is holds, but it is/ });
  });

  await t.step("rejects a re-signed leaf with other bytes, or another subject", async () => {
    const otherBytes = await forged((leaf) => cited(leaf).bytes = "00");
    await assert.rejects(against(otherBytes), { code: "EVIDENCE_CHANGED" });
    const otherSubject = await forged(({ finding }) => finding.subject.path = "\\innocent.txt");
    await assert.rejects(against(otherSubject), { code: "NOT_DERIVED" });
  });

  await t.step("rejects a run from which a finding was taken out", async () => {
    const run = copyOf(folder);
    Deno.removeSync(join(run, leaves.at(-1)!.finding.leaf));
    editJson<FindingsFile>(join(run, "findings.json"), ({ findings }) => findings.pop());
    rechain(run, (log) => log.splice(-2, 1));
    reseal(run, key);
    await assert.rejects(against(run), /gives a finding that the run lacks/);
  });

  await t.step(
    "rejects a run in which a model's own finding stands in for a derived one",
    async () => {
      const run = await forged((leaf) => {
        leaf.finding.inferred = true;
        Object.assign(leaf.finding, supported(leaf, "demo"));
      });
      await assert.rejects(against(run), /gives a finding that the run lacks/);
    },
  );

  await t.step("rejects a run that calls a failed source read", async () => {
    Deno.mkdirSync(temp.join("cut"));
    Deno.writeTextFileSync(temp.join("cut/$LogFile"), "RSTR");
    const evidence = temp.join("cut");
    const { folder: run } = await investigate({ evidence, demoKey: true, out: temp.join("gap") });
    editJson<FindingsFile>(join(run, "findings.json"), (file) => {
      file.complete = true;
      for (const row of file.coverage) if (row.status === "failed") row.status = "read";
    });
    reseal(run, key, { complete: true });
    await assert.rejects(against(run, evidence), /does not say that \$LogFile is failed/);
  });

  await t.step("does not derive again without the user's own inputs, and says so", async () => {
    Deno.writeTextFileSync(temp.join("iocs.txt"), "example.test\n");
    const run = await investigate({ out: temp.join("other"), iocs: [temp.join("iocs.txt")] });
    assert.match((await against(run.folder)).compared?.notDerived ?? "", /rule set.*--iocs/);
  });
});
