import { indicatorHit } from "../../tools/content/observations.ts";
import { sweepIndicators } from "../../tools/content/tools.ts";
import type { Observed } from "../../tools/observation.ts";
import { defineRule, holds, type Rule, untestable } from "../rule.ts";
import { type HashedLead, knownGood, strongHashes } from "./known_good.ts";

type Hit = Observed<typeof indicatorHit>;

interface IndicatorLead extends HashedLead {
  /** Those that show use come first. */
  hits: Hit[];
}

const MAX_CITED = 20;
const FILE_KINDS = ["md5", "sha1", "sha256", "path", "name"];
/** Observations that show a value in use, where others only mention it. */
const USES = [
  ...["content", "file", "presence", "attachment", "execution", "process", "module", "autorun"],
  ...[
    "logon",
    "connection",
    "dns",
    "http-request",
    "tls-hello",
    "smtp-message",
    "visit",
    "download",
  ],
];

/** Unrelated programs share a name, and a file's name is no use of a domain or an address. */
function showsUse({ kind, seen_as }: Hit): boolean {
  if (seen_as === "message") return kind === "email";
  const isOfFile = ["content", "file", "presence", "attachment"].includes(seen_as);
  return kind !== "name" && USES.includes(seen_as) && (!isOfFile || FILE_KINDS.includes(kind));
}

/** The evidence holds a value from the examiner's list. */
export const indicator: Rule = defineRule<IndicatorLead>({
  id: "indicator",
  kind: "indicator",
  techniques: ["T1204.002"],
  analyst: "disk",
  scope: "host",
  survey: (host) => [sweepIndicators.call({ host: host.id, if_given: true })],
  raise: (facts) =>
    [...Map.groupBy(facts.of(indicatorHit), ({ kind, value }) => `${kind} ${value}`)]
      .map(([key, all]) => {
        const hits = [...all.filter(showsUse), ...all.filter((hit) => !showsUse(hit))];
        // Only a hash stands for one file. At a listed path, a known program is still news.
        const same = hits.find(({ hashes = {}, value }) => Object.values(hashes).includes(value));
        const hashes = strongHashes(same?.hashes);
        return { key, observations: hits.slice(0, MAX_CITED), hits, hashes };
      }),
  checks: [
    knownGood,
    {
      id: "in-use",
      role: "establish",
      question: "Was the value in use on this machine, and not only mentioned or alike in name?",
      settle: ({ hits: [hit] }) =>
        showsUse(hit)
          ? holds(`${hit.class} has it as ${hit.seen_as}: ${hit.text}`, hit)
          : untestable(`${hit.class} has only a name or a mention: ${hit.text}`, hit),
    },
    {
      id: "second-source",
      role: "corroborate",
      question: "Does a source of another class have it too?",
      settle({ hits }) {
        const other = hits.find((hit) => hit.class !== hits[0].class);
        return other
          ? holds(`${other.class} has it as ${other.seen_as}: ${other.text}`, other)
          : untestable("No other source has it.");
      },
    },
    {
      id: "stale-indicator",
      role: "explain",
      question: "Is the value shared with harmless use, or out of date?",
      settle: ({ hits: [hit] }) => untestable(`Only whoever made ${hit.list} can say.`, hit),
    },
  ],
  describe({ hits }) {
    const [{ kind, value, list, path }] = hits;
    const places = Map.groupBy(hits, (hit) => `${hit.class} (${hit.seen_as})`);
    const more = places.size > 1 ? `, and ${places.size - 1} more` : "";
    const isFile = FILE_KINDS.includes(kind);
    return {
      title: `The ${kind} ${value} from ${list} is in ${places.keys().next().value}${more}`,
      severity: showsUse(hits[0]) ? "high" : "low",
      subject: { [kind]: value, ...isFile && kind !== "path" && path && { path } },
      time: hits.flatMap(({ time }) => time ?? []).sort()[0] ?? null,
      ...!isFile && { techniques: [kind === "email" ? "T1566" : "T1071"] },
      details: {
        list,
        ...!isFile && path && { program: path },
        seen: Object.fromEntries(Array.from(places, ([place, [first]]) => [place, first.count])),
      },
    };
  },
});
