import { canonicalAddress, reachOf } from "../../formats/indicators/addresses.ts";
import { formatTime, parseTime, TICKS_PER_SECOND } from "../../formats/time.ts";
import * as observed from "../../tools/host_observations.ts";
import * as tools from "../../tools/host_tools.ts";
import type { Observation } from "../../tools/observation.ts";
import { defineRule, holds, type Rule } from "../rule.ts";
import type { Search } from "./catalogue.ts";

const LISTS = {
  "logon": [observed.logon, tools.listLogons],
  "execution": [observed.execution, tools.listExecutions],
  "autorun": [observed.autorun, tools.listAutoruns],
  "connection": [observed.connection, tools.listConnections],
  "file-access": [observed.fileAccess, tools.listFileAccess],
} as const;

const MINUTE = 60n * TICKS_PER_SECOND;
const MAX_ROWS = 20;

/** A search as a rule, over the minutes before each of `times`. It never passes `anomaly`. */
export function searchRule(search: Search, theory: string, times: string[]): Rule {
  const [type, tool] = LISTS[search.in];
  const ends = times.map(parseTime).sort((a, b) => a < b ? -1 : 1);
  const reach = BigInt(search.minutes_before) * MINUTE;
  const near = ({ time }: Observation): boolean => {
    const at = time ? parseTime(time) : undefined;
    return at !== undefined && ends.some((end) => at <= end && at >= end - reach);
  };
  return defineRule({
    id: search.id,
    kind: search.id,
    techniques: search.techniques,
    analyst: "disk",
    scope: "host",
    survey(scope) {
      const from = formatTime(ends[0] > reach ? ends[0] - reach : 0n);
      const args = { host: scope.host, names: search.names, from, to: formatTime(ends.at(-1)!) };
      return scope.providing(type).length > 0 ? [tool.call(args)] : [];
    },
    raise(facts) {
      const rows = facts.of<unknown>(type).filter((row) => near(row) && fits(row, search));
      if (rows.length === 0) return [];
      return [{ key: "found", observations: rows.slice(0, MAX_ROWS), count: rows.length }];
    },
    checks: !search.innocent ? [] : [{
      id: "ordinary",
      role: "explain",
      question: "Is it ordinary in itself?",
      settle: (lead) => holds("It is listed for what it says of a theory.", ...lead.observations),
    }],
    describe({ observations: [first], count }) {
      const { type: _type, class: _class, citations: _citations, time, ...subject } = first;
      return {
        title: search.title,
        severity: "medium",
        time: time ?? null,
        subject,
        details: { count, question: search.question, searched_against: theory },
      };
    },
  });
}

function fits(row: Observation, { where, unless, public: address }: Search): boolean {
  const fields = new Map(Object.entries(row));
  const text = (value: unknown): string => String(value).toLowerCase();
  const has = ([field, values]: [string, unknown[]]): boolean =>
    values.some((value) => text(value) === text(fields.get(field)));
  return Object.entries(where).every(has) && !Object.entries(unless).some(has) &&
    (!address || isPublic(String(fields.get(address))));
}

function isPublic(text: string): boolean {
  const address = canonicalAddress(text);
  return address !== undefined && reachOf(address) === "public";
}
