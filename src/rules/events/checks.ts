// What a match is tested with. Each check is about the lead's most telling match.
import { baseName } from "../../formats/text.ts";
import { formatTime, fromUnixMilliseconds } from "../../formats/time.ts";
import { comparablePath } from "../../formats/windows_path.ts";
import { logEvent } from "../../tools/events/observed.ts";
import { listEvents } from "../../tools/events/tools.ts";
import { execution, SAME_START } from "../../tools/host_observations.ts";
import { listExecutions } from "../../tools/host_tools.ts";
import type { Observed } from "../../tools/observation.ts";
import type { Facts } from "../facts.ts";
import { type CheckSpec, holds, refuted, untestable } from "../rule.ts";
import { agentBehind, isPrompt, isShell, mayAdminister, SHELL_NAMES } from "./agents.ts";
import {
  areNear,
  commandOf,
  isAct,
  type Match,
  type MatchLead,
  programIn,
  secondsOf,
} from "./leads.ts";

export type MatchCheck = CheckSpec<MatchLead>;
type Run = Observed<typeof execution>;

export const HOUR = 3600;
const SAVES_SOFTWARE = /\s(save|export)\s+"?(hklm|hkey_local_machine)\\software\\?"?\s/i;

/** The times from `before` seconds before a match to `after` seconds after it. */
export function around(
  { time }: Match,
  before: number,
  after: number,
): { from: string; to: string } {
  const at = (seconds: number): string =>
    formatTime(fromUnixMilliseconds((secondsOf(time) + seconds) * 1000));
  return { from: at(-before), to: at(after) };
}

/** The leads whose times can be asked about: a clock can be zero, or thousands of years out. */
export function dated(leads: Pick<MatchLead, "first">[]): Match[] {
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
    ask: (leads, { host }) =>
      dated(leads).filter((match) => isAct(match) && isShell(match.fields.ParentImage))
        .map((match) =>
          listExecutions.call({ host, names: SHELL_NAMES, ...around(match, HOUR, 0) })
        ),
    settle({ first }, facts) {
      const { ParentImage: parent, User: user } = first.fields;
      if (!parent) return untestable("The event does not say what started it.", first);
      const agent = agentBehind(first);
      if (agent && (!isAct(first) || agent === routine)) {
        return holds(`The ${agent} agent ${parent} started it.`, first);
      }
      if (mayAdminister(parent, user)) {
        return untestable(
          `${parent} started it, and may have been acting for an administrator.`,
          first,
        );
      }
      const shell = outermostShell(first, facts);
      return shell?.parent && mayAdminister(shell.parent, user)
        ? untestable(
          `${shell.parent} started its shell, and may have been acting for an administrator.`,
          first,
          shell,
        )
        : refuted(`${parent} started it, which is no agent and no scheduler.`, first);
    },
  };
}

/** Agents and schedulers give their commands through a shell, or through several. */
function outermostShell(match: Match, facts: Facts): Run | undefined {
  const { ParentImage, ParentProcessId, ProcessId } = match.fields;
  let child: Pick<Run, "time" | "parent" | "parent_pid"> = {
    time: match.time,
    parent: ParentImage,
    parent_pid: Number(ParentProcessId ?? ProcessId),
  };
  const chain: Run[] = [];
  while (isShell(child.parent)) {
    const { time, parent, parent_pid } = child;
    const shell = facts.where(execution, byPid, String(parent_pid)).findLast((run) =>
      run.time! <= time! && areNear(run, match, HOUR) && !chain.includes(run) &&
      isSameProgram(comparablePath(run.path), comparablePath(parent!))
    );
    if (!shell) break;
    chain.push(child = shell);
  }
  return chain.at(-1);
}

const byPid = ({ pid }: Run): string => String(pid);

export const notABackup: MatchCheck = {
  id: "not-a-backup",
  role: "premise",
  question: "Was the hive copied other than in a backup of the whole registry?",
  applies: ({ first }) => first.rule === "hive-save",
  ask: (leads, { host }) =>
    dated(leads).map((match) =>
      listExecutions.call({ host, names: ["reg.exe"], ...around(match, 120, 120) })
    ),
  settle({ first }, facts) {
    const rest = facts.of(execution).find((run) =>
      areNear(run, first, 120) && SAVES_SOFTWARE.test(run.command_line ?? "")
    );
    return rest
      ? untestable("The SOFTWARE hive, which holds no password hashes, was copied with it.", rest)
      : holds("No copy of the SOFTWARE hive is recorded with it.", first);
  },
};

export const anotherProcess: MatchCheck = {
  id: "another-process",
  role: "explain",
  question: "Was the process that it gives by number some other than LSASS?",
  applies: ({ first }) => first.rule === "comsvcs-dump",
  settle({ first, matches }) {
    const opened = matches.find((match) =>
      match.fields.TargetImage && areNear(match, first, SAME_START)
    );
    return opened
      ? refuted(`${opened.fields.SourceImage} opened ${opened.fields.TargetImage} then.`, opened)
      : untestable("No event says which process had that number.", first);
  },
};

export const typedByHand: MatchCheck = {
  id: "freeing-space",
  role: "explain",
  question: "Did an administrator type it, to free disk space?",
  settle({ first, matches }) {
    const other = matches.find((match) =>
      match.path && programIn(match) !== programIn(first) && areNear(match, first, 60)
    );
    if (other) return refuted(`${other.path} also took away a means of recovery.`, first, other);
    const parent = first.fields.ParentImage;
    return parent && !isPrompt(parent)
      ? refuted(`It came from ${parent}, not from a prompt.`, first)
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
