// The audit entries that say why a verdict rose, fell or stayed.
import { type KeyClass, Verdict } from "../guard/finding.ts";
import type { Role } from "../tools/tool.ts";
import type { Entry } from "./messages.ts";
import type { OpenLead } from "./open_lead.ts";

/** Leads that one check closed share an entry, which names this many of them. */
const MAX_NAMED = 50;

/** Entries for what has changed in these leads since they were last narrated. */
export function narrate(leads: OpenLead[], role: Role, key: KeyClass): Entry[] {
  const closed = leads.filter((open) => open.closed);
  const byCheck = Map.groupBy(closed, (open) => open.steps.at(-1)!.id);
  return [
    ...[...byCheck.values()].map((leads) => closing(leads, role, key)),
    ...leads.filter((open) => !open.closed).flatMap((open) => move(open, role, key)),
  ];
}

function closing(leads: OpenLead[], role: Role, key: KeyClass): Entry {
  const { id, reason } = leads[0].steps.at(-1)!;
  const { verdict } = leads[0].ruling(key);
  const fate = verdict === "clean" ? "withdrawn" : "explained";
  return {
    event: "reasoning",
    role,
    text: `${leads.length} ${leads.length === 1 ? "lead" : "leads"} ${fate} by ${id}: ${reason}`,
    leads: leads.slice(0, MAX_NAMED).map((open) => open.id),
    to: verdict,
  };
}

function move(open: OpenLead, role: Role, key: KeyClass): Entry[] {
  const { steps, verdict: from } = open.told;
  const { verdict: to, confidence, unmet } = open.ruling(key);
  if (steps === open.steps.length && from === to) return [];
  open.told = { steps: open.steps.length, verdict: to };
  const change = Math.sign(Verdict.options.indexOf(to) - Verdict.options.indexOf(from));
  const how = ["falls to", "stays at", "rises to"][change + 1];
  const checks = open.steps.slice(steps)
    .map(({ id, result, reason, seq }) => ({ id, result, reason, seq }));
  const because = checks.map(({ id, result }) => `${id} ${result}`).join(", ");
  const text = `The verdict ${how} ${to}: ${because || "no check is left"}.`;
  return [{ event: "reasoning", role, lead: open.id, text, checks, from, to, confidence, unmet }];
}
