// What `fleet` prints, and `verify` of a fleet. It stays on a few screens for a thousand hosts.
import { toSecond } from "../report/reported.ts";
import { atMost, count, labelled, styled, table } from "../report/terminal_text.ts";
import { standing } from "../report/terminal_verify.ts";
import type { Item } from "./census.ts";
import type { Hop, Path } from "./logons.ts";
import type { HostRow } from "./ranking.ts";
import type { Summary } from "./summary.ts";
import type { FleetVerification } from "./verify.ts";

export const NO_LEAD = "No lead in what was examined.";

export const RARE_TYPES: Record<Item["type"], string> = {
  "run-key": "Run keys",
  service: "Services",
  task: "Scheduled tasks",
  sha1: "Programs by SHA-1",
  sha256: "Programs by SHA-256",
  md5: "Programs by MD5",
};

const MAX_HOSTS = 15;
const MAX_REASONS = 3;
const MAX_ROWS = 5;

/** `nextSteps` are rows of a label and a path or a command. */
export function describeFleet(summary: Summary, nextSteps: string[][]): string {
  const { hosts, shared, rare, logons: { hops, paths } } = summary;
  const leads = hosts.filter(({ reasons }) => reasons.length > 0);
  const gaps = hosts.filter(({ status }) => status !== "complete");
  const joined = hosts.filter(({ parts }) => parts?.length);
  return [
    section(
      "Hosts by rank",
      leads,
      leads.length,
      MAX_HOSTS,
      ({ name, reasons }, at) =>
        reasons.slice(0, MAX_REASONS).map(({ verdict, id, title }, nth) => [
          ...nth === 0 ? [String(at + 1), name] : ["", ""],
          verdict.toUpperCase(),
          id,
          title,
        ]),
    ),
    section("Shared indicators", shared.rows, shared.total, MAX_ROWS, (row) => [
      [row.type, row.value, hostsOf([...row.hosts, ...row.also_on])],
    ]),
    section("Logon paths", paths.rows, paths.total, MAX_ROWS, (path) => [[pathOf(path)]]),
    section("Remote logons", hops.rows, hops.total, MAX_ROWS, (hop) => [
      [`${originOf(hop)} -> ${hop.to}`, hop.user, count(hop.count, "logon"), toSecond(hop.first)],
    ]),
    ...rare.map(({ type, compared, rows, total }) =>
      section(
        `${RARE_TYPES[type]} that are rare among ${count(compared, "host")}`,
        rows,
        total,
        MAX_ROWS,
        ({ hosts, value, path }) => [[hostsOf(hosts), value, /^\w+$/.test(value) ? path : ""]],
      )
    ),
    section("Taken as one host", joined, joined.length, MAX_ROWS, (host) => [[filesOf(host)]]),
    section("Not covered", gaps, gaps.length, MAX_HOSTS, ({ name, status, gaps }) => [
      [name, status.toUpperCase(), gaps[0]],
    ]),
    `${styled("bold", outcomeOf(summary))}\n${table(nextSteps, "  ")}`,
  ].filter(Boolean).join("\n\n");
}

function section<T>(
  title: string,
  items: T[],
  total: number,
  limit: number,
  rowsOf: (item: T, at: number) => string[][],
): string {
  if (total === 0) return "";
  const more = total > limit ? `\n  and ${count(total - limit, "more", "more")}` : "";
  return `${styled("bold", title)}\n${table(items.slice(0, limit).flatMap(rowsOf), "  ")}${more}`;
}

/** `50 hosts: 1 confirmed, 48 with no lead in what was examined. INCOMPLETE: …` */
export function outcomeOf({ hosts, complete }: Summary): string {
  const groups = Map.groupBy(
    hosts,
    ({ reasons: [top], status }) =>
      top
        ? `at ${top.verdict}`
        : status === "complete"
        ? "with no lead in what was examined"
        : "of which too little was read to say",
  );
  const counts = [...groups].map(([what, { length }]) => count(length, what, what)).join(", ");
  const gaps = hosts.filter(({ status }) => status !== "complete").length;
  const state = complete
    ? "The fleet is complete."
    : `INCOMPLETE: ${count(gaps, "host was", "hosts were")} not read whole.`;
  return `${count(hosts.length, "host")}: ${counts}. ${state}`;
}

export function hostsOf(names: string[]): string {
  return atMost(MAX_ROWS, names).join(", ");
}

/** `disk.E01, disk.E02` */
export function filesOf({ name, parts = [] }: HostRow): string {
  return hostsOf([name, ...parts]);
}

/** `evtx (2 read), mft (1 failed)` */
export function coverageOf({ coverage }: HostRow): string {
  return Object.entries(coverage).map(([kind, statuses]) =>
    `${kind} (${Object.entries(statuses).map(([status, n]) => `${n} ${status}`).join(", ")})`
  ).join(", ");
}

export function originOf({ from, tied_by, address }: Hop): string {
  if (tied_by === null) return `${from} (not tied to a host)`;
  return tied_by === "name" ? from : `${from} (by its address, ${address})`;
}

export function pathOf(path: Path): string {
  const steps = path.map(({ to, user, time }) => `${to} (${user}, ${toSecond(time)})`);
  return [path[0].from, ...steps].join(" -> ");
}

export function describeFleetVerification(verification: FleetVerification): string {
  const { seal, leaves, hmacsChecked, notDerived, unlisted } = verification;
  const runs = count(seal.hosts.length, "run");
  const rows = [
    ...labelled("Checked", [
      `the fleet's seal, and its report and the seals of ${runs} against it`,
      `${runs}: every file, the audit chain, and ${count(leaves, "leaf", "leaves")} by the guard`,
      ...notDerived ? ["the evidence of each run: its hashes and cited bytes"] : [],
      ...notDerived?.length === 0 ? ["the findings, derived again from the evidence"] : [],
    ]),
    ...labelled("Not checked", [
      ...hmacsChecked ? [] : ["HMACs, which need the key file. The seals cover the leaves"],
      ...notDerived ? [] : ["the evidence: give the folder of hosts with --evidence"],
      ...atMost(MAX_ROWS, notDerived?.map((why) => `findings not derived again in ${why}`) ?? []),
    ]),
    ...labelled("Note", [
      ...seal.complete ? [] : ["the fleet itself says that it is not complete"],
      ...seal.unexamined.length > 0 ? [`it has no run for ${hostsOf(seal.unexamined)}`] : [],
      ...unlisted?.length
        ? [`the evidence holds hosts that it leaves out: ${hostsOf(unlisted)}`]
        : [],
    ]),
  ];
  return `${standing(verification)}\n${table(rows, "  ")}`;
}
