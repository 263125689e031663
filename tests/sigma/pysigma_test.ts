import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import * as fc from "fast-check";
import { testWith } from "../support/needs.ts";
import { matchesOf } from "./support.ts";

const WORDS = [
  "cmd.exe",
  "CMD.exe",
  "Temp",
  "\\",
  " -enc",
  " /enc",
  " –enc",
  "a_b",
  "50%",
  "a*b",
  " ",
];
const SECRETS = ["http", "Invoke", "mimikatz"];
const ADDRESSES = [
  "10.1.2.3",
  "10.200.0.1",
  "172.16.9.9",
  "172.32.0.1",
  "192.168.1.130",
  "8.8.8.8",
];

const one = fc.constantFrom;
const joined = (words: string[], maxLength: number) =>
  fc.array(one(...words), { minLength: 1, maxLength }).map((parts) => parts.join(""));
const list = <T>(item: fc.Arbitrary<T>) =>
  fc.oneof(item, fc.array(item, { minLength: 2, maxLength: 3 }));

const event = fc.record({
  A: joined(WORDS, 2),
  B: joined(WORDS, 5),
  Encoded: fc.tuple(joined([...SECRETS, "x", "yz"], 3), one("utf8", "utf16le"))
    .map(([text, encoding]) => Buffer.from(text, encoding).toString("base64")),
  Address: one(...ADDRESSES),
  Size: fc.nat(9).map(String),
});

const pattern = joined([...WORDS, "*", "?", "\\*", "\\\\"], 2);
const item = fc.oneof(
  {
    weight: 8,
    arbitrary: fc.tuple(
      fc.tuple(
        one("A", "B"),
        one(
          "",
          "|contains",
          "|startswith",
          "|endswith",
          "|contains|all",
          "|contains|cased",
          "|windash|contains",
          "|contains|windash",
        ),
      ).map((parts) => parts.join("")),
      list(pattern),
    ),
  },
  fc.tuple(one("B|re", "B|re|i"), list(one("^cmd", "exe$", "[-/]enc\\b", "(Temp|a_b).+%"))),
  fc.tuple(
    one("Encoded|base64", "Encoded|base64offset|contains", "Encoded|wide|base64offset|contains"),
    list(one(...SECRETS)),
  ),
  fc.tuple(one("Address|cidr"), list(one("10.0.0.0/8", "172.16.0.0/12", "192.168.1.128/25"))),
  fc.tuple(one("Size", "Size|gt", "Size|gte", "Size|lt", "Size|lte"), fc.nat(9)),
  one(["A|fieldref", "B"], ["A", null], ["B|exists", true], ["B|exists", false]),
);
const map = fc.array(item, { minLength: 1, maxLength: 2 }).map(Object.fromEntries);
const selection = list(map);
const { condition } = fc.letrec((tie) => ({
  condition: fc.oneof(
    { maxDepth: 2 },
    one("sel_a", "sel_b", "other", "1 of sel_*", "all of sel_*", "1 of them", "all of them"),
    tie("condition").map((inner) => `not (${inner})`),
    fc.tuple(tie("condition"), one("and", "or", "and not"), tie("condition")).map((all) =>
      all.join(" ")
    ),
  ),
}));
const rule = fc.record({ sel_a: selection, sel_b: selection, other: selection, condition })
  .map((detection) => ({ detection }));

// `pysigma-python` is a Python that has pysigma and pysigma-backend-sqlite.
testWith(["pysigma-python"], "generated rules match the events that pySigma matches", async () => {
  const rules = await fc.sample(rule, { seed: 5, numRuns: 400 });
  const events = await fc.sample(event, { seed: 5, numRuns: 300 });
  const whole = rules.map((rule) => ({ title: "t", logsource: { product: "windows" }, ...rule }));
  const theirs: number[][] = JSON.parse(
    execFileSync("pysigma-python", [join(import.meta.dirname!, "pysigma.py")], {
      input: JSON.stringify({ rules: whole, events }),
      encoding: "utf8",
    }),
  );
  const ours = await matchesOf(rules, events);
  rules.forEach((rule, i) => {
    const disputed = [...new Set(ours[i]).symmetricDifference(new Set(theirs[i]))];
    assert.equal(disputed.length, 0, JSON.stringify([rule, events[disputed[0]]]));
  });
  assert.ok(theirs.filter((found) => found.length % events.length > 0).length > rules.length / 2);
});
