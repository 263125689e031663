// What only shows when hosts are held against each other. Each census is read twice, once to count
// and once to pick, so that only one is in memory at a time.
import { FLEET_FORMATS } from "../custody/fleet_layout.ts";
import { comparablePath } from "../formats/windows_path.ts";
import { type Census, impersonal, type Item } from "./census.ts";
import { type Logons, traceLogons, type Visited } from "./logons.ts";
import { type HostRow, ranked } from "./ranking.ts";
import { Tally } from "./tally.ts";

/** `fleet.json`. Every list of hosts in it is in order of rank. */
export interface Summary {
  format: typeof FLEET_FORMATS.summary;
  complete: boolean;
  hosts: HostRow[];
  rare: Rarities[];
  shared: Capped<Shared>;
  logons: Logons;
}

/** The first `rows` of `total`. */
export interface Capped<T> {
  total: number;
  rows: T[];
}

/** The items of one type that are on few of the hosts that list any of that type. */
export interface Rarities extends Capped<Rare> {
  type: Item["type"];
  compared: number;
}

interface Rare extends Pick<Item, "value" | "path"> {
  hosts: string[];
}

interface Shared {
  type: string;
  value: string;
  /** The hosts whose findings name it. */
  hosts: string[];
  /** The hosts that only have it: as an autorun, a program's hash or the origin of a logon. */
  also_on: string[];
}

/** With fewer hosts than this to compare, nothing is rare. */
export const MIN_COMPARED = 3;
const RARE_SHARE = 0.05;
const MAX_ROWS = 5000;

export function summarise(rows: HostRow[], censusOf: (name: string) => Census): Summary {
  const hosts = ranked(rows);
  const rarity = rarityCounter();
  const sharing = sharingCounter();
  const examined = hosts.filter(({ status }) => status !== "unexamined");
  const visited = examined.map((row): Visited => {
    const census = censusOf(row.name);
    rarity.count(census);
    sharing.count(census);
    return { row, names: census.names, arrivals: census.arrivals };
  });
  for (const { name } of examined) {
    const census = censusOf(name);
    rarity.pick(name, census);
    sharing.pick(name, census);
  }
  return {
    format: FLEET_FORMATS.summary,
    complete: hosts.every(({ status }) => status === "complete"),
    hosts,
    rare: rarity.result(),
    shared: sharing.result(),
    logons: traceLogons(visited),
  };
}

interface Counter<T> {
  count(census: Census): void;
  pick(host: string, census: Census): void;
  result(): T;
}

function rarityCounter(): Counter<Rarities[]> {
  const holders = new Tally();
  const types = new Map<Item["type"], { compared: number; picked: Picked<Rare> }>();
  return {
    count({ items }): void {
      for (const { type, value } of items) holders.add(`${type} ${value}`);
      for (const type of new Set(items.map(({ type }) => type))) {
        types.getOrInsertComputed(type, () => ({ compared: 0, picked: new Picked() })).compared++;
      }
    },
    pick(host, { items }): void {
      for (const { type, value, path } of items) {
        const { compared, picked } = types.get(type)!;
        const held = holders.count(`${type} ${value}`);
        if (compared < MIN_COMPARED || held > Math.max(1, compared * RARE_SHARE)) continue;
        picked.meet(value, held, { value, path, hosts: [] })?.hosts.push(host);
      }
    },
    result: () =>
      [...types.keys()].sort().map((type) => {
        const { compared, picked } = types.get(type)!;
        return { type, compared, ...picked.capped };
      }),
  };
}

function sharingCounter(): Counter<Capped<Shared>> {
  const [namers, holders] = [new Tally(), new Tally()];
  const picked = new Picked<Shared>();
  return {
    count(census): void {
      for (const [key, { named }] of signsIn(census)) {
        holders.add(key);
        if (named) namers.add(key);
      }
    },
    pick(host, census): void {
      for (const [key, { named, type, value }] of signsIn(census)) {
        const held = namers.count(key) > 0 ? holders.count(key) : 0;
        if (held < 2) continue;
        const row = picked.meet(key, held, { type, value, hosts: [], also_on: [] });
        row?.[named ? "hosts" : "also_on"].push(host);
      }
    },
    result: () => picked.capped,
  };
}

type Sign = Pick<Shared, "type" | "value"> & { named: boolean };

/** All on a host that could be an indicator, and whether one of its own findings names it. */
function signsIn({ items, arrivals, indicators }: Census): Map<string, Sign> {
  const signs = new Map<string, Sign>();
  const add = (type: string, spelt: string, named = false): void => {
    const value = type === "path" ? impersonal(comparablePath(spelt)) : spelt;
    signs.set(`${type} ${value}`, { type, value, named });
  };
  for (const { type, value, path } of items) {
    add("path", path);
    if (/^(sha|md5)/.test(type)) add(type, value);
  }
  for (const { address } of arrivals) if (address) add("address", address);
  for (const { type, value } of indicators) add(type, value, true);
  return signs;
}

/** Keeps the first rows that it meets, and counts them all. */
class Picked<T> {
  readonly #rows = new Map<string, T>();
  #total = 0;

  /** Call it for each of the `held` hosts that have the key. Gives its row, if that is kept. */
  meet(key: string, held: number, fresh: T): T | undefined {
    this.#total += 1 / held;
    return this.#rows.size < MAX_ROWS ? this.#rows.getOrInsert(key, fresh) : this.#rows.get(key);
  }

  get capped(): Capped<T> {
    return { total: Math.round(this.#total), rows: [...this.#rows.values()] };
  }
}
