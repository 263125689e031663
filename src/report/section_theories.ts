// The competing theories: what tells for and against each, and what could not be consulted.
import type { Standing, Theories } from "../guard/theory.ts";
import { type Block, fields, headed, paragraph, section, type Text } from "./document.ts";
import { named, type Reported, stateOf } from "./reported.ts";

export function theorySection(run: Reported): Block[] {
  const blocks = run.runs.flatMap(({ theories, prefix }) => {
    if (!theories) return [];
    const shown = run.findings
      .filter((finding) => finding.id.startsWith(prefix) && stateOf(finding, run) !== "rejected");
    const ids = new Map(shown.map(({ lead, id }) => [lead, id]));
    const blocks = weighed(theories, ids);
    return prefix ? headed(`Evidence ${prefix.slice(0, -1)}`, blocks) : blocks;
  });
  const caution = paragraph("Theories are ranked from the findings. A ranking carries no verdict.");
  return section("Theories", blocks.length > 0 ? [caution, ...blocks] : []);
}

/** A score comes from each signal's strongest finding, so it stands as long as all of those do. */
function weighed(
  { conclusion, reason, ranking }: Theories,
  ids: Map<string, string>,
): Block[] {
  const signals = ranking.flatMap((theory) => [...theory.for, ...theory.against]);
  const isRanked = signals.every(({ leads: [strongest] }) => ids.has(strongest));
  const cited = (seen: Standing["for"]): Text[] =>
    seen.flatMap(({ label, leads }) => {
      const shown = leads.filter((lead) => ids.has(lead)).map((lead) => ({ id: ids.get(lead)! }));
      return shown.length > 0 ? [[`${label}: `, ...named(shown)]] : [];
    });
  const theories = isRanked ? ranking : ranking.toSorted((a, b) => a.title < b.title ? -1 : 1);
  const supported = theories.filter((theory) => cited(theory.for).length > 0);
  const others = theories.filter((theory) => !supported.includes(theory)).map(({ title }) => title);
  const outcome = isRanked
    ? `${ranking.some(({ id }) => id === conclusion) ? "" : "Undetermined. "}${reason}`
    : "Not ranked, as the run's scores rest in part on findings that are not approved.";
  return [
    paragraph(outcome),
    ...supported.flatMap(({ title, score, searches, unavailable, ...theory }) =>
      headed(title + (isRanked ? ` (score ${score})` : ""), [fields([
        ["For", ...cited(theory.for)],
        ["Against", ...cited(theory.against)],
        ["Searches", ...isRanked ? searches.map((one) => `${one.question} (${one.result})`) : []],
        ["Not available", ...unavailable.length > 0 ? [unavailable.join("; ")] : []],
      ])])
    ),
    ...others.length > 0 ? [paragraph(`No finding here speaks for: ${others.join("; ")}.`)] : [],
  ];
}
