// What the page is told of a case and of a finding.
import type { Case } from "../../casework/case.ts";
import type { CaseFinding, Review } from "../../casework/findings.ts";
import { isGap } from "../../guard/coverage.ts";
import { gapsIn } from "../terminal_case.ts";
import { withReason } from "../terminal_finding.ts";
import { atMost, count, plain } from "../terminal_text.ts";

const MAX_LISTED = 200;

export function caseView(held: Case, review: Review, reviewer?: string): object {
  const { id, title, key, closed, hashes } = held;
  const unread = review.runs.flatMap(({ verified: { seal, findings } }) => [
    ...seal.unfinished,
    ...findings.coverage.filter(isGap).map((row) => `${row.source} is ${row.status}: ${row.note}`),
  ]);
  const gone = review.orphaned.length;
  return {
    id,
    title,
    head: hashes.at(-1),
    reviewer: closed ? undefined : reviewer,
    notices: [
      ...closed ? [`The case was closed by ${closed.by}, and can only be read.`] : [],
      ...key.class === "demo" ? ["Under the public demo key, nothing is confirmed."] : [],
      ...gapsIn(held),
      ...atMost(2, unread),
      ...gone > 0 ? [`The latest runs no longer have ${count(gone, "decided finding")}.`] : [],
    ],
    findings: review.findings.map(({ ref, state, run, leaf: { finding } }) => {
      const { id, verdict, severity, title, time, kind, host, techniques } = finding;
      const terms = [kind, host, ...techniques].join(" ");
      return { key: `${run.run}/${id}`, ref, state, verdict, severity, title, time, terms };
    }),
  };
}

export function findingView({ leaf: { finding, observations }, decisions }: CaseFinding): object {
  const { kind, host, confidence, techniques, checks, changes = [], members = [] } = finding;
  const { commentary } = finding.inferred && finding.details || {};
  let at = 0;
  return {
    nature: [kind, ...techniques, `confidence ${confidence}`, ...host === "." ? [] : [host]],
    subject: rowsOf(finding.subject),
    members: atMost(MAX_LISTED, members.map((member) => plain(member.path ?? member))),
    commentary: commentary && plain(commentary),
    changes,
    unmet: finding.unmet.map((gate) => withReason(gate, checks)),
    checks,
    observations: observations.map(({ type, class: origin, fields, citations }) => ({
      type,
      origin,
      fields: rowsOf(fields),
      citations: citations.map((citation) => ({
        at: at++,
        source: citation.source,
        place: "row" in citation ? `row ${citation.row}` : `offset ${citation.offset}`,
      })),
    })),
    decisions,
  };
}

/** A row for each value, named by its way down: `changes.0.field`. */
function rowsOf(fields: object, way = ""): string[][] {
  const isNested = (value: unknown): value is object =>
    Array.isArray(value) ? value.some(isNested) : typeof value === "object" && value !== null;
  return Object.entries(fields).filter(([, value]) => value !== null).flatMap(([name, value]) =>
    isNested(value) ? rowsOf(value, `${way}${name}.`) : [[way + name, plain(value)]]
  );
}
