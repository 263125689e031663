import { carvedProgram } from "../../tools/content/observations.ts";
import { isMemoryImage, isWiped, lostItsStart } from "../../tools/content/reasons.ts";
import { carvePrograms, matchCarvedEvents } from "../../tools/content/tools.ts";
import type { Observed } from "../../tools/observation.ts";
import type { Scope } from "../../tools/scope.ts";
import { rules as eventRules } from "../events/rules.ts";
import { type CheckSpec, defineRule, type Lead, type Rule, untestable } from "../rule.ts";

const MAX_MEMBERS = 100;

interface RemnantLead extends Lead {
  programs: Observed<typeof carvedProgram>[];
}

/** A partition has no file system, yet holds programs in the clear: so it is not encrypted. */
export const wipedVolume: Rule = defineRule<RemnantLead>({
  id: "wiped-volume",
  kind: "volume-wipe",
  techniques: ["T1561.002"],
  analyst: "disk",
  scope: "host",
  survey: (host) =>
    host.sources.filter((source) => isWiped(source, host)).map(({ id }) =>
      carvePrograms.call({ host: host.id, source: id })
    ),
  raise: (facts) =>
    [...Map.groupBy(facts.of(carvedProgram), ({ space }) => space)]
      .map(([key, programs]) => ({ key, observations: programs.slice(0, MAX_MEMBERS), programs })),
  checks: [{
    id: "never-formatted",
    role: "explain",
    question: "Was the partition made over older data and never formatted?",
    settle: () => untestable("The image does not say. Ask how the disk was used."),
  }],
  describe: ({ key, programs }) => ({
    title: `${key} has no file system, and still holds Windows programs (${programs.length})`,
    severity: "high",
    subject: { source: key },
    time: null,
    details: {
      programs: programs.slice(0, MAX_MEMBERS)
        .map(({ id, size, hashes }) => ({ id, size, sha256: hashes.sha256 })),
    },
  }),
});

const ownLog: CheckSpec<Lead> = {
  id: "own-log",
  role: "gate",
  question: "Is the event known to come from one of this machine's own logs?",
  settle: () =>
    untestable("It was carved, and could be from a copied log or an earlier use of the disk."),
};

/** Whether a log was cleared is for the tool to learn. */
function mayNeedCarving(host: Scope): boolean {
  return (host.has("ntfs") && host.has("evtx")) ||
    host.sources.some((one) => isMemoryImage(one) || isWiped(one, host) || lostItsStart(one));
}

/** Each rule about events, with all its checks, on the events that only carving finds. */
export const carvedEventRules: Rule[] = eventRules.map((rule) => ({
  ...rule,
  id: `carved-${rule.id}`,
  survey: (host) =>
    mayNeedCarving(host)
      ? [matchCarvedEvents.call({
        host: host.id,
        rules: rule.id === "sigma" ? "user" : rule.id,
        called_for: true,
      })]
      : [],
  checks: [...rule.checks, ownLog],
  describe(lead, settled) {
    const said = rule.describe(lead, settled);
    return {
      ...said,
      title: `${said.title}, in a carved event`,
      details: { ...said.details, carved: true },
    };
  },
}));
