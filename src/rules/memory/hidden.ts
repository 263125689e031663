import { precedes } from "../../formats/time.ts";
import { logEvent } from "../../tools/events/observed.ts";
import { listEvents } from "../../tools/events/tools.ts";
import { connection } from "../../tools/host_observations.ts";
import { listConnections } from "../../tools/host_tools.ts";
import { process } from "../../tools/memory/observations.ts";
import type { Process } from "../../tools/memory/processes.ts";
import { memoryProcesses } from "../../tools/memory/tools.ts";
import { type CheckSpec, defineRule, holds, refuted, type Rule, untestable } from "../rule.ts";
import {
  byPid,
  keyOf,
  newerFile,
  type ProcessLead,
  spoken,
  startRecorded,
  subjectOf,
} from "./ties.ts";

interface Unlisted extends ProcessLead {
  process: Process;
  /** The youngest process in the list, which marks about when memory was copied. */
  newest: Process;
}

/** Memory is copied while the machine runs, so the list can be older than the rest. */
const olderThanList: CheckSpec<Unlisted> = {
  id: "older-than-list",
  role: "premise",
  question: "Had it started by the time that the list was copied?",
  settle({ process, newest }) {
    // Linux's scan gives no time, but Linux gives pids out in order.
    const isOlder = process.time ? precedes(process.time, newest.time) : process.pid < newest.pid;
    return isOlder
      ? holds(`${spoken(newest)} started later, and is listed.`, process, newest)
      : untestable("No listed process started later, so it may have begun mid-copy.", process);
  },
};

const staleCopy: CheckSpec<Unlisted> = {
  id: "stale-copy",
  role: "explain",
  question: "Is it only an old copy of the structure of a process that had exited?",
  ask: (leads, scope) => [
    memoryProcesses.call({ host: scope.host }),
    listConnections.call({ host: scope.host, kinds: ["memory"] }),
    // Sysmon 5 and Security 4689 record an exit.
    ...scope.providing(logEvent).length === 0 ? [] : [listEvents.call({
      host: scope.host,
      event_ids: [5, 4689],
      where: {
        ProcessId: leads.flatMap(({ process: { pid } }) => [`${pid}`, `0x${pid.toString(16)}`]),
      },
    })],
  ],
  settle({ process: own, newest }, facts) {
    const heir = facts.where(process, byPid, own.pid)
      .find((other) => other.snapshot === own.snapshot && other.listed);
    if (heir) return holds(`Its pid has since been given to ${heir.name}.`, heir);
    const exit = facts.of(logEvent).find(({ fields, time }) =>
      Number(fields.ProcessId) === own.pid && precedes(own.time, time) &&
      precedes(time, newest.time)
    );
    if (exit) return holds(`${exit.channel} has it exiting at ${exit.time}.`, exit);
    const socket = facts.where(connection, byPid, own.pid).find(({ path, state = "" }) =>
      path === own.path && /^(ESTABLISHED|LISTEN)/.test(state)
    );
    return socket
      ? refuted(`It holds a socket that is ${socket.state}.`, socket)
      : untestable("Nothing else in memory shows that it was still running.", own);
  },
};

/** A scan of memory finds a running process that the kernel's own list lacks. */
export const hiddenProcess: Rule = defineRule<Unlisted>({
  id: "memory.hidden-process",
  kind: "hidden-process",
  techniques: ["T1014"],
  analyst: "memory",
  scope: "host",
  survey: (scope) => scope.has("memory") ? [memoryProcesses.call({ host: scope.host })] : [],
  raise: (facts) =>
    [...Map.groupBy(facts.of(process), ({ snapshot }) => snapshot).values()].flatMap((all) => {
      const newest = all.filter(({ listed }) => listed)
        .sort((a, b) => (a.time ?? "") < (b.time ?? "") ? -1 : 1).at(-1)!;
      return all.filter(({ listed, state }) => listed === false && state === "running")
        .map((process) => ({
          key: `${keyOf(process)}:${process.time ?? process.name}`,
          observations: [process],
          process,
          newest,
        }));
    }),
  checks: [
    olderThanList,
    {
      id: "running",
      role: "establish",
      question: "Is the structure that of a process that runs?",
      settle({ process }) {
        if (process.threads) {
          return holds(`It has ${process.threads} threads, and no exit time.`, process);
        }
        return process.parent
          ? holds(`It has not exited, and its parent ${process.parent.name} runs.`, process)
          : untestable("It has no count of threads, and no parent that runs.", process);
      },
    },
    staleCopy,
    startRecorded(),
    newerFile,
  ],
  describe: (lead, settled) => ({
    title: `${spoken(lead.process)} has not exited, and is missing from the kernel's process list`,
    severity: "high",
    subject: subjectOf(lead, settled),
    time: lead.process.time,
    details: { parent: lead.process.parent?.path ?? null, command: lead.process.command_line },
  }),
});
