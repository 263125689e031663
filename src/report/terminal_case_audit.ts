// What `audit` prints, of a run's log or a case's.
import type { AuditEntry } from "../custody/schemas.ts";
import { brief } from "./terminal_case.ts";
import { count, plain, styled, table } from "./terminal_text.ts";

/** These have a column of their own, or serve only the verifier. */
const UNLISTED = /^(seq|ts|event|by|role|prev|sig|public_key|digest|lead|\w+_sha256)$/;
const MAX_DETAIL = 300;

export function listEntries(entries: AuditEntry[]): string {
  return table(entries.map((entry) => [
    String(entry.seq),
    brief(entry.ts),
    actorOf(entry),
    entry.event,
    detailOf(entry),
  ]));
}

export function summarizeEntries(entries: AuditEntry[]): string {
  const tally = (key: (entry: AuditEntry) => string, among = entries): string[][] =>
    [...Map.groupBy(among, key)].sort(([, a], [, b]) => b.length - a.length)
      .map(([name, { length }]) => [name, String(length)]);
  const having = (event: string): AuditEntry[] => entries.filter((entry) => entry.event === event);
  const sections: [string, string[][]][] = [
    ["Events", tally(({ event }) => event)],
    ["By", tally(actorOf)],
    ["Tool calls", tally(({ tool }) => plain(tool), having("tool"))],
    ["Findings", tally(({ verdict }) => plain(verdict), having("finding"))],
    ["Decisions", tally(({ state, by }) => `${state} by ${by}`, having("decide"))],
  ];
  const span = `${brief(entries[0].ts)} to ${brief(entries.at(-1)!.ts)}`;
  return [
    table([[`${count(entries.length, "entry", "entries")}, from ${span}`]]),
    ...sections.filter(([, rows]) => rows.length > 0)
      .map(([title, rows]) => `${styled("bold", title)}\n${table(rows, "  ")}`),
  ].join("\n\n");
}

function actorOf({ by, role }: AuditEntry): string {
  return plain(by ?? role ?? "clerk");
}

function detailOf(entry: AuditEntry): string {
  const text = Object.entries(entry)
    .filter(([name, value]) => !UNLISTED.test(name) && value !== null && value !== "")
    .map(([name, value]) =>
      name === "files" && Array.isArray(value)
        ? count(value.length, "file")
        : `${name} ${plain(value)}`
    ).join(", ");
  return text.length > MAX_DETAIL ? `${text.slice(0, MAX_DETAIL)}…` : text;
}
