import { logEvent, sigmaMatch } from "../../tools/events/observed.ts";
import { matchSigma } from "../../tools/events/tools.ts";
import type { Scope } from "../../tools/scope.ts";
import type { Call } from "../../tools/tool.ts";
import { defineRule, type Rule, untestable } from "../rule.ts";
import * as check from "./checks.ts";
import {
  addressIn,
  describeMatches,
  leadOf,
  leadsOf,
  type Match,
  type MatchLead,
} from "./leads.ts";
import * as remote from "./remote_checks.ts";

function survey(host: Scope, rules: string): Call[] {
  const hasEvents = host.providing(logEvent).length > 0 || host.has("memory");
  return hasEvents ? [matchSigma.call({ host: host.id, rules })] : [];
}

/** The rule for one file of `sigma/`. `apart` tells matches that are never the same episode. */
function bundled(
  kind: string,
  techniques: string[],
  checks: check.MatchCheck[],
  apart?: (match: Match) => unknown,
): Rule {
  return defineRule<MatchLead>({
    id: kind,
    kind,
    techniques,
    analyst: "disk",
    scope: "host",
    survey: (host) => survey(host, kind),
    raise: (facts) => leadsOf(facts.of(sigmaMatch), apart),
    checks: [check.recordsTheAct, ...checks],
    describe: describeMatches,
  });
}

const COMMAND = [check.startedByAgent(), check.secondLog, check.programRan()];

/** A user's rule names no innocent cause to rule out, so its matches stay anomalies. */
const userRules: Rule = defineRule<MatchLead>({
  id: "sigma",
  kind: "sigma",
  techniques: [],
  analyst: "disk",
  scope: "host",
  survey: (host) => survey(host, "user"),
  raise: (facts) =>
    [...Map.groupBy(facts.of(sigmaMatch), ({ file, rule }) => `${file}\0${rule}`)]
      .map(([rule, matches]) => leadOf(rule, matches)),
  checks: [{
    id: "innocent-cause",
    role: "explain",
    question: "Is there an innocent cause?",
    settle: ({ first }) => untestable(`${first.file} declares none that can be tested.`, first),
  }],
  describe: describeMatches,
});

export const rules: Rule[] = [
  bundled("powershell-obfuscation", ["T1059.001", "T1027.010"], COMMAND),
  bundled("download-cradle", ["T1105"], COMMAND),
  bundled("credential-dumping", ["T1003"], [check.notABackup, check.anotherProcess, ...COMMAND]),
  bundled("shadow-copy-deletion", ["T1490"], [
    check.startedByAgent("backup"),
    check.typedByHand,
    check.secondLog,
    check.programRan(),
  ]),
  bundled("log-clearing", ["T1070.001"], [
    check.imagePrepared,
    check.secondLog,
    check.programRan("wevtutil.exe"),
  ]),
  bundled("discovery-burst", ["T1082"], [check.startedByAgent()]),
  bundled(
    "password-spraying",
    ["T1110.003"],
    [remote.sharedAddress, remote.addressConnected],
    addressIn,
  ),
  bundled("kerberos-misuse", ["T1558"], COMMAND, addressIn),
  bundled("ntlm-misuse", ["T1550.002"], [], addressIn),
  bundled("lateral-movement", ["T1021"], [
    remote.cameFromOutside,
    remote.administratorsTool,
    check.secondLog,
    check.programRan(),
  ]),
  userRules,
];
