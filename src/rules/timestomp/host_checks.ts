// What the host's other artifacts saw of the file. They can add to a lead, and never block one.
import { baseName } from "../../formats/text.ts";
import { areWithin } from "../../formats/time.ts";
import { byPath } from "../../formats/windows_path.ts";
import { presence, timeChange } from "../../tools/host_observations.ts";
import { listPresence, listTimeChanges } from "../../tools/host_tools.ts";
import type { Scope } from "../../tools/scope.ts";
import { type CheckSpec, holds, untestable } from "../rule.ts";
import type { Stomp } from "./lead.ts";

/** Shortcuts and Sysmon keep times to two seconds and to a millisecond. */
function same(a?: string | null, b?: string | null): boolean {
  return areWithin(2, a, b);
}

function aboutNames(leads: Stomp[], { host }: Scope): { host: string; names: string[] } {
  return { host, names: [...new Set(leads.map(({ setting }) => baseName(setting.path)))] };
}

export const seenBefore: CheckSpec<Stomp> = {
  id: "seen-before",
  role: "corroborate",
  question: "Did Shimcache, Amcache or a shortcut note the file with the time that it had before?",
  applies: (_lead, _settled, { outer }) => !!outer?.providing(presence).length,
  ask: (leads, scope) => [listPresence.call(aboutNames(leads, scope))],
  settle({ setting }, facts) {
    for (const noted of facts.where(presence, byPath, byPath(setting))) {
      for (const { field, from, to } of setting.changes) {
        const seen = noted.times[field];
        // Any other value may be that of an earlier file at the same path.
        if (same(seen, from ?? setting.born) && !same(seen, to)) {
          return holds(`${noted.artifact} has ${field} ${seen}, and not ${to}.`, noted);
        }
      }
    }
    return untestable("None noted it with an earlier time.");
  },
};

export const seenBeingSet: CheckSpec<Stomp> = {
  id: "seen-being-set",
  role: "corroborate",
  question: "Did a monitor such as Sysmon see the time being set?",
  applies: (_lead, _settled, { outer }) => !!outer?.providing(timeChange).length,
  ask: (leads, scope) => [listTimeChanges.call(aboutNames(leads, scope))],
  settle({ setting }, facts) {
    const seen = facts.where(timeChange, byPath, byPath(setting)).find((event) =>
      setting.changes.some(({ field, to }) => field === event.field && same(to, event.to))
    );
    if (!seen) return untestable("None recorded it. Most are set to watch only some folders.");
    const by = seen.by ? ` by ${seen.by}` : "";
    return holds(
      `${seen.artifact} saw ${seen.field} set to ${seen.to}${by} at ${seen.time}.`,
      seen,
    );
  },
};
