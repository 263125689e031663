import { reachOf } from "../../formats/indicators/addresses.ts";
import { areWithin } from "../../formats/time.ts";
import { comparablePath } from "../../formats/windows_path.ts";
import { isDropped, isUnpacked, SYSTEM_NAMES } from "../../tools/host/places.ts";
import { connection, SAME_SOCKET_SECONDS } from "../../tools/host_observations.ts";
import { listConnections } from "../../tools/host_tools.ts";
import { process } from "../../tools/memory/observations.ts";
import { memoryProcesses } from "../../tools/memory/tools.ts";
import type { Observed } from "../../tools/observation.ts";
import { defineRule, holds, type Rule, untestable } from "../rule.ts";
import {
  byPid,
  isNamed,
  nameOf,
  newerFile,
  otherKinds,
  type ProcessLead,
  spoken,
  subjectOf,
} from "./ties.ts";

type Socket = Observed<typeof connection> & { pid: number; path: string };

interface Holder extends ProcessLead {
  sockets: Socket[];
  why: string;
}

const MAX_CITED = 10;
const OFFLINE = "cmd sh bash dash zsh calc wordpad conhost".split(" ");
/** Windows 11 has these as apps from its Store, which do call Microsoft. */
const ONCE_OFFLINE = ["notepad", "mspaint"];
const SCRIPT_HOSTS = "powershell pwsh wscript cscript mshta rundll32 regsvr32 installutil".split(
  " ",
);
const INTERPRETER = /^(python[\d.]*|perl|ruby|php|nc|ncat|netcat|socat)(\.exe)?$/;
/** Above the well-known ports: those of databases, queues, proxies and remote management. */
const SERVICE_PORTS = new Set([
  ...[1433, 1521, 1883, 2049, 2379, 3128, 3268, 3306, 4505, 4506, 5432, 5671, 5672, 5985, 5986],
  ...[6379, 6443, 7680, 8000, 8080, 8443, 8883, 9092, 9200, 9389, 11211, 27017],
]);

function isListening({ state = "" }: Socket): boolean {
  return state.startsWith("LISTEN");
}

function isOffline(socket: Socket): boolean {
  const isOld = comparablePath(socket.path).startsWith("\\windows\\");
  return isNamed(socket, OFFLINE) ||
    (isNamed(socket, ONCE_OFFLINE) && (isOld || socket.destination_port !== 443));
}

/** What is odd in this program holding this socket: the end of a sentence. */
function oddityOf(socket: Socket, served: Set<number | null>): string | undefined {
  const address = isListening(socket) ? socket.source_address : socket.destination_address;
  const reach = reachOf(address ?? "");
  const isOpenToAll = isListening(socket) && ["0.0.0.0", "::"].includes(address ?? "");
  if (socket.protocol !== "tcp" || (reach === "special" && !isOpenToAll)) return undefined;
  if (isOffline(socket)) return "has no use for the network";
  if (isNamed(socket, ONCE_OFFLINE) && !socket.path.includes("\\")) {
    return "seldom uses the network";
  }
  const path = comparablePath(socket.path);
  if (isDropped(path) && !isUnpacked(path)) return "lies where no software is installed";
  if (isListening(socket) || served.has(socket.source_port)) return undefined;
  if (isNamed(socket, SCRIPT_HOSTS) && reach === "public") return "runs whatever code it is handed";
  const port = socket.destination_port ?? 0;
  // Windows' remote procedure calls go to ports from 49152 up.
  const isOddPort = port >= 1024 && port < 49152 && !SERVICE_PORTS.has(port);
  if (isOddPort && reach === "public" && isNamed(socket, SYSTEM_NAMES)) {
    return "is part of Windows, and called a port of no common service";
  }
  return isOddPort && (INTERPRETER.test(nameOf(socket)) || isNamed(socket, SCRIPT_HOSTS))
    ? "runs scripts, and called a port of no common service"
    : undefined;
}

