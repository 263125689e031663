import { comparablePath } from "../../formats/windows_path.ts";
import { isDropped, isProtected } from "../../tools/host/places.ts";
import { process } from "../../tools/memory/observations.ts";
import type { Process } from "../../tools/memory/processes.ts";
import { memoryProcesses } from "../../tools/memory/tools.ts";
import { precedes } from "../host/trace.ts";
import { defineRule, holds, refuted, type Rule, untestable } from "../rule.ts";
import {
  isNamed,
  keyOf,
  nameOf,
  newerFile,
  type ProcessLead,
  spoken,
  startRecorded,
  subjectOf,
} from "./ties.ts";

interface Misborn extends ProcessLead {
  process: Process;
  parent: NonNullable<Process["parent"]>;
  /** For a program of Windows, what starts it. */
  usual?: string[];
}

/** What starts Windows' own programs, from XP on. Any of them may also start a copy of itself. */
const USUAL_PARENTS = new Map(Object.entries({
  "smss.exe": ["system"],
  "csrss.exe": ["smss"],
  "wininit.exe": ["smss"],
  "winlogon.exe": ["smss"],
  "services.exe": ["wininit", "winlogon"],
  "lsass.exe": ["wininit", "winlogon"],
  "lsaiso.exe": ["wininit"],
  "lsm.exe": ["wininit"],
  "svchost.exe": ["services", "msmpeng", "mrt"],
  "spoolsv.exe": ["services"],
  "userinit.exe": ["winlogon"],
  "taskhostw.exe": ["svchost"],
  "wmiprvse.exe": ["svchost"],
}));
/** Programs that handle what strangers send. */
const EXPOSED = ("winword excel powerpnt outlook onenote mspub eqnedt32 acrord32 acrobat " +
  "w3wp httpd apache2 nginx sqlservr lsass").split(" ");
const SHELLS = "cmd powershell pwsh wscript cscript mshta sh bash dash".split(" ");

function leadOn(process: Process): Misborn[] {
  const { parent } = process;
  if (!parent || nameOf(parent) === nameOf(process)) return [];
  const usual = USUAL_PARENTS.get(nameOf(process));
  // The copies of smss that start a session exit at once, and their pids are soon used again.
  if (usual?.includes("smss") && !precedes(parent.time, process.time)) return [];
  const isWrong = usual
    ? !isNamed(parent, usual)
    : isNamed(process, SHELLS) && isNamed(parent, EXPOSED);
  const key = `${keyOf(process)}:${process.time}`;
  return isWrong ? [{ key, observations: [process], process, parent, usual }] : [];
}

/**
 * A program of Windows was started by something that never starts it, or a shell by a program that
 * handles what strangers send. A pid names a parent only if its holder was alive at that start.
 */
export const wrongParent: Rule = defineRule<Misborn>({
  id: "memory.wrong-parent",
  kind: "wrong-parent",
  techniques: ["T1036"],
  analyst: "memory",
  scope: "host",
  survey: (scope) => scope.has("memory") ? [memoryProcesses.call({ host: scope.host })] : [],
  raise: (facts) => facts.of(process).flatMap(leadOn),
  checks: [
    {
      id: "parent-alive",
      role: "establish",
      question: "Did the parent hold that pid when the process started?",
      settle: ({ process, parent }) =>
        precedes(parent.time, process.time)
          ? holds(`${parent.name} had run since ${parent.time}, and had not exited.`, process)
          : untestable("Their times do not rule out an earlier holder of the pid.", process),
    },
    {
      id: "installed-software",
      role: "explain",
      question: "Is it the ordinary work of a product, an add-in or a site that is installed here?",
      settle({ process, parent, usual }) {
        const [own, above] = [process, parent].map(({ path }) => comparablePath(path));
        if (!usual) return untestable("Memory does not show which macros or scripts are approved.");
        if (isProtected(own) && !own.startsWith("\\windows\\")) {
          return untestable("It is among a product's files, and may only share the name.", process);
        }
        const dropped = [process, parent].find(({ path }) => isDropped(comparablePath(path)));
        if (dropped) return refuted(`No product is installed at ${dropped.path}.`, process);
        return isNamed(parent, EXPOSED) && above.startsWith("\\")
          ? refuted(`${parent.name} has no cause to start ${process.name}.`, process)
          : untestable(`${parent.path} may be a product that starts it.`, process);
      },
    },
    startRecorded(({ process }) => process.parent_pid),
    newerFile,
  ],
  describe(lead, settled) {
    const { process, parent, usual } = lead;
    return {
      title:
        `${spoken(process)} was started by ${spoken({ ...parent, pid: process.parent_pid! })}` +
        (usual ? `, and not by ${usual[0]}` : ""),
      techniques: usual ? ["T1036"] : ["T1059"],
      severity: usual ? "high" : "medium",
      subject: { ...subjectOf(lead, settled), parent: parent.path },
      time: process.time,
      details: { command: process.command_line },
    };
  },
});
