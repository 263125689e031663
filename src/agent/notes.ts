// The state of the case as tool results. These rows cite no evidence, so no finding can rest on them.
import type { Observation } from "../tools/observation.ts";
import type { Outline } from "./drafts.ts";
import type { Inquiry } from "./inquiry.ts";

export function noteRow(type: string, fields: object): Observation {
  return { type, class: "notes", ...fields, citations: [] };
}

/** A finding in brief or, with `whole`, with its checks. */
export function findingRow({ finding }: Outline, whole = false): Observation {
  const { lead, verdict, severity, confidence, title, host, time, cause, unmet, inferred } =
    finding;
  const brief = { lead, verdict, severity, confidence, title, host, time, cause, unmet, inferred };
  if (!whole) return noteRow("finding", brief);
  const { subject, changes, details } = finding;
  const checks = finding.checks.map(({ id, result, reason, seq }) => ({ id, result, reason, seq }));
  return noteRow("finding", { ...brief, subject, changes, details, checks });
}

export function taskRow({ id, need, leads }: Inquiry): Observation {
  const asked = need?.questions.filter(({ calls }) => calls.length > 0) ?? [];
  return noteRow("task", {
    task: id,
    role: need?.role,
    open_leads: leads.filter((open) => !open.closed).length,
    questions: [...new Set(asked.map(({ why }) => why))],
    tools: [...new Set(asked.flatMap(({ calls }) => calls.map(({ tool }) => tool.name)))],
  });
}
