// What to do next. Each step names the findings or the gap that it follows from.
import { isGap } from "../guard/coverage.ts";
import type { Finding } from "../guard/finding.ts";
import { type Tactic, techniqueOf } from "./attack.ts";
import { type Block, section, table, type Text } from "./document.ts";
import { named, type Reported, standing, unfinishedIn } from "./reported.ts";
import { count } from "./terminal_text.ts";

const BY_TACTIC: Record<Tactic, string> = {
  "Initial Access":
    "Ask the owners of the accounts or messages concerned whether they know of this, and search other systems for the same origin.",
  "Execution":
    "Establish whether the commands were authorised. Preserve and analyse what they ran, and search other hosts for it.",
  "Persistence":
    "Preserve the entries that start by themselves and their programs. Remove those that nobody authorised, and search other hosts for them.",
  "Privilege Escalation":
    "Review the rights of the accounts concerned, and treat what they could reach as exposed.",
  "Defense Evasion":
    "Preserve and analyse the files and processes concerned, and do not rely on this host's own records alone.",
  "Credential Access":
    "Unless this was authorised, reset the credentials that were exposed or tried, and review their later use.",
  "Discovery": "Establish who used the session, and review what it did next.",
  "Lateral Movement":
    "Collect evidence from the hosts at both ends, and review the accounts that were used.",
  "Collection": "Establish what the gathered files held, and whether they left the host.",
  "Command and Control":
    "Identify the program and the remote party. Unless they are authorised, isolate the host, block the address, and search network logs for it.",
  "Exfiltration":
    "Establish what was transferred and to whom. Preserve the device or the network logs, and take advice on any duty to notify.",
  "Impact":
    "Isolate the host and protect its backups. Establish what was lost, and restore only from a copy that is older than the event.",
};

const ERASED =
  "Establish what the erased files were, and whether erasing them was authorised. Look for copies in backups and shadow copies.";

/** These take the place of their tactic's. */
const BY_TECHNIQUE: Record<string, string> = {
  "T1070":
    "Look for the missing records in shadow copies and backups, and treat the time before the removal as uncovered.",
  "T1070.001": "Obtain the cleared period from forwarded logs, backups or shadow copies.",
  "T1485": ERASED,
  "T1070.004": ERASED,
  "T1070.006":
    "Do not rely on the times concerned as they now stand. A recovered time is what stood before, and may itself have been set. Establish which account and program were active at each change.",
};

export function recommendationSection(run: Reported): Block[] {
  const findings = standing(run);
  const anomalies = findings.filter(({ verdict }) => verdict === "anomaly");
  const established = findings.filter(({ verdict }) => verdict !== "anomaly");
  const provisional = established.filter(({ verdict }) => verdict === "provisional");
  const steps = established.flatMap((finding) =>
    [...new Set(finding.techniques.flatMap(adviceOn))].map((advice) => ({ advice, finding }))
  );
  const because = (advice: string, findings: Finding[]): Text[][] =>
    findings.length > 0 ? [[advice, named(findings)]] : [];
  const gaps = run.coverage.filter(isGap).length;
  const again = "Collect again, or examine by other means, the sources that were not read whole.";
  const rows = [
    ...[...Map.groupBy(steps, ({ advice }) => advice)]
      .flatMap(([advice, group]) => because(advice, group.map(({ finding }) => finding))),
    ...because(
      "Before relying on a provisional finding, settle what leaves it short of confirmed.",
      provisional,
    ),
    ...because(
      "Have an examiner look into each anomaly. None is established, so take no action on one alone.",
      anomalies,
    ),
    ...gaps > 0 ? [[again, count(gaps, "gap")]] : [],
    ...unfinishedIn(run).length > 0
      ? [["Remove what cut the work short, and investigate again.", "Unfinished work"]]
      : [],
  ];
  return section("Recommendations", table([["Step", 16], ["Follows from", 5]], rows));
}

function adviceOn(id: string): string[] {
  const { tactic } = techniqueOf(id);
  return tactic ? [BY_TECHNIQUE[id] ?? BY_TACTIC[tactic]] : [];
}
