import { precedes } from "../../formats/time.ts";
import { comparablePath } from "../../formats/windows_path.ts";
import { isDropped, isProtected } from "../../tools/host/places.ts";
import { process } from "../../tools/memory/observations.ts";
import type { Process } from "../../tools/memory/processes.ts";
import { memoryProcesses } from "../../tools/memory/tools.ts";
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
  "svchost.exe": ["services", "msmpeng", "mrt", "ngen", "tiworker", "rpcnet"],
  "spoolsv.exe": ["services"],
  "userinit.exe": ["winlogon"],
  "taskhostw.exe": ["svchost"],
  "wmiprvse.exe": ["svchost"],
}));
const READERS = "winword excel powerpnt outlook onenote mspub eqnedt32 acrord32 acrobat".split(" ");
/** Servers that start shells by design, for CGI, piped logs and scheduled jobs. */
const SERVERS = "httpd apache2 nginx php-cgi php-fpm sqlservr".split(" ");
/** Programs that handle what strangers send. */
const EXPOSED = [...READERS, ...SERVERS, "w3wp", "lsass"];
const SHELLS = ("cmd powershell pwsh wscript cscript mshta regsvr32 certutil bitsadmin wmic " +
  "sh bash dash").split(" ");

/** Outside Windows' folder, a product's program may only share the name. */
function isProducts({ path }: Process): boolean {
  const own = comparablePath(path);
  return isProtected(own) && !own.startsWith("\\windows\\");
}

function leadOn(process: Process): Misborn[] {
  const { parent } = process;
  if (!parent || nameOf(parent) === nameOf(process)) return [];
  const usual = USUAL_PARENTS.get(nameOf(process));
  // The copies of smss that start a session exit at once, and their pids are soon used again.
  if (usual?.includes("smss") && !precedes(parent.time, process.time)) return [];
  const isWrong = usual
    ? !isNamed(parent, usual)
    : (isNamed(process, SHELLS) && isNamed(parent, EXPOSED)) ||
      (isNamed(parent, READERS) && isDropped(comparablePath(process.path)));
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
      question: "Was it started by a program that has no such work, and held that pid at the time?",
      settle({ process, parent, usual }) {
        if (usual && isProducts(process)) {
          return untestable("It is among a product's files, and may only share the name.", process);
        }
        if (!usual && isNamed(parent, SERVERS)) {
          return untestable(`${parent.name} also starts shells for its own work.`, process);
        }
        return precedes(parent.time, process.time)
          ? holds(`${parent.name} had run since ${parent.time}, and had not exited.`, process)
          : untestable("Their times do not rule out an earlier holder of the pid.", process);
      },
    },
    {
      id: "installed-software",
      role: "explain",
      question: "Is it the ordinary work of a product, an add-in or a site that is installed here?",
      settle({ process, parent, usual }) {
        if (!usual) return untestable("Memory does not show which macros or scripts are approved.");
        const dropped = [process, parent].find(({ path }) => isDropped(comparablePath(path)));
        if (dropped) return refuted(`No product is installed at ${dropped.path}.`, process);
        return isNamed(parent, EXPOSED) && comparablePath(parent.path).startsWith("\\")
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
