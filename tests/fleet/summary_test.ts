import assert from "node:assert/strict";
import * as fc from "fast-check";
import { type Arrival, type Census, impersonal } from "../../src/fleet/census.ts";
import { traceLogons } from "../../src/fleet/logons.ts";
import { type HostRow, ranked, type Reason, unexaminedRow } from "../../src/fleet/ranking.ts";
import { summarise } from "../../src/fleet/summary.ts";
import { Tally } from "../../src/fleet/tally.ts";

function host(name: string, ...verdicts: Reason["verdict"][]): HostRow {
  const reasons = verdicts.map((verdict, at): Reason => (
    { id: "F-001", verdict, severity: "high", confidence: 0.5, kind: `kind${at}`, title: "" }
  ));
  const findings = Object.fromEntries(verdicts.map((verdict) => [verdict, 1]));
  return { name, status: "complete", findings, reasons, coverage: {}, gaps: [] };
}

function visited(row: HostRow, ...arrivals: Partial<Arrival>[]) {
  const usual = { computer: null, address: null, user: "ana", logon_type: 3, count: 1, seq: 1 };
  const whole = arrivals.map(({ first = "1", ...rest }) => ({
    ...usual,
    first,
    last: first,
    ...rest,
  }));
  return { row, names: [row.name], arrivals: whole };
}

Deno.test("no number of anomalies outranks an established event, and unread precedes clean", () => {
  const rows = [
    host("clean"),
    unexaminedRow("unread", "gone"),
    host("noisy", ...Array(50).fill("anomaly")),
    host("hit", "provisional"),
  ];
  assert.deepEqual(ranked(rows).map(({ name }) => name), ["hit", "noisy", "unread", "clean"]);
});

Deno.test("a Tally counts as a list does", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(40).map(String), { size: "xlarge" }), (texts) => {
      const tally = new Tally();
      for (const text of texts) tally.add(text);
      for (const text of ["0", "7", "40", "none"]) {
        assert.equal(tally.count(text), texts.filter((other) => other === text).length);
      }
    }),
    { seed: 1, numRuns: 10 },
  );
});

Deno.test("rarity is judged among the hosts that list the type, and counted past the cap", () => {
  const censusOf = (name: string): Census => {
    const own = Array.from({ length: 150 }, (_, at) => `${name}-${at}`);
    const hashes = ["common", ...own, ...+name < 2 ? ["pair"] : []];
    const items = [
      ...hashes.map((value) => ({ type: "sha1" as const, value })),
      ...+name < 2 ? [{ type: "task" as const, value: name }] : [],
    ].map((item) => ({ ...item, path: "", seq: 1 }));
    return {
      format: "probative-host/1",
      ticket: "",
      names: [],
      items,
      arrivals: [],
      indicators: [],
    };
  };
  const { rare } = summarise(Array.from({ length: 40 }, (_, at) => host(`${at}`)), censusOf);
  assert.deepEqual(
    rare.map(({ type, compared, total, rows }) => [type, compared, total, rows.length]),
    [
      ["sha1", 40, 6001, 5000],
      ["task", 2, 0, 0],
    ],
  );
  assert.deepEqual(rare[0].rows.find(({ value }) => value === "pair")?.hosts, ["0", "1"]);
});

Deno.test("one autorun in two users' profiles is not two rare ones", () => {
  const [a, b] = ["Ana", "bo.b"].map((user) => impersonal(`C:\\Users\\${user}\\AppData\\x.exe`));
  assert.equal(a, b);
});

Deno.test("a logon path never runs backwards in time", () => {
  const pathsWhen = (first: string) =>
    traceLogons([
      visited(host("A", "confirmed")),
      visited(host("B"), { computer: "A", first: "5" }),
      visited(host("C"), { computer: "B", first }),
    ]).paths.total;
  assert.deepEqual([pathsWhen("6"), pathsWhen("4")], [1, 0]);
});

Deno.test("an address is tied to a host only while no other machine is seen with it", () => {
  const originWith = (...users: string[]) =>
    traceLogons([
      visited(host("A")),
      visited(host("B"), { address: "10.0.0.1" }),
      visited(host("DC"), ...users.map((user) => ({ address: "10.0.0.1", user }))),
    ]).hops.rows.map(({ from, tied_by }) => [from, tied_by]);
  assert.deepEqual(originWith("CORP\\A$"), [["A", "address"]]);
  assert.deepEqual(originWith("CORP\\A$", "CORP\\LAPTOP$"), [["10.0.0.1", null]]);
});
