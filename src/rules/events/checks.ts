// What a match is tested with. Each check is about the lead's most telling match.
import { baseName } from "../../formats/text.ts";
import { formatTime, fromUnixMilliseconds } from "../../formats/time.ts";
import { comparablePath } from "../../formats/windows_path.ts";
import { logEvent } from "../../tools/events/observed.ts";
import { listEvents } from "../../tools/events/tools.ts";
import { connection, execution, logon } from "../../tools/host_observations.ts";
import { listConnections, listExecutions, listLogons } from "../../tools/host_tools.ts";
import { type CheckSpec, holds, refuted, untestable } from "../rule.ts";
import { agentBehind, INSTALLED } from "./agents.ts";
import {
  addressIn,
  areNear,
  commandOf,
  isAct,
  type Match,
  type MatchLead,
  programIn,
  secondsOf,
} from "./leads.ts";

export type MatchCheck = CheckSpec<MatchLead>;

/** Prefetch is stamped up to ten seconds after a program starts. */
const SAME_START = 15;
const DAY = 86_400;
const SHELLS = /\\(cmd|powershell|pwsh|wscript|cscript)\.exe$/;
const SCHEDULERS = /\\windows\\system32\\(svchost|taskeng|services|msiexec|gpscript)\.exe$/;
const EXPOSED =
  /\\(winword|excel|powerpnt|outlook|onenote|acrord32|acrobat|chrome|msedge|firefox)\.exe$/;

/** The times from `before` seconds before a match to `after` seconds after it. */
function around({ time }: Match, before: number, after: number): { from: string; to: string } {
  const at = (seconds: number): string =>
    formatTime(fromUnixMilliseconds((secondsOf(time) + seconds) * 1000));
  return { from: at(-before), to: at(after) };
}

/** The leads whose times can be asked about: a clock can be zero, or thousands of years out. */
function dated(leads: Pick<MatchLead, "first">[]): Match[] {
  return leads.map(({ first }) => first).filter(({ time }) => /^(19|2\d)\d\d-/.test(time ?? ""));
}

export const recordsTheAct: MatchCheck = {
  id: "records-the-act",
  role: "establish",
  question: "Is the event the act itself, and not only something that goes with it?",
  settle: ({ first }) =>
    isAct(first)
      ? holds(`${first.class} records it: ${first.title}.`, first)
      : untestable("Ordinary administration leaves the same event.", first),
};

/** `routine` names the agents whose everyday work includes even the act itself. */
export function startedByAgent(routine?: "backup"): MatchCheck {
  return {
    id: "agent",
    role: "explain",
    question: "Did a management or backup agent start it in the course of its work?",
    settle({ first }) {
      const { ParentImage: shown, User: user } = first.fields;
      if (!shown) return untestable("The event does not say what started it.", first);
      const agent = agentBehind(first);
      if (agent && (!isAct(first) || agent === routine)) {
        return holds(`The ${agent} agent ${shown} started it.`, first);
      }
      const parent = comparablePath(shown);
      const isUnattended = !user || /\\system$|\$$/i.test(user);
      const mayBeAgent = (INSTALLED.test(parent) && !EXPOSED.test(parent)) ||
        SCHEDULERS.test(parent) || (SHELLS.test(parent) && isUnattended) ||
        parent.lastIndexOf("\\") <= 0;
      return mayBeAgent
        ? untestable(`${shown} started it, and may have been acting for an administrator.`, first)
        : refuted(`${shown} started it, which is no agent and no scheduler.`, first);
    },
  };
}

export const typedByHand: MatchCheck = {
  id: "freeing-space",
  role: "explain",
  question: "Did an administrator type it, to free disk space?",
  settle({ first, matches }) {
    const other = matches.find((match) =>
      match.path && programIn(match) !== programIn(first) && areNear(match, first, 60)
    );
    if (other) return refuted(`${other.path} also took away a means of recovery.`, first, other);
    const parent = comparablePath(first.fields.ParentImage ?? "");
    return parent && !SHELLS.test(parent) && !parent.endsWith("\\explorer.exe")
      ? refuted(`It came from ${first.fields.ParentImage}, not from a prompt.`, first)
      : untestable("Nothing tells it from a command typed at a prompt.", first);
  },
};

