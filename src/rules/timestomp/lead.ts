import type { Change } from "../../guard/finding.ts";
import type { timeSetting } from "../../tools/journals/observations.ts";
import type { Observed } from "../../tools/observation.ts";
import type { Scope } from "../../tools/scope.ts";
import type { Lead } from "../rule.ts";

export interface Stomp extends Lead {
  setting: Observed<typeof timeSetting>;
}

/** The change that a lead is judged by: of created, if that was set. */
export function mainChange({ setting }: Stomp): Change {
  return setting.changes[0];
}

/** The arguments that ask a volume's tools about these leads' files. */
export function aboutEntries(leads: Stomp[], scope: Scope): { volume: string; entries: number[] } {
  return { volume: scope.id, entries: [...new Set(leads.map(({ setting }) => setting.entry))] };
}

export function byEntry({ entry }: { entry?: number }): number | null {
  return entry ?? null;
}
