// Who logged on from where, across the fleet.
import { type Arrival, shortName } from "./census.ts";
import { compare } from "./hosts.ts";
import { type HostRow, isHit } from "./ranking.ts";
import type { Capped } from "./summary.ts";

export interface Visited {
  row: HostRow;
  /** What the machine calls itself. */
  names: string[];
  arrivals: Arrival[];
}

/** An account's logons to one host, from one place. */
export interface Hop extends Arrival {
  /** A host of the fleet or, where none is known to be the origin, the name or address logged. */
  from: string;
  /** How the origin was tied to a host. An address can pass from one machine to another. */
  tied_by: "name" | "address" | null;
  to: string;
}

/** Logons in order of time, each from the host that the one before reached. */
export type Path = (Pick<Hop, "from" | "to" | "user"> & { time: string })[];

export interface Logons {
  hops: Capped<Hop>;
  /** Those of two logons or more that start at a host with an established finding. */
  paths: Capped<Path>;
}

const MAX_HOPS = 5000;
const MAX_PATHS = 200;
const MACHINE_ACCOUNT = /([^\\]+)\$$/;

/** `hosts` are in order of rank. */
export function traceLogons(hosts: Visited[]): Logons {
  const hit = new Set(hosts.filter(({ row }) => isHit(row)).map(({ row }) => row.name));
  const weight = ({ from, to, tied_by }: Hop): number =>
    (tied_by && hit.has(from) ? 4 : 0) + (hit.has(to) ? 2 : 0) + (tied_by ? 1 : 0);
  const hops = hopsOf(hosts).sort((a, b) => weight(b) - weight(a) || compare(a.first, b.first));
  const leaving = Map.groupBy(hops.filter(({ tied_by }) => tied_by), ({ from }) => from);
  const paths: Capped<Path> = { total: 0, rows: [] };
  for (const start of hit) {
    const found = pathsFrom(start, leaving);
    paths.total += found.length;
    paths.rows.push(...found.slice(0, MAX_PATHS - paths.rows.length));
  }
  return { hops: { total: hops.length, rows: hops.slice(0, MAX_HOPS) }, paths };
}

function hopsOf(hosts: Visited[]): Hop[] {
  const byName = unambiguous(
    hosts.flatMap(({ row, names }) =>
      (names.length > 0 ? names : [shortName(row.name)]).map((name) => [name, row.name])
    ),
  );
  // A logon that gives both a name and an address shows who held the address.
  const nameAt = unambiguous(
    hosts.flatMap(({ arrivals }) => arrivals).flatMap(({ computer, address, user }) => {
      const name = computer ?? MACHINE_ACCOUNT.exec(user)?.[1].toUpperCase();
      return address && name ? [[address, name]] : [];
    }),
  );
  return hosts.flatMap(({ row: { name: to }, arrivals }) =>
    arrivals.flatMap((arrival): Hop[] => {
      const { computer, address, user } = arrival;
      const host = byName.get(computer ?? nameAt.get(address!) ?? "");
      if (host === to || MACHINE_ACCOUNT.test(user)) return [];
      const tied_by = host === undefined ? null : computer ? "name" : "address";
      return [{ from: host ?? computer ?? address!, tied_by, to, ...arrival }];
    })
  );
}

/** The keys that have one value only. */
function unambiguous(pairs: string[][]): Map<string, string | undefined> {
  const values = new Map<string, string | undefined>();
  for (const [key, value] of pairs) {
    if (values.getOrInsert(key, value) !== value) values.set(key, undefined);
  }
  return values;
}

/** One way to each host that can be reached, without those that only start a longer one. */
function pathsFrom(start: string, leaving: Map<string, Hop[]>): Path[] {
  const ways = new Map<string, Path>([[start, []]]);
  const passed = new Set<string>();
  for (const [host, way] of ways) {
    const since = way.at(-1)?.time ?? "";
    for (const { from, to, user, first, last } of leaving.get(host) ?? []) {
      // Only these two times are kept, so a path names no logon that was not logged.
      const time = [first, last].find((time) => time >= since);
      if (time === undefined || ways.has(to)) continue;
      ways.set(to, [...way, { from, to, user, time }]);
      passed.add(host);
    }
  }
  return [...ways].flatMap(([host, way]) => way.length > 1 && !passed.has(host) ? [way] : []);
}