export const imagePrepared: MatchCheck = {
  id: "image-prepared",
  role: "explain",
  question: "Were the logs cleared while an image of the machine was being prepared?",
  // Windows logs 4608 and 6009 as it starts.
  ask: (leads, { host }) =>
    dated(leads).map(({ time }) => listEvents.call({ host, event_ids: [4608, 6009], from: time! })),
  settle({ first }, facts) {
    if (dated([{ first }]).length === 0) return untestable("The event has no usable time.", first);
    const name = (computer: string | null): string | undefined =>
      computer?.split(".")[0].toLowerCase();
    const starts = facts.of(logEvent)
      .filter((start) => start.class === first.class && start.time! > first.time!)
      .sort((a, b) => secondsOf(a.time) - secondsOf(b.time));
    // Setup gives the new name at the first start or the second. A forwarded log mixes machines.
    const early = [...new Map(starts.map((start) => [start.record, start])).values()].slice(0, 2);
    const renamed = early.find((start) => name(start.computer) !== name(first.computer));
    const isGone = renamed &&
      !starts.some((start) =>
        start.time! > renamed.time! && name(start.computer) === name(first.computer)
      );
    if (isGone && first.citations[0].source === renamed.citations[0].source) {
      return holds(
        `${first.computer} next started as ${renamed.computer}, as an image does.`,
        renamed,
      );
    }
    return refuted(`${first.computer} did not take a new name afterwards.`, ...early.slice(0, 1));
  },
};

export const sharedAddress: MatchCheck = {
  id: "shared-address",
  role: "explain",
  question: "Is the address a gateway, through which many people log on and some mistype?",
  applies: ({ first }) => isAct(first),
  ask: (leads, { host }) =>
    dated(leads).map((match) =>
      listEvents.call({
        host,
        event_ids: [4624],
        where: { IpAddress: [addressIn(match)!, `::ffff:${addressIn(match)}`] },
        ...around(match, DAY, 0),
      })
    ),
  settle({ first }, facts) {
    const failed = new Set(first.values);
    const earlier = facts.of(logEvent).filter(({ time, fields }) =>
      time! < first.time! && fields.IpAddress?.replace(/^::ffff:/i, "") === addressIn(first)
    );
    const known = new Map(
      earlier.map((event) => [event.fields.TargetUserName?.toLowerCase(), event]),
    );
    const regulars = [...known].filter(([user]) => failed.has(user)).map(([, event]) => event);
    const counts =
      `${regulars.length} of the ${failed.size} accounts had logged on from it the day before.`;
    if (regulars.length * 2 > failed.size) return holds(counts, ...regulars.slice(0, 5));
    return known.size > 2 ? untestable(counts, earlier[0]) : refuted(counts);
  },
};

export const cameFromOutside: MatchCheck = {
  id: "remote-logon",
  role: "premise",
  question: "Had someone just logged on from another machine?",
  applies: ({ first }) => isAct(first),
  ask: (leads, { host }) =>
    dated(leads).map((match) => listLogons.call({ host, ...around(match, 120, 2) })),
  settle({ first }, facts) {
    const arrival = facts.of(logon).findLast((one) =>
      one.success && one.logon_type === 3 && one.computer === first.computer &&
      areNear(one, first, 120) && !/\$$|^anonymous/i.test(one.user) &&
      !/^(127\.|::1$)/.test(one.from_address ?? "::1")
    );
    return arrival
      ? holds(`${arrival.user} logged on from ${arrival.from_address} at ${arrival.time}.`, arrival)
      : untestable("No network logon is recorded in the two minutes before.");
  },
};

