import { baseName } from "../../formats/text.ts";
import { byPath } from "../../formats/windows_path.ts";
import { yaraMatch } from "../../tools/content/observations.ts";
import { yaraScan } from "../../tools/content/tools.ts";
import { execution } from "../../tools/host_observations.ts";
import { listExecutions } from "../../tools/host_tools.ts";
import type { Observed } from "../../tools/observation.ts";
import { defineRule, holds, type Rule, untestable } from "../rule.ts";
import { type HashedLead, knownGood, strongHashes } from "./known_good.ts";

interface YaraLead extends HashedLead {
  matches: Observed<typeof yaraMatch>[];
}

/** A file fits one of the examiner's rules. That is a sign, and becomes an event if the file ran. */
export const yara: Rule = defineRule<YaraLead>({
  id: "yara",
  kind: "yara",
  techniques: ["T1204.002"],
  analyst: "disk",
  scope: "host",
  survey: (host) => [yaraScan.call({ host: host.id, if_given: true })],
  raise: (facts) =>
    Array.from(Map.groupBy(facts.of(yaraMatch), ({ file }) => file), ([key, matches]) => ({
      key,
      observations: matches,
      matches,
      hashes: strongHashes(matches[0].hashes),
    })),
  checks: [
    knownGood,
    {
      id: "ran",
      role: "establish",
      question: "Did Windows record the file being run?",
      after: [knownGood.id],
      ask: (leads, host) => {
        const names = [...new Set(leads.map(({ matches }) => baseName(matches[0].path)))];
        const canTell = host.providing(execution).length > 0;
        return canTell ? [listExecutions.call({ host: host.id, names })] : [];
      },
      settle({ matches: [match] }, facts) {
        const isSameFile = ({ hashes = {} }: Observed<typeof execution>): boolean =>
          Object.entries(match.hashes ?? {}).every(([name, hash]) =>
            (hashes[name] ?? hash) === hash
          );
        const run = facts.where(execution, byPath, byPath(match)).find(isSameFile);
        return run
          ? holds(`${run.artifact} records a program at that path running.`, run)
          : untestable("The evidence has no record of it running.");
      },
    },
    {
      id: "loose-rule",
      role: "explain",
      question: "Does the rule fit harmless files too?",
      settle: ({ matches: [match] }) =>
        untestable(`Only its author can say: ${match.rule_file} is the examiner's own.`, match),
    },
  ],
  describe({ matches }, settled) {
    const [{ file, path, state, size, hashes, entropy }] = matches;
    const rules = [...new Set(matches.map(({ rule }) => rule))];
    const [run] = settled.get("ran")?.observations ?? [];
    const named = JSON.stringify(matches.map(({ tags, meta }) => [tags, meta]));
    const techniques = [...new Set(named.match(/\bT1\d{3}(\.\d{3})?\b/g))];
    return {
      title: `${state === "present" ? path : `The ${state} file ${path}`} matches ${rules[0]}` +
        (rules.length > 1 ? ` and ${rules.length - 1} more YARA rules` : ", a YARA rule"),
      severity: run ? "high" : "medium",
      subject: { path, source: file, rule: rules[0], sha256: hashes?.sha256 ?? null },
      time: run?.time ?? null,
      ...techniques.length > 0 && { techniques },
      details: { rules, state, size, entropy },
    };
  },
});
