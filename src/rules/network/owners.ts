// Ties traffic in a capture to the process that memory or an event log says was behind it.
import { canonicalAddress } from "../../formats/indicators/addresses.ts";
import { baseName } from "../../formats/text.ts";
import { secondsBetween } from "../../formats/time.ts";
import { comparablePath } from "../../formats/windows_path.ts";
import {
  isCodeHost,
  isDropped,
  isInstaller,
  isInTemp,
  isUnpacked,
} from "../../tools/host/places.ts";
import { connection, SAME_SOCKET_SECONDS } from "../../tools/host_observations.ts";
import { listConnections } from "../../tools/host_tools.ts";
import { flow } from "../../tools/network/observations.ts";
import { pcapConnections } from "../../tools/network/tools.ts";
import type { Observed } from "../../tools/observation.ts";
import type { Scope } from "../../tools/scope.ts";
import type { Call } from "../../tools/tool.ts";
import type { Facts } from "../facts.ts";
import { type CheckSpec, holds, type Lead, refuted, type Settled, untestable } from "../rule.ts";

type Connection = Observed<typeof connection>;

export interface TrafficLead extends Lead {
  /** The addresses that its connections went to. */
  servers: string[];
  /** Whether a connection in a capture is one of its own. */
  covers(captured: Observed<typeof flow>): boolean;
}

const MAX_CITED = 5;
/** Monitors, backups and builds poll and upload through these all day. */
const EVERYDAY_HOST = /^(powershell|pwsh|[wc]script|msbuild)(\.exe)?$/;

export const owningProcess: CheckSpec<TrafficLead> = {
  id: "process",
  role: "corroborate",
  question: "Does memory or an event log show the process behind these connections?",
  ask: askOwners,
  settle(lead, facts) {
    const { owners, exact } = ownersOf(lead, facts);
    if (owners.length === 0) {
      return untestable("No memory image or event log names a process for these connections.");
    }
    const what = exact ? "these very sockets" : "other connections to the same address and port";
    return holds(`The host recorded ${what}, held by ${named(owners)}.`, ...onePerProcess(owners));
  },
};

/** Rhythm and volume are signs. What makes them an event is the kind of program behind them. */
export const unlikelyProgram: CheckSpec<TrafficLead> = heldBy(
  (path) => isStray(path) || (isCodeHost(path) && !EVERYDAY_HOST.test(baseName(path))),
);

/** For traffic that no administrator's script makes either. */
export const unlikelyProgramOrScript: CheckSpec<TrafficLead> = heldBy(
  (path) => isStray(path) || isCodeHost(path),
);

function heldBy(isUnlikely: (path: string) => boolean): CheckSpec<TrafficLead> {
  return {
    id: "unlikely-program",
    role: "establish",
    question:
      "Were these very sockets held by a program whose kind or folder is odd for such traffic?",
    ask: askOwners,
    settle(lead, facts) {
      const { owners, exact } = ownersOf(lead, facts);
      const known = exact ? owners.filter(({ path }) => path) : [];
      if (known.length === 0) return untestable("No source names the program that held them.");
      const unlikely = known.filter(({ path }) => isUnlikely(comparablePath(path!)));
      if (unlikely.length === 0) {
        return refuted(
          `Honest software of the kind and in the place of ${named(known)} does the same.`,
          ...onePerProcess(known),
        );
      }
      return holds(
        `${named(unlikely)} held the sockets, and runs others' code or lies in a scratch folder.`,
        lead.observations[0],
        ...onePerProcess(unlikely),
      );
    },
  };
}

/** Nothing in evidence rules this out, so it keeps every finding of these rules from `confirmed`. */
export const approvedSoftware: CheckSpec<TrafficLead> = {
  id: "approved-software",
  role: "explain",
  question: "Is this the work of a backup, a monitor or another program that the owner approved?",
  settle: () => untestable("Packets do not show what was approved. Ask the network's owner."),
};

/** For a finding's subject: the processes that its traffic was tied to. */
export function processesOf(settled: Settled): { pid: number | null; path: string | null }[] {
  return (settled.get(owningProcess.id)?.observations ?? []).filter(connection.is)
    .map(({ pid, path }) => ({ pid: pid ?? null, path: path ?? null }));
}

export function isEstablished(settled: Settled): boolean {
  return settled.get(unlikelyProgram.id)?.result === "holds";
}

function askOwners(leads: TrafficLead[], scope: Scope): Call[] {
  const kinds = new Set(scope.providing(connection).map(({ kind }) => kind.kind));
  kinds.delete("pcap");
  if (kinds.size === 0) return [];
  const addresses = [...new Set(leads.flatMap(({ servers }) => servers))].sort();
  return [
    pcapConnections.call({ host: scope.host, addresses }),
    listConnections.call({ host: scope.host, kinds: [...kinds].sort() }),
  ];
}

/** Memory is often taken after the capture ends, and then holds later sockets to the same place. */
function ownersOf(lead: TrafficLead, facts: Facts): { owners: Connection[]; exact: boolean } {
  const exact = new Set<Connection>();
  const near = new Set<Connection>();
  for (const server of lead.servers) {
    const rows = facts.where(connection, serverOf, server);
    const captured = rows.filter((row) => row.class === "pcap").filter(flow.is).filter(lead.covers);
    const byPort = Map.groupBy(captured, (row) => row.source_port);
    // Every program's questions go to the same resolver, so there the address tells nothing.
    const routes = new Set(captured.filter(({ query }) => !query).map(routeOf));
    for (const row of rows.filter(({ pid, path }) => pid !== undefined || path)) {
      if (byPort.get(row.source_port)?.some((one) => isSameSocket(one, row))) exact.add(row);
      else if (routes.has(routeOf(row))) near.add(row);
    }
  }
  return { owners: [...exact.size > 0 ? exact : near], exact: exact.size > 0 };
}

function serverOf(row: Connection): string | null {
  return canonicalAddress(row.destination_address ?? "") ?? null;
}

function routeOf(row: Connection): string {
  const transport = row.protocol.slice(0, 3).toLowerCase();
  return `${transport} ${canonicalAddress(row.source_address ?? "")} ${row.destination_port}`;
}

function isSameSocket(captured: Connection, recorded: Connection): boolean {
  const apart = captured.time && recorded.time ? secondsBetween(captured.time, recorded.time) : 0;
  return routeOf(captured) === routeOf(recorded) && Math.abs(apart) <= SAME_SOCKET_SECONDS;
}

/** Installers and portable tools unpack themselves into Temp, and report and upload from there. */
function isStray(path: string): boolean {
  return isDropped(path) && !isUnpacked(path) && !(isInTemp(path) && isInstaller(path));
}

function onePerProcess(owners: Connection[]): Connection[] {
  return [...Map.groupBy(owners, ({ pid, path }) => `${pid} ${path}`).values()]
    .slice(0, MAX_CITED).map(([first]) => first);
}

function named(owners: Connection[]): string {
  return onePerProcess(owners)
    .map(({ pid, path }) => `${path ?? "a process"}${pid === undefined ? "" : ` (pid ${pid})`}`)
    .join(", ");
}
