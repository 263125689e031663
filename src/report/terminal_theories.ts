import type { SealedRun } from "../clerk/sealing.ts";
import type { Standing } from "../guard/theory.ts";
import { harmless, labelled, styled, table } from "./terminal_text.ts";

/** The leading theory, with what tells for and against it. Nothing, when no finding bears on any. */
export function describeTheories({ theories, findings }: SealedRun): string {
  const [first, ...others] = theories?.ranking ?? [];
  if (!theories || !(first?.score > 0)) return "";
  const ids = new Map(findings.map(({ lead, id }) => [lead, id]));
  const cited = (seen: Standing["for"]): string[] =>
    seen.map(({ label, leads }) =>
      `${label} (${leads.slice(0, 3).map((l) => ids.get(l)).join(", ")})`
    );
  const searched = first.searches.filter(({ result }) => result !== "not run");
  const rows = [
    ["Leading", `${first.title}, ${first.score}`],
    ...labelled("For", cited(first.for)),
    ...labelled("Against", cited(first.against)),
    ...labelled("Searched", searched.map(({ question, result }) => `${question} ${result}`)),
    ...labelled("Lacking", first.unavailable.length > 0 ? [first.unavailable.join("; ")] : []),
    ["Others", others.map(({ title, score }) => `${title}, ${score}`).join("; ")],
  ];
  const named = theories.conclusion === first.id ? "" : "undetermined. ";
  return `${styled("bold", "Theory:")} ${named}${harmless(theories.reason)}\n${table(rows, "  ")}`;
}