export const administratorsTool: MatchCheck = {
  id: "administration",
  role: "explain",
  question: "Is it an administrator's remote tool, in its ordinary use?",
  applies: ({ first }) => isAct(first),
  settle: ({ first }) =>
    /__\d{6}|__output|\\\\\.\\pipe\\/.test(commandOf(first) ?? "")
      ? refuted("It passes its output through a scratch file or pipe, as attack kits do.", first)
      : untestable("Administrators use such tools too, and the event is the same.", first),
};

export const addressConnected: MatchCheck = {
  id: "connected",
  role: "corroborate",
  question: "Did another source see the address connect at that time?",
  applies: ({ first }) => isAct(first),
  ask: (leads, { host }) =>
    dated(leads).map((match) =>
      listConnections.call({ host, contains: addressIn(match), ...around(match, 60, 60) })
    ),
  settle({ first }, facts) {
    const seen = facts.of(connection).find((one) =>
      one.class !== first.class && one.source_address === addressIn(first) &&
      areNear(one, first, 60)
    );
    return seen
      ? holds(`${seen.artifact} has it connecting to port ${seen.destination_port}.`, seen)
      : untestable("No other source records its connections.");
  },
};

export const secondLog: MatchCheck = {
  id: "second-log",
  role: "corroborate",
  question: "Does another log record the same act?",
  settle({ first, matches }) {
    const twin = matches.find((match) =>
      match.class !== first.class && areNear(match, first, SAME_START) && isSameAct(first, match)
    );
    return twin
      ? holds(`${twin.class} records it too, in event ${twin.event_id}.`, twin)
      : untestable("No other log in the evidence records it.");
  },
};

/** One command in two logs, or a command in one and its effect in the other. */
function isSameAct(a: Match, b: Match): boolean {
  const [first, second] = [a, b].map((match) => match.decoded ?? commandOf(match));
  if (first && second) return first.includes(second) || second.includes(first);
  const [command, effect] = first ? [first, b] : [second, a];
  const object = effect.fields.SourceImage ?? effect.fields.RelativeTargetName ??
    effect.fields.Channel ?? effect.channel;
  return !!command?.toLowerCase().includes(baseName(object).toLowerCase().replace(/\.exe$/, ""));
}

/** `usual` is the program behind an act whose event names none. */
export function programRan(usual?: string): MatchCheck {
  const programOf = (match: Match): string | undefined => programIn(match) ?? usual;
  return {
    id: "program-ran",
    role: "corroborate",
    question: "Does another artifact have the program starting at that time?",
    ask: (leads, { host }) =>
      dated(leads).filter(programOf).map((match) =>
        listExecutions.call({
          host,
          names: [baseName(programOf(match)!)],
          ...around(match, SAME_START, SAME_START),
        })
      ),
    after: [secondLog.id],
    settle({ first }, facts, settled) {
      const heard = [first, ...settled.get(secondLog.id)?.observations ?? []].map((one) =>
        one.class
      );
      const program = programOf(first);
      const pid = first.path ? Number(first.fields.NewProcessId ?? first.fields.ProcessId) : NaN;
      const run = program &&
        facts.of(execution).find((one) =>
          !heard.includes(one.class) && areNear(one, first, SAME_START) &&
          isSameProgram(comparablePath(one.path), program) &&
          (one.pid === undefined || Number.isNaN(pid) || one.pid === pid)
        );
      return run
        ? holds(`${run.artifact} has ${run.path} starting at ${run.time}.`, run)
        : untestable("No other artifact records that start.");
    },
  };
}

/** Some artifacts keep only a program's name. */
function isSameProgram(a: string, b: string): boolean {
  const isBare = (path: string): boolean => path.lastIndexOf("\\") <= 0;
  return a === b || ((isBare(a) || isBare(b)) && baseName(a) === baseName(b));
}
