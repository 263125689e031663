// What one host has, in a form that can be compared with the others. The agent's tools list it, so
// each call and its result are in the run's audit log.
import { z } from "zod";
import type { AgentLink } from "../clerk/agent_link.ts";
import { causeOf } from "../custody/files.ts";
import { FLEET_FORMATS } from "../custody/fleet_layout.ts";
import { canonicalAddress, reachOf } from "../formats/indicators/addresses.ts";
import { comparablePath } from "../formats/windows_path.ts";
import { autorun, execution, presence } from "../tools/host_observations.ts";
import { logonCount } from "../tools/network/logons.ts";
import type { Observation } from "../tools/observation.ts";
import { hostFact } from "../tools/windows/observations.ts";

const ALGORITHMS = ["sha1", "sha256", "md5"] as const;

/** An autorun, a service, a task or a program's hash. */
export const Item = z.strictObject({
  type: z.enum(["run-key", "service", "task", ...ALGORITHMS]),
  /** Equal on two hosts that have the same thing. */
  value: z.string(),
  /** Its program. */
  path: z.string(),
  /** The audit entry that listed it. */
  seq: z.number(),
});
export type Item = z.infer<typeof Item>;

/** The logons to this host that succeeded, of one account from one place. */
export const Arrival = z.strictObject({
  computer: z.string().nullable(),
  address: z.string().nullable(),
  user: z.string(),
  logon_type: z.number(),
  count: z.number(),
  first: z.string(),
  last: z.string(),
  seq: z.number(),
});
export type Arrival = z.infer<typeof Arrival>;

export const Census = z.strictObject({
  format: z.literal(FLEET_FORMATS.census),
  /** Ties the run to its host's name and evidence, and to the fleet's terms. */
  ticket: z.string(),
  /** What the machine calls itself. */
  names: z.array(z.string()),
  items: z.array(Item),
  arrivals: z.array(Arrival),
  indicators: z.array(z.strictObject({ type: z.string(), value: z.string() })),
});
export type Census = z.infer<typeof Census>;

/** `unfinished` says what could not be listed. */
export type Listing = Pick<Census, "names" | "items" | "arrivals"> & { unfinished: string[] };

const CALLS: [tool: string, args?: object][] = [
  ["list_host_facts"],
  ["list_autoruns"],
  ["count_logons"],
  ["list_amcache"],
  // Of the other artifacts that show a program running, none has its hash.
  ["list_executions", { contains: "sysmon" }],
];
/** Network, network in clear text, and remote desktop. */
const REMOTE = [3, 8, 10];

export async function takeCensus(agent: AgentLink): Promise<Listing> {
  const names = new Set<string>();
  const items = new Map<string, Item>();
  const arrivals = new Map<string, Arrival>();
  const unfinished: string[] = [];

  function note(row: Observation, seq: number): void {
    if (hostFact.is(row) && row.name === "computer_name") names.add(shortName(row.value));
    if (logonCount.is(row) && row.computer) names.add(shortName(row.computer));
    const item = itemOf(row);
    if (item) items.getOrInsert(`${item.type} ${item.value}`, { ...item, seq });
    const arrival = arrivalOf(row);
    if (!arrival) return;
    const { count, first, last, ...who } = arrival;
    const known = arrivals.getOrInsert(JSON.stringify(who), { ...arrival, count: 0, seq });
    known.count += count;
    if (first < known.first) known.first = first;
    if (last > known.last) known.last = last;
  }

  try {
    const { result: { summary } } = await agent.call("discover_evidence", { limit: 1 });
    for (const host of z.array(z.string()).parse(summary?.hosts ?? [])) {
      for (const [tool, args] of CALLS) {
        for (let offset: number | null = 0; offset !== null;) {
          const { seq, result } = await agent.call(tool, { host, ...args, offset });
          if (result.error) unfinished.push(`${tool} failed in ${host}: ${result.error}`);
          for (const row of result.observations) note(row, seq);
          offset = result.next;
        }
      }
    }
  } catch (error) {
    unfinished.push(`The listing for the fleet broke off: ${causeOf(error)}.`);
  }
  return {
    names: [...names],
    items: [...items.values()],
    arrivals: [...arrivals.values()],
    unfinished,
  };
}

/** `WS01`, for `ws01.corp.example` too. */
export function shortName(computer: string): string {
  return computer.replace(/^\\+|\..*/g, "").toUpperCase();
}

/** A path or a command without what differs from one machine, user or logon to the next. */
export function impersonal(text: string): string {
  return text.toLowerCase()
    .replace(/\\users\\(?!public\\)[^\\]+\\/g, "\\users\\*\\")
    .replace(/s-1-(5-21|12-1)(-\d+)+/g, "{sid}")
    .replace(/\{[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\}/g, "{guid}");
}

function itemOf(row: Observation): Omit<Item, "seq"> | undefined {
  if (autorun.is(row)) {
    // Windows names each logon's copy of a per-user service with a random suffix.
    const name = row.mechanism === "service" ? row.name.replace(/_[0-9a-f]{4,8}$/, "") : row.name;
    const value = impersonal(`${name}: ${row.command}`);
    return { type: row.mechanism, value, path: comparablePath(row.path) };
  }
  if (!execution.is(row) && !presence.is(row)) return undefined;
  const type = ALGORITHMS.find((algorithm) => row.hashes?.[algorithm]);
  return type && { type, value: row.hashes![type], path: comparablePath(row.path) };
}

function arrivalOf(row: Observation): Omit<Arrival, "seq"> | undefined {
  if (!logonCount.is(row) || !row.success || !REMOTE.includes(row.logon_type ?? 0)) {
    return undefined;
  }
  const given = canonicalAddress(row.from_address ?? "");
  const address = given && reachOf(given) !== "special" ? given : null;
  const named = shortName(row.from_computer ?? "").replace(/^-$/, "");
  // For remote desktop, Windows writes the name of the machine that was reached.
  const isOwn = row.logon_type === 10 || named === shortName(row.computer ?? "");
  const computer = named && !isOwn ? named : null;
  if (!computer && !address) return undefined;
  const user = row.domain ? `${row.domain}\\${row.user}` : row.user;
  const { count, time: first, last } = row;
  return { computer, address, user, logon_type: row.logon_type!, count, first, last };
}
