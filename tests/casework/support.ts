// Cases whose runs are made without an agent, so that a test chooses their findings.
import { join } from "node:path";
import { decide, initCase, record } from "../../src/casework/acts.ts";
import { openCase, runFolder, sealHash } from "../../src/casework/case.ts";
import { findingByRef, reviewOf } from "../../src/casework/findings.ts";
import { register } from "../../src/casework/register.ts";
import { probative } from "../support/cli.ts";
import { conclusion, draft, HOW, KEY, openSampleRun } from "../custody/forge.ts";

export const ACTOR = { by: "Dana", key: KEY };

/** A case in `home`, with one file registered and one run on it. */
export async function sampleCase(home, drafts = [draft("a"), draft("b", "untestable")]) {
  const [folder, keyFile, publicKey, evidence] = ["case", "k.key", "k.pub", "disk.bin"]
    .map((name) => join(home, name));
  Deno.writeTextFileSync(keyFile, "01".repeat(32));
  Deno.writeTextFileSync(publicKey, KEY.publicKey);
  Deno.writeTextFileSync(evidence, "evidence");
  await register(initCase(folder, { keyFile, by: ACTOR.by }), ACTOR, evidence);
  const sample = {
    ...{ folder, keyFile, publicKey, evidence },
    log: join(folder, "case.jsonl"),
    head: join(folder, "case.head"),
    review: () => reviewOf(openCase(folder)),
    /** By the path in each finding's subject. */
    states: () =>
      Object.fromEntries(
        sample.review().findings.map((f) => [f.leaf.finding.subject.path, f.state]),
      ),
    decide: (ref, state, reason = "because") =>
      decide(openCase(folder), ACTOR, [findingByRef(sample.review(), ref)], { state, reason }),
    signing: (...args) => probative([...args, "--key-file", keyFile, "--by", ACTOR.by]),
    verify: (...args) => probative(["case", "verify", folder, "--public-key", publicKey, ...args]),
    async addRun(drafts, evidence = "E1") {
      const held = openCase(folder);
      const which = { by: ACTOR.by, evidence, run: `R${held.runs.length + 1}` };
      const out = runFolder(held, which.run);
      await openSampleRun(out).seal(conclusion(drafts), HOW);
      const outcome = { seal_sha256: sealHash(out), complete: true, findings: drafts.length };
      record(held, ACTOR, () => [
        { event: "begin", ...which },
        { event: "seal", ...which, ...outcome },
      ]);
    },
  };
  await sample.addRun(drafts);
  return sample;
}

/** Findings a minute apart, the first of them last. */
export function manyDrafts(length) {
  return Array.from({ length }, (_, at) => {
    const one = draft(`file-${String(at).padStart(5, "0")}`);
    one.finding.time = new Date(Date.UTC(2024, 2, 12) - at * 60_000).toISOString();
    return one;
  });
}
