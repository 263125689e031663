// What `trace` prints: from a verdict, through its checks and tool calls, down to the bytes.
import { resultPath } from "../custody/layout.ts";
import type { AuditEntry, Execution, Leaf } from "../custody/schemas.ts";
import type { Check, Exhibit, Quotation } from "../guard/finding.ts";
import { describeFinding } from "./terminal_finding.ts";
import { atMost, count, labelled, plain, styled, table } from "./terminal_text.ts";

const BYTES_IN_LINE = 32;
const MAX_LINES = 8;

export function describeTrace(leaf: Leaf, audit: AuditEntry[]): string {
  const { finding, observations, executions } = leaf;
  const reasoning = audit.filter(({ lead, text }) => lead === finding.lead && text)
    .map(({ seq, role, text }) => [`#${seq}`, `${role}: ${text}`]);
  const calls = executions.flatMap((call) => describeExecution(call, audit[call.seq - 1], leaf));
  const sections: [string, string[][]][] = [
    ["Checks, with the confidence after each", finding.checks.flatMap(describeCheck)],
    ["How the verdict moved", reasoning],
    ["Tool executions, by their place in the audit log", calls],
    ["Observations", observations.flatMap(describeObservation)],
  ];
  return [
    describeFinding(finding),
    ...sections.filter(([, rows]) => rows.length > 0)
      .map(([title, rows]) => `${styled("bold", title)}\n${table(rows, "  ")}`),
    `All of it, with the cited bytes in full, is in ${finding.leaf}.`,
  ].join("\n\n");
}

function describeCheck(check: Check): string[][] {
  const { id, role, result, question, reason, confidence, observations, seq } = check;
  const basis = [...observations.map((at) => `[${at}]`), ...seq.map((at) => `#${at}`)].join(" ");
  const lines = [`${id} (${role}): ${question}`, `${result}: ${reason} ${basis}`];
  return labelled(confidence.toFixed(3), lines);
}

function describeExecution(call: Execution, entry: AuditEntry | undefined, leaf: Leaf): string[][] {
  const raised = call.seq === leaf.finding.produced_by_seq ? "  (raised the lead)" : "";
  return labelled(`#${call.seq}`, [
    `${call.tool} ${plain(call.args)}${raised}`,
    ...entry ? [`${entry.ts}, ${entry.role}${entry.why ? `: ${entry.why}` : ""}`] : [],
    ...entry?.argv ? [`ran ${plain(entry.argv)}, version ${entry.version}`] : [],
    resultPath(call.result_sha256),
  ]);
}

function describeObservation(exhibit: Exhibit, index: number): string[][] {
  return labelled(`[${index}]`, [
    `${exhibit.type} of class ${exhibit.class}, from #${exhibit.seq}`,
    ...Object.entries(exhibit.fields).map(([name, value]) => `  ${name}: ${plain(value)}`),
    ...exhibit.citations.flatMap(describeCitation),
  ]);
}

function describeCitation(citation: Quotation): string[] {
  if ("row" in citation) return [`${citation.source}, row ${citation.row}`];
  const { source, offset, length, bytes } = citation;
  const lines = (bytes.match(new RegExp(`.{1,${2 * BYTES_IN_LINE}}`, "g")) ?? []).map(
    (line, at) => {
      const address = (offset + at * BYTES_IN_LINE).toString(16).padStart(8, "0");
      return `${address}  ${line.replace(/.{8}(?!$)/g, "$& ")}`;
    },
  );
  const place = `${source}, ${count(length, "byte")} at offset ${offset}`;
  return [place, ...atMost(MAX_LINES, lines).map((line) => `  ${line}`)];
}
