import * as fc from "fast-check";
import assert from "node:assert/strict";
import { join } from "node:path";
import { walk } from "../../src/custody/files.ts";
import { demoKey } from "../../src/custody/key.ts";
import type { RejectionCode } from "../../src/custody/rejection.ts";
import type { FindingsFile, Leaf, Seal } from "../../src/custody/schemas.ts";
import { loadTrust, type Trust, trustIn } from "../../src/custody/trust.ts";
import { verifyPath } from "../../src/custody/verify.ts";
import { tempFolder } from "../support/temp.ts";
import { editJson, editText, KEY, OTHER_KEY, rechain, reseal, resign, sampleRun } from "./forge.ts";

const HOLDER = trustIn(KEY);
const JUDGE: Trust = { ...HOLDER, key: undefined };
const STRANGER: Trust = { named: false, acceptsDemo: false };

const first = (run: string) => join(run, "leaves/F-001.json");
const second = (run: string) => join(run, "leaves/F-002.json");
const audit = (run: string) => join(run, "audit.jsonl");

type Alteration = (run: string) => unknown;
const resealed = (alter: Alteration): Alteration => (run) => [alter(run), reseal(run)];
const resigned = (edit: (leaf: Leaf) => unknown): Alteration => (run) => resign(run, "F-002", edit);

const changeLeaf: Alteration = (run) => editText(first(run), (text) => text.replace("51", "52"));
const removeLeaf: Alteration = (run) => Deno.removeSync(second(run));
const cutAudit: Alteration = (run) => editText(audit(run), (text) => text.replace(/.*\n$/, ""));
const editAudit: Alteration = (run) => editText(audit(run), (text) => text.replace("[51]", "[5]"));
const swapLeaves: Alteration = (run) => {
  const [a, b] = [first(run), second(run)].map((path) => Deno.readFileSync(path));
  Deno.writeFileSync(first(run), b);
  Deno.writeFileSync(second(run), a);
};
const editFindings = (edit: (file: FindingsFile) => unknown) =>
  resealed((run) => editJson(join(run, "findings.json"), edit));

const ALTERATIONS: [string, RejectionCode, Alteration][] = [
  ["a changed leaf", "FILE_CHANGED", changeLeaf],
  ["a missing leaf", "FILE_MISSING", removeLeaf],
  ["an added leaf", "FILE_ADDED", (run) => Deno.copyFileSync(first(run), `${first(run)}.json`)],
  ["swapped leaves", "FILE_CHANGED", swapLeaves],
  ["a cut audit log", "FILE_CHANGED", cutAudit],
  ["an edited audit log", "FILE_CHANGED", editAudit],
  ["a link among the files", "UNREADABLE", (run) => Deno.symlinkSync(run, join(run, "loop"))],
  ["a missing signature", "FILE_MISSING", (run) => Deno.removeSync(join(run, "seal.sig"))],
  ["a seal that is not JSON", "MALFORMED", (run) => editText(join(run, "seal.json"), () => "{")],
  [
    "an edited seal",
    "BAD_SIGNATURE",
    (run) => editJson<Seal>(join(run, "seal.json"), (seal) => seal.confinement = "bubblewrap"),
  ],
  [
    "a seal by another key",
    "WRONG_KEY",
    (run) => reseal(run, OTHER_KEY, { key: OTHER_KEY.name, public_key: OTHER_KEY.publicKey }),
  ],

  // From here on, whoever alters the run holds the key.
  ["a changed leaf under a new seal", "BAD_HMAC", resealed(changeLeaf)],
  ["a missing leaf under a new seal", "BROKEN_LINK", resealed(removeLeaf)],
  ["swapped leaves under a new seal", "BROKEN_LINK", resealed(swapLeaves)],
  ["a cut audit log under a new seal", "BROKEN_CHAIN", resealed(cutAudit)],
  ["an edited audit log under a new seal", "BROKEN_CHAIN", resealed(editAudit)],
  [
    "a rewritten audit log with other arguments",
    "BROKEN_LINK",
    resealed((run) => rechain(run, (log) => log[1].args = {})),
  ],
  [
    "a missing result under a new seal",
    "BROKEN_LINK",
    resealed((run) => Deno.removeSync(join(run, "results"), { recursive: true })),
  ],
  [
    "findings.json that outbids its leaves",
    "BROKEN_LINK",
    editFindings((file) => file.findings[1].verdict = "confirmed"),
  ],
  [
    "a run that calls itself complete over a gap",
    "BROKEN_LINK",
    editFindings((file) => file.coverage[0].status = "partial"),
  ],
  [
    "a re-signed leaf whose verdict exceeds its checks",
    "UNSUPPORTED_VERDICT",
    resigned(({ finding }) => Object.assign(finding, { verdict: "confirmed", unmet: [] })),
  ],
  [
    "a re-signed leaf that hides an unmet gate",
    "UNSUPPORTED_VERDICT",
    resigned(({ finding }) => finding.unmet = []),
  ],
  [
    "a re-signed leaf that claims a class it did not observe",
    "UNSUPPORTED_VERDICT",
    resigned(({ finding }) => finding.checks[1].classes = ["mft"]),
  ],
  [
    "a re-signed leaf with a raised confidence step",
    "UNSUPPORTED_VERDICT",
    resigned(({ finding }) => finding.checks[0].confidence = 0.99),
  ],
  [
    "a model's own finding above anomaly",
    "UNSUPPORTED_VERDICT",
    resigned(({ finding }) => finding.inferred = true),
  ],
  [
    "a re-signed leaf that lacks an observation",
    "BROKEN_LINK",
    resigned((leaf) => leaf.observations.pop()),
  ],
  ["a re-signed leaf that lacks a call", "BROKEN_LINK", resigned((leaf) => leaf.executions.pop())],
  [
    "a leaf with a field of its own",
    "MALFORMED",
    resigned((leaf) => Object.assign(leaf, { a: 1 })),
  ],
];

