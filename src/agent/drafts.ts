import { read } from "../evidence/byte_source.ts";
import { hex } from "../formats/bytes.ts";
import {
  type Check,
  type Draft,
  type Exhibit,
  MAX_QUOTED,
  type Quotation,
} from "../guard/finding.ts";
import { confidenceSteps } from "../guard/guard.ts";
import type { Description } from "../rules/rule.ts";
import type { Inventory } from "../tools/inventory.ts";
import type { Citation, Observation } from "../tools/observation.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { Inquiry } from "./inquiry.ts";
import type { OpenLead } from "./open_lead.ts";

/** A finding whose cited bytes have not been fetched yet. */
export interface Outline {
  finding: Draft["finding"];
  observations: { observation: Observation; seq: number }[];
}

/** Who raised a lead, and where. */
type Origin = Pick<Draft["finding"], "rule" | "kind" | "techniques" | "host" | "inferred">;

/** An inquiry's findings as they stand. Explained leads share one for each cause. */
export function outlinesOf(inquiry: Inquiry): Outline[] {
  try {
    return describeLeads(inquiry);
  } catch (error) {
    // One rule's fault must not cost the run the findings of the others.
    inquiry.trouble ??= `its findings could not be worded: ${(error as Error).message}`;
    return [];
  }
}

function describeLeads({ id, rule, scope, leads, survey, dispatcher }: Inquiry): Outline[] {
  const origin = { rule: rule.id, kind: rule.kind, techniques: rule.techniques, host: scope.host };
  const groups = Map.groupBy(
    leads.map((open) => ({ open, ...open.ruling(dispatcher.assignment.key) }))
      .filter(({ verdict }) => verdict !== "clean")
      .map(({ open, cause }) => ({ open, cause, said: rule.describe(open.lead, open.settled) })),
    ({ open, cause, said }) => cause ? `${id}:${said.kind ?? rule.kind}:${cause}` : open.id,
  );
  return [...groups].map(([lead, group]) => {
    const [{ open, cause, said }] = group;
    const description = cause ? describeGroup(group) : said;
    const result = outline(open, origin, description, dispatcher, survey[0]);
    return { ...result, finding: { ...result.finding, lead } };
  });
}

function describeGroup(group: { open: OpenLead; said: Description }[]): Description {
  const [{ said: first }] = group;
  if (group.length === 1) return { ...first, severity: "info" };
  const more = group.length - 1 + Number(first.details?.unlisted ?? 0);
  return {
    ...first,
    severity: "info",
    title: `${first.title}, and ${more} more with the same cause`,
    members: group.flatMap(({ open, said: { subject, members, changes } }) =>
      members ?? [{ ...subject, changes, reason: open.steps.at(-1)?.reason }]
    ),
  };
}

/** A lead as a finding. `survey` stands in for observations that no tool returned as they are. */
export function outline(
  open: OpenLead,
  origin: Origin,
  description: Description,
  dispatcher: Dispatcher,
  survey: number,
): Outline {
  const places = new Map<Observation, number>();
  const observations: Outline["observations"] = [];
  const place = (observation: Observation, otherwise = survey): number =>
    places.getOrInsertComputed(
      observation,
      () => observations.push({ observation, seq: dispatcher.seqOf(observation) ?? otherwise }) - 1,
    );
  for (const observation of open.lead.observations) place(observation);
  const produced = observations[0]?.seq ?? survey;

  const steps = open.standing;
  const scores = confidenceSteps(steps);
  const checks = steps.map((step, index): Check => {
    const cited = [...new Set(step.observations.map((row) => place(row, step.seq[0])))];
    const seq = cited.length > 0 ? cited.map((at) => observations[at].seq) : step.seq;
    return { ...step, observations: cited, seq: ascending(seq), confidence: scores[index] };
  });
  const supporting = checks.filter(({ role, result }) =>
    result === "holds" && role !== "contradict"
  )
    .flatMap((check) => check.seq);
  const { kind = origin.kind, techniques = origin.techniques } = description;
  return {
    observations,
    finding: {
      lead: open.id,
      ...origin,
      ...open.ruling(dispatcher.assignment.key),
      ...description,
      kind,
      techniques,
      checks,
      produced_by_seq: produced,
      corroborated_by_seq: ascending(supporting).filter((seq) => seq !== produced),
    },
  };
}

/** Adds the cited bytes. */
export async function draftOf(outline: Outline, inventory: Inventory): Promise<Draft> {
  const observations: Exhibit[] = [];
  for (const { observation, seq } of outline.observations) {
    const { type, class: sourceClass, citations: cited, ...fields } = observation;
    const citations: Quotation[] = [];
    for (const citation of cited) {
      if ("row" in citation) citations.push(citation);
      else citations.push({ ...citation, bytes: await quote(citation, inventory) ?? "" });
    }
    observations.push({ type, class: sourceClass, seq, fields, citations });
  }
  return { finding: outline.finding, observations };
}

/** The cited bytes in hex, or `null` for a row or for bytes that cannot be read. */
export async function quote(citation: Citation, inventory: Inventory): Promise<string | null> {
  if ("row" in citation) return null;
  try {
    const source = await inventory.bytes(citation.source);
    return hex(read(source, citation.offset, Math.min(citation.length, MAX_QUOTED)));
  } catch {
    return null;
  }
}

function ascending(numbers: number[]): number[] {
  return [...new Set(numbers)].sort((a, b) => a - b);
}
