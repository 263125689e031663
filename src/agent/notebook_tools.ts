// The tools with which a model or a client keeps hypotheses and proposes findings.
import { z } from "zod";
import { Severity, Verdict } from "../guard/finding.ts";
import { ArgumentError, BlockedError, defineTool, Role, type Tool } from "../tools/tool.ts";
import type { Outline } from "./drafts.ts";
import { infer } from "./inference.ts";
import type { Investigation } from "./investigation.ts";
import { findingRow, noteRow } from "./notes.ts";

const Prose = z.string().min(1).max(4000);
const FindingArgument = z.string().describe("The `lead` of a finding.");
const Status = z.enum(["open", "supported", "refuted"]);
const NOTES = { proves: "Nothing: it is a note, and cannot be cited.", roles: Role.options };

export function notebookTools(investigation: Investigation): Tool[] {
  const { dispatcher, inferred, hypotheses } = investigation;
  let proposed = 0;

  function find(lead: string): Outline {
    const found = investigation.outlines.find(({ finding }) => finding.lead === lead);
    if (found) return found;
    throw new ArgumentError(`No finding has the lead "${lead}". See get_investigation_results.`);
  }

  /** The guard's verdict stands, and a claim that differs from it goes on the record. */
  function clamp({ finding }: Outline, claimed?: Verdict): Record<string, unknown> {
    const { lead, verdict, unmet } = finding;
    if (!claimed || claimed === verdict) return {};
    dispatcher.log({ event: "clamp", lead, claimed, verdict, unmet });
    return { clamped: `You said ${claimed}. The evidence supports ${verdict}.` };
  }

  return [
    defineTool({
      name: "add_hypothesis",
      description: "Notes an idea about the case, to be tested.",
      ...NOTES,
      input: { text: Prose },
      run({ text }) {
        const hypothesis = { id: `H-${hypotheses.size + 1}`, text, status: "open" };
        hypotheses.set(hypothesis.id, hypothesis);
        return { observations: [noteRow("hypothesis", hypothesis)] };
      },
    }),
    defineTool({
      name: "update_hypothesis",
      description: "Says how a hypothesis has fared, and why.",
      ...NOTES,
      input: { id: z.string(), status: Status, reason: Prose },
      run({ id, status, reason }) {
        const known = hypotheses.get(id);
        if (!known) throw new ArgumentError(`There is no hypothesis "${id}".`);
        hypotheses.set(id, { ...known, status, reason });
        return { observations: [noteRow("hypothesis", hypotheses.get(id)!)] };
      },
    }),
    defineTool({
      name: "add_finding",
      description:
        "Proposes a finding that no rule made. It is marked as inferred, and is at most " +
        "an anomaly. Each citation is the seq of a result, and a value in one of its rows.",
      ...NOTES,
      input: {
        statement: Prose,
        citations: z.array(z.strictObject({ seq: z.number().int(), quote: z.string().min(3) }))
          .min(1).max(20),
        severity: Severity.default("low"),
        techniques: z.array(z.string().regex(/^T[0-9]{4}(\.[0-9]{3})?$/)).default([]),
        verdict: Verdict.optional(),
      },
      run({ verdict, ...inference }) {
        const added = infer(`inferred:${proposed + 1}`, inference, dispatcher);
        proposed++;
        inferred.set(added.finding.lead, added);
        investigation.seen.add(added.finding.lead);
        return { observations: [findingRow(added, true)], summary: clamp(added, verdict) };
      },
    }),
    defineTool({
      name: "verify_finding",
      description: "Runs a finding's remaining checks, and gives them with the guard's verdict.",
      ...NOTES,
      input: { lead: FindingArgument, verdict: Verdict.optional().describe("Your own view.") },
      async run({ lead, verdict }) {
        find(lead);
        await investigation.settle((inquiry) => lead.startsWith(`${inquiry.id}:`));
        investigation.seen.add(lead);
        const verified = investigation.outlines.find(({ finding }) => finding.lead === lead);
        if (!verified) return { observations: [], summary: { outcome: "explained or withdrawn" } };
        return { observations: [findingRow(verified, true)], summary: clamp(verified, verdict) };
      },
    }),
    defineTool({
      name: "retract_finding",
      description: "Withdraws a finding made with add_finding. Both stay in the audit log.",
      ...NOTES,
      input: { lead: FindingArgument, reason: Prose },
      run({ lead, reason }) {
        const { rule } = find(lead).finding;
        if (!inferred.delete(lead)) {
          throw new BlockedError(`The rule ${rule} made this finding, so it cannot be retracted.`);
        }
        dispatcher.log({ event: "retraction", lead, reason });
        return { observations: [], summary: { retracted: lead } };
      },
    }),
  ];
}