for (const [what, code, alter] of ALTERATIONS) {
  Deno.test(`verify rejects ${what}`, async () => {
    using temp = tempFolder();
    await sampleRun(temp.path);
    alter(temp.path);
    assert.throws(() => verifyPath(temp.path, HOLDER), { code });
  });
}

Deno.test("an empty folder is no part of a run, and a file in it is an added file", async () => {
  using temp = tempFolder();
  await sampleRun(temp.path);
  Deno.mkdirSync(temp.join("added/deeper"), { recursive: true });
  assert(verifyPath(temp.path, JUDGE).trusted);
  Deno.writeTextFileSync(temp.join("added/deeper/.note"), "");
  assert.throws(() => verifyPath(temp.path, JUDGE), { code: "FILE_ADDED" });
});

Deno.test("an intact run is trusted by who holds either half of its key", async () => {
  using temp = tempFolder();
  await sampleRun(temp.path);
  const seen = [HOLDER, JUDGE, STRANGER, { ...trustIn(OTHER_KEY), named: false }]
    .map((trust) => verifyPath(temp.path, trust))
    .map(({ trusted, hmacsChecked }) => [trusted, hmacsChecked]);
  assert.deepEqual(seen, [[true, true], [true, false], [false, false], [false, false]]);
  assert.throws(() => verifyPath(temp.path, trustIn(OTHER_KEY)), { code: "WRONG_KEY" });
});

Deno.test("the demo key is trusted only by name, and cannot pass as another", async () => {
  using temp = tempFolder();
  const demo = demoKey();
  await sampleRun(temp.join("honest"), demo);
  assert(verifyPath(temp.join("honest"), loadTrust({ demoKey: true })).trusted);
  assert(!verifyPath(temp.join("honest"), trustIn(demo)).trusted);

  await sampleRun(temp.join("forged"), { ...demo, name: { ...demo.name, class: "engagement" } });
  assert.throws(() => verifyPath(temp.join("forged"), STRANGER), { code: "WRONG_KEY" });
});

Deno.test("one leaf verifies with the seal alone, or with the key alone", async () => {
  using temp = tempFolder();
  const { folder } = await sampleRun(temp.join("run"));
  const leaf = temp.join("sent/on/F-001.json");
  Deno.mkdirSync(temp.join("sent/on"), { recursive: true });
  Deno.copyFileSync(first(folder), leaf);
  assert(verifyPath(leaf, HOLDER).trusted);
  assert.throws(() => verifyPath(leaf, trustIn(OTHER_KEY)), { code: "WRONG_KEY" });
  assert.throws(() => verifyPath(leaf, JUDGE), { code: "FILE_MISSING" });

  for (const name of ["seal.json", "seal.sig"]) {
    Deno.copyFileSync(join(folder, name), temp.join("sent/on", name));
  }
  assert(verifyPath(leaf, JUDGE).trusted);
  editText(leaf, (text) => text.replace("About a", "About z"));
  assert.throws(() => verifyPath(leaf, JUDGE), { code: "FILE_CHANGED" });
  Deno.copyFileSync(second(folder), leaf);
  assert.throws(() => verifyPath(leaf, JUDGE), { code: "FILE_CHANGED" });
});

Deno.test("any changed byte of a run is rejected, and crashes nothing under a new seal", async () => {
  using temp = tempFolder();
  await sampleRun(temp.path);
  const files = walk(temp.path).map(({ name }) => temp.join(name))
    .map((path) => ({ path, bytes: Deno.readFileSync(path) }));
  const flips = [fc.constantFrom(...files), fc.nat(), fc.integer({ min: 1, max: 255 })] as const;
  const property = fc.property(...flips, ({ path, bytes }, place, bits) => {
    const at = place % bytes.length;
    Deno.writeFileSync(path, bytes.with(at, bytes[at] ^ bits));
    assert.throws(() => verifyPath(temp.path, STRANGER), { name: "Rejection" });
    if (!path.includes("seal.")) reseal(temp.path);
    try {
      verifyPath(temp.path, STRANGER);
    } catch (error) {
      assert.equal((error as Error).name, "Rejection");
    }
    for (const file of files) Deno.writeFileSync(file.path, file.bytes);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});
