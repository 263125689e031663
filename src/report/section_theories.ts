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
    return weighed(theories, ids, prefix && `In ${prefix.slice(0, -1)}: `);
  });
  const caution = paragraph("Theories are ranked from the findings. A ranking carries no verdict.");
  return section("Theories", blocks.length > 0 ? [caution, ...blocks] : []);
}

function weighed(
  { conclusion, reason, ranking }: Theories,
  ids: Map<string, string>,
  where: string,
): Block[] {
  const leads = ranking.flatMap((theory) => [...theory.for, ...theory.against]).flatMap((
    { leads },
  ) => leads);
  if (!leads.every((lead) => ids.has(lead))) {
    return [
      paragraph(`${where}The ranking is left out, as it rests on findings that are not approved.`),
    ];
  }
  const cited = (seen: Standing["for"]): Text[] =>
    seen.map((
      { label, leads },
    ) => [`${label}: `, ...named(leads.map((lead) => ({ id: ids.get(lead)! })))]);
  const supported = ranking.filter((theory) => theory.for.length > 0);
  const others = ranking.filter((theory) => theory.for.length === 0).map(({ title }) => title);
  return [
    paragraph(
      `${where}${ranking.some(({ id }) => id === conclusion) ? "" : "Undetermined. "}${reason}`,
    ),
    ...supported.flatMap((theory) =>
      headed(`${theory.title} (score ${theory.score})`, [fields([
        ["For", ...cited(theory.for)],
        ["Against", ...cited(theory.against)],
        ["Searches", ...theory.searches.map(({ question, result }) => `${question} (${result})`)],
        ["Not available", ...theory.unavailable.length > 0 ? [theory.unavailable.join("; ")] : []],
      ])])
    ),
    ...others.length > 0 ? [paragraph(`No finding speaks for: ${others.join("; ")}.`)] : [],
  ];
}
