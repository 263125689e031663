import { shellCommand } from "../../tools/memory/observations.ts";
import { memoryShellHistory } from "../../tools/memory/tools.ts";
import type { Observed } from "../../tools/observation.ts";
import { defineRule, holds, type Lead, type Rule, untestable } from "../rule.ts";
import { keyOf, spoken } from "./ties.ts";

interface Sign {
  does: string;
  technique: string;
  pattern: RegExp;
  /** Administrators, installation guides and those who clean a machine for cloning use the same command. */
  routine?: true;
}

interface Session extends Lead {
  lines: { line: Observed<typeof shellCommand>; sign: Sign }[];
}

const MAX_CITED = 10;
/** The patterns backtrack, so they are shown only this much of a line. */
const MAX_MATCHED = 1000;

/** A comment, or a responder's search for such commands, with no other command after it. */
const MENTION = /^\s*(#|(sudo +)?([ezf]?grep|rg) ('[^']*'|"[^"$`]*"|[^'";&|$`])*$)/;

const SIGNS: Sign[] = [
  {
    does: "hands a shell to a socket",
    technique: "T1059.004",
    pattern:
      /sh -i\b.*(\/dev\/(tcp|udp)\/|\|\s*nc\b)|\b(nc|ncat|netcat)\b.* -[ec] +\S*sh\b|\bsocat\b(?=.*\b(tcp|udp|openssl)).*\bexec:\W*[\w/]*sh\b|\bsocket\b.*\b(dup2|pty\.spawn)\b/i,
  },
  {
    does: "hides the shell's history",
    technique: "T1070.003",
    pattern:
      /\bunset +HISTFILE\b|\bHISTFILE=\/dev\/null|\bHIST(FILE)?SIZE=0\b|\bset \+o history|(\b(rm|shred|ln|truncate) [^;|&]*|(?<!>)> *\S*)\.bash_history/,
    routine: true,
  },
  {
    does: "erases the records of logons",
    technique: "T1070.002",
    pattern:
      /(\b(rm|shred|truncate) [^;|&]*|(?<!>)> *)\/var\/log\/([wb]tmp|lastlog|secure|auth\.log|audit)(?![\w.-])/,
    routine: true,
  },
  {
    does: "has a library loaded into every program",
    technique: "T1574.006",
    pattern: /(>|\btee( -a)?) *\/etc\/ld\.so\.preload/,
  },
  {
    does: "loads a kernel module from a temporary folder",
    technique: "T1547.006",
    pattern: /\binsmod +\/(tmp|var\/tmp|dev\/shm)\//,
  },
  { does: "clears the history", technique: "T1070.003", pattern: /\bhistory -c/, routine: true },
  {
    does: "runs what it downloads",
    technique: "T1105",
    pattern: /\b(curl|wget)\b.*(\|\s*(sudo +)?(ba|da)?sh\b|(&&|;) *chmod +(\+x|7\d\d))/,
    routine: true,
  },
  {
    does: "runs encoded commands",
    technique: "T1027.010",
    pattern: /\bbase64 +(-d|--decode)\b.*\|\s*(ba|da)?sh\b/,
    routine: true,
  },
  {
    does: "reads the hashes of passwords",
    technique: "T1003.008",
    pattern: /\b(cat|cp|scp|tar|base64|unshadow) [^;|&]*\/etc\/shadow\b/,
    routine: true,
  },
  {
    does: "adds a key for logging on",
    technique: "T1098.004",
    pattern: />> *\S*\.ssh\/authorized_keys/,
    routine: true,
  },
];

/** A running shell's history has commands that intruders type. */
export const shellHistory: Rule = defineRule<Session>({
  id: "memory.shell-history",
  kind: "shell-history",
  techniques: ["T1059.004"],
  analyst: "memory",
  scope: "host",
  survey: (scope) => scope.has("memory") ? [memoryShellHistory.call({ host: scope.host })] : [],
  raise(facts) {
    const matched = facts.of(shellCommand).flatMap((line) => {
      const command = line.command.slice(0, MAX_MATCHED);
      const sign = SIGNS.filter(({ pattern }) => pattern.test(command))
        .sort((a, b) => Number(!b.routine) - Number(!a.routine)).at(0);
      return sign && !MENTION.test(command) ? { line, sign } : [];
    });
    // A subshell is a copy of its parent, history and all.
    const distinct = Map.groupBy(
      matched,
      ({ line }) => `${line.snapshot} ${line.time} ${line.command}`,
    )
      .values().map(([first]) => first);
    return [...Map.groupBy(distinct, ({ line }) => keyOf(line))].map(([key, found]) => {
      const lines = found.toSorted((a, b) => Number(!b.sign.routine) - Number(!a.sign.routine));
      return { key, lines, observations: lines.slice(0, MAX_CITED).map(({ line }) => line) };
    });
  },
  checks: [
    {
      id: "entered",
      role: "establish",
      question: "Was a command entered that ordinary administration does not use?",
      settle: ({ lines: [{ line, sign }] }) =>
        sign.routine
          ? untestable("Administrators enter the same commands.", line)
          : holds(`The history has a line that ${sign.does}.`, line),
    },
    {
      id: "administrator",
      role: "explain",
      question: "Did an administrator or a tester enter it, in the course of their work?",
      settle: () => untestable("A history does not show who typed. Ask the machine's owner."),
    },
  ],
  describe({ lines }) {
    const [{ line, sign }] = lines;
    return {
      title: `The history of ${spoken(line)} has a command that ${sign.does}`,
      techniques: [...new Set(lines.map(({ sign }) => sign.technique))],
      severity: !sign.routine ? "high" : sign.technique.startsWith("T1070") ? "medium" : "low",
      subject: { pid: line.pid, name: line.name, command: line.command },
      time: line.time,
      members: lines.map(({ line: { command, time }, sign: { does } }) => ({
        command,
        time,
        does,
      })),
    };
  },
});
