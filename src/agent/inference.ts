import type { Severity } from "../guard/finding.ts";
import { holds } from "../rules/rule.ts";
import { matching } from "../tools/filter.ts";
import type { Observation } from "../tools/observation.ts";
import { BlockedError } from "../tools/tool.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { type Outline, outline } from "./drafts.ts";
import { OpenLead } from "./open_lead.ts";

/** A finding that a model or a client proposes. */
interface Inference {
  statement: string;
  severity: Severity;
  techniques: string[];
  citations: { seq: number; quote: string }[];
}

/** Times, addresses and hashes: what a statement may not mention unless the evidence does. */
const VALUES = /\d{4}-\d\d-\d\d(?:T[\d:]*\d)?|\b(?:\d{1,3}\.){3}\d{1,3}\b|\b[0-9a-f]{32,}\b/gi;
const MAX_ROWS_A_QUOTE = 5;

/**
 * Makes a finding of an inference whose every quotation is in evidence that a tool returned. It has
 * no check that could establish an event, so the guard never lets it past `anomaly`.
 */
export function infer(id: string, inference: Inference, dispatcher: Dispatcher): Outline {
  const { statement, severity, techniques, citations } = inference;
  const observations = citations.flatMap(({ seq, quote }) => {
    const rows = evidenceIn(seq, dispatcher).filter(matching({ contains: quote }));
    if (rows.length === 0) throw new BlockedError(`Execution ${seq} returned no "${quote}".`);
    return rows.slice(0, MAX_ROWS_A_QUOTE);
  });
  const returned = citations.flatMap(({ seq }) => evidenceIn(seq, dispatcher));
  for (const [value] of statement.matchAll(VALUES)) {
    if (!returned.some(matching({ contains: value }))) {
      throw new BlockedError(`The statement has "${value}", and no cited execution returned it.`);
    }
  }

  const open = new OpenLead(id, { key: id, observations });
  const question = "Is every quoted value in evidence that a tool returned?";
  open.settle({ id: "quoted", role: "premise", question }, holds("Yes.", ...observations), []);
  open.finished = true;
  const [first] = observations;
  const { source } = first.citations[0];
  const host = dispatcher.inventory.sources.get(source)?.host ?? ".";
  const description = {
    // The statement is the model's own prose, so it is kept out of the title.
    title: `A model drew attention to ${first.path ?? `a record in ${source}`}`,
    severity,
    time: first.time ?? null,
    subject: { source, path: first.path ?? null, quotes: citations.map(({ quote }) => quote) },
    details: { commentary: statement },
  };
  const origin = { rule: "inferred", kind: "inferred", techniques, host, inferred: true as const };
  return outline(open, origin, description, dispatcher, citations[0].seq);
}

/** The rows of an execution that cite evidence. Notes and listings of the case cite none. */
function evidenceIn(seq: number, dispatcher: Dispatcher): Observation[] {
  const execution = dispatcher.executions.get(seq);
  if (!execution) throw new BlockedError(`There is no tool execution with seq ${seq}.`);
  const rows = execution.result.observations.filter((row) => row.citations.length > 0);
  if (rows.length > 0) return rows;
  throw new BlockedError(`Execution ${seq} (${execution.call.tool.name}) returned no evidence.`);
}
