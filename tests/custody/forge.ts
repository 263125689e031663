// Runs made without an agent, and the means to alter one as somebody who holds the key could.
import { join } from "node:path";
import type { Conclusion } from "../../src/agent/messages.ts";
import { openRun } from "../../src/clerk/run.ts";
import { sha256 } from "../../src/crypto/digest.ts";
import { walk } from "../../src/custody/files.ts";
import { type Key, keyFromSecret } from "../../src/custody/key.ts";
import { signLeaf, supported } from "../../src/custody/leaf.ts";
import type { Leaf, Seal } from "../../src/custody/schemas.ts";
import { writeSeal } from "../../src/custody/seal.ts";
import type { Check, CheckResult, Draft } from "../../src/guard/finding.ts";

export const KEY = keyFromSecret(new Uint8Array(32).fill(1));
export const OTHER_KEY = keyFromSecret(new Uint8Array(32).fill(2));

export const HOW = {
  confinement: "deno" as const,
  settings: {
    driver: "policy",
    inputs: [],
    password: false,
    date_order: null,
    hash_images: false,
    bounds: {},
  },
};

/** `confirmed` when its innocent cause is refuted, `provisional` when that cannot be tested. */
export function draft(lead: string, innocent: CheckResult = "refuted"): Draft {
  const check = (role: Check["role"], result: CheckResult, observations: number[]): Check => {
    const words = { id: role, question: "Is it so?", reason: "The record says so." };
    return { ...words, role, result, observations, classes: [], seq: [2], confidence: 0 };
  };
  const observations = ["logfile", "usn"].map((name, at) => ({
    type: "change",
    class: name,
    seq: 2 + at,
    fields: { entry: 51 },
    citations: [{ source: "$LogFile", offset: at, length: 2, bytes: "beef" }],
  }));
  const finding: Draft["finding"] = {
    ...{ lead, rule: "r", kind: "timestomp", title: `About ${lead}`, techniques: ["T1070.006"] },
    ...{ verdict: "anomaly", severity: "high", confidence: 0, cause: null, unmet: [] },
    ...{ host: ".", time: null, subject: { path: lead } },
    ...{ produced_by_seq: 2, corroborated_by_seq: [3] },
    checks: [
      check("establish", "holds", [0]),
      check("corroborate", "holds", [1]),
      check("explain", innocent, []),
    ],
  };
  return { observations, finding: supported({ finding, observations }, "engagement") };
}

export function conclusion(drafts: Draft[]): Conclusion {
  const span = { first: null, last: null, note: null };
  return {
    drafts,
    coverage: [
      {
        source: "$LogFile",
        kind: "logfile",
        status: "read",
        records: 1,
        sha256: sha256(""),
        ...span,
      },
    ],
    unrecognised: 0,
    unfinished: [],
    rule_set: sha256("rules"),
    fingerprints: sha256("fingerprints"),
  };
}

/** A run whose audit entries 2 and 3 are the calls that a {@link draft} cites. */
export function openSampleRun(folder: string, key: Key = KEY) {
  const run = openRun(folder, key);
  for (const tool of ["inspect_logfile", "inspect_usnjrnl"]) {
    run.record({ event: "tool", tool, args: { entries: [51] }, result: `["${tool}"]` });
  }
  return run;
}

/** F-001 is `confirmed`, and F-002 `provisional`. */
export function sampleRun(folder: string, key: Key = KEY) {
  return openSampleRun(folder, key).seal(conclusion([draft("b", "untestable"), draft("a")]), HOW);
}

export function editText(path: string, edit: (text: string) => string): void {
  Deno.writeTextFileSync(path, edit(Deno.readTextFileSync(path)));
}

export function editJson<T>(path: string, edit: (value: T) => unknown): void {
  editText(path, (text) => {
    const value = JSON.parse(text);
    edit(value);
    return JSON.stringify(value);
  });
}

/** Signs a new seal over the folder as it now is. */
export function reseal(folder: string, key: Key = KEY, changes: Partial<Seal> = {}): void {
  const seal = JSON.parse(Deno.readTextFileSync(join(folder, "seal.json")));
  const files = walk(folder).filter(({ name }) => !name.startsWith("seal."))
    .map(({ name }) => [name, sha256(Deno.readFileSync(join(folder, name)))]);
  writeSeal(folder, { ...seal, ...changes, files: Object.fromEntries(files) }, key);
}

/** Edits the audit log's entries, and mends its chain. */
export function rechain(folder: string, edit: (entries: Record<string, unknown>[]) => void): void {
  editText(join(folder, "audit.jsonl"), (text) => {
    const entries = text.trim().split("\n").map((line) => JSON.parse(line));
    edit(entries);
    let prev = entries[0].prev;
    return entries.map((entry, at) => {
      const line = JSON.stringify({ ...entry, seq: at + 1, prev });
      prev = sha256(line);
      return `${line}\n`;
    }).join("");
  });
}

/** Edits a leaf, and makes its HMAC, findings.json, the audit log and the seal agree with it. */
export function resign(folder: string, id: string, edit: (leaf: Leaf) => unknown, key = KEY): void {
  editJson<Leaf>(join(folder, "leaves", `${id}.json`), (leaf) => {
    edit(leaf);
    const { hmac: _, ...unsigned } = leaf;
    leaf.hmac = signLeaf(unsigned, key).hmac;
    editJson<{ findings: Leaf["finding"][] }>(join(folder, "findings.json"), (file) => {
      file.findings = file.findings.map((other) => other.id === id ? leaf.finding : other);
    });
    rechain(folder, (log) => log.find((entry) => entry.id === id)!.verdict = leaf.finding.verdict);
  });
  reseal(folder, key);
}