function endpointOf(socket: Socket): string {
  return isListening(socket)
    ? `that listens on port ${socket.source_port}`
    : `to ${socket.destination_address} port ${socket.destination_port}`;
}

const portsOf = (row: Observed<typeof connection>): string =>
  `${row.source_port} ${row.destination_port}`;

/** A process holds a socket that a program of its kind, or in its place, does not. */
export const oddSocket: Rule = defineRule<Holder>({
  id: "memory.odd-socket",
  kind: "odd-socket",
  techniques: ["T1071", "T1571"],
  analyst: "memory",
  scope: "host",
  survey: (scope) =>
    !scope.has("memory") ? [] : [
      listConnections.call({ host: scope.host, kinds: ["memory"] }),
      memoryProcesses.call({ host: scope.host }),
    ],
  raise(facts) {
    const owned = facts.of(connection).filter((row): row is Socket => !!row.pid && !!row.path);
    const served = new Set(owned.filter(isListening).map(({ source_port }) => source_port));
    // A shell that a server starts inherits the server's listening socket, and does not use it.
    const servers = new Set(
      owned.filter((one) => isListening(one) && !isOffline(one)).map(portsOf),
    );
    const odd = owned.filter((socket) =>
      oddityOf(socket, served) && !(isOffline(socket) && servers.has(portsOf(socket)))
    );
    return [...Map.groupBy(odd, ({ pid, path }) => `${pid}:${path}`)].map(([key, sockets]) => {
      const [{ pid, path }] = sockets;
      const known = facts.where(process, byPid, pid).find((other) => other.path === path);
      return {
        key,
        observations: sockets.slice(0, MAX_CITED),
        process: known ?? { pid, path, name: path, time: null },
        sockets,
        why: oddityOf(sockets[0], served)!,
      };
    });
  },
  checks: [
    {
      id: "needs-no-network",
      role: "establish",
      question: "Is the socket open, in a program that never opens one of its own?",
      settle({ sockets }) {
        const open = sockets.find((socket) =>
          isOffline(socket) && (isListening(socket) || socket.state === "ESTABLISHED")
        );
        return open
          ? holds(`It holds an open socket ${endpointOf(open)}.`, open)
          : untestable("The socket is closed, or such a program can have work that needs it.");
      },
    },
    {
      id: "approved-use",
      role: "explain",
      question: "Is it an administrator's script, or a service that hands its socket to a program?",
      settle: () => untestable("Memory does not show what was approved. Ask the machine's owner."),
    },
    {
      id: "seen-elsewhere",
      role: "corroborate",
      question: "Does a capture or an event log have the same connection?",
      ask(_leads, scope) {
        const kinds = otherKinds(scope, connection);
        return kinds.length > 0 ? [listConnections.call({ host: scope.host, kinds })] : [];
      },
      settle({ sockets }, facts) {
        const [same] = sockets.flatMap((socket) =>
          facts.where(connection, portsOf, portsOf(socket)).filter((other) =>
            other.destination_address === socket.destination_address &&
            (!socket.time || areWithin(SAME_SOCKET_SECONDS, socket.time, other.time))
          )
        );
        return same
          ? holds(`${same.artifact} has it at ${same.time}.`, same)
          : untestable("No other source in the evidence has it.");
      },
    },
    newerFile,
  ],
  describe(lead, settled) {
    const [first] = lead.sockets;
    return {
      title: `${spoken(lead.process)} holds a socket ${endpointOf(first)}: it ${lead.why}`,
      severity: isOffline(first) ? "high" : "medium",
      subject: { ...subjectOf(lead, settled), address: first.destination_address },
      time: first.time,
      members: lead.sockets.map((socket) => ({
        endpoint: endpointOf(socket),
        source_port: socket.source_port,
        state: socket.state ?? null,
        time: socket.time,
      })),
    };
  },
});
