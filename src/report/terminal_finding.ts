import type { Change, Check, Finding, Verdict } from "../guard/finding.ts";
import { atMost, harmless, labelled, plain, type Style, styled, table } from "./terminal_text.ts";

const COLOURS: Record<Verdict, Style> = {
  confirmed: "red",
  provisional: "yellow",
  anomaly: "cyan",
  explained: "green",
  clean: "green",
};

/** A finding on one line. */
export function headline({ id, verdict, title, inferred }: Finding): string {
  const origin = inferred ? "(inferred by a model) " : "";
  const label = styled(COLOURS[verdict], verdict.toUpperCase());
  return `${styled("bold", id)}  ${label}  ${origin}${harmless(title)}`;
}

/** What happened, what shows it, what was ruled out, and what keeps it from `confirmed`. */
export function describeFinding(finding: Finding): string {
  const { kind, severity, techniques, confidence, checks, changes = [], members = [] } = finding;
  const having = (result: Check["result"], ...roles: Check["role"][]): Check[] =>
    checks.filter((check) => check.result === result && roles.includes(check.role));
  const attributed = ({ classes, reason }: Check): string =>
    classes.length > 0 ? `${reason} [${classes.join(", ")}]` : reason;
  const ruledOut = having("refuted", "explain").map(({ id }) => id).join(", ");
  const nature = [kind, `${severity} severity`, `confidence ${confidence}`, ...techniques];
  const timed = finding.time && !changes.some(({ at }) => at) ? [finding.time] : [];

  const rows = [
    ["Kind", nature.join(", ")],
    ["Subject", describeFields(finding.subject)],
    ...labelled("Members", atMost(3, members.map(describeFields))),
    ...labelled("When", timed),
    ...labelled("Change", atMost(12, describeChanges(changes))),
    ...labelled("Shown by", having("holds", "establish", "corroborate").map(attributed)),
    ...labelled("Against", having("holds", "contradict").map(attributed)),
    ...labelled("Resolved", having("holds", "tiebreak").map(attributed)),
    ...labelled("Cause", having("holds", "explain").map(attributed)),
    ...labelled("Ruled out", ruledOut ? [ruledOut] : []),
    ...labelled("Unconfirmed", finding.unmet.map((gate) => withReason(gate, checks))),
  ];
  return `${headline(finding)}\n${table(rows, "  ")}`;
}

/** The path first, then the other fields by name. */
function describeFields({ path, ...fields }: Record<string, unknown>): string {
  const others = Object.entries(fields).filter(([, value]) => value !== null)
    .map(([name, value]) => `${name} ${plain(value)}`).join(", ");
  const text = typeof path !== "string" ? others : others ? `${path} (${others})` : path;
  return text.length > 400 ? `${text.slice(0, 400)}…` : text;
}

/** The fields that one write changed, then when it was made. */
function describeChanges(changes: Change[]): string[] {
  const writes = Map.groupBy(changes, ({ at, lsn }) => `${at} ${lsn}`);
  return [...writes.values()].flatMap((write) => {
    const [{ at, lsn }] = write;
    const moves = write.map(({ field, from, to }) =>
      `${field.padEnd(8)} ${from ?? "unknown"} → ${to ?? "unknown"}`
    );
    return [...moves, `set at   ${at ?? "an unknown time"}${lsn ? `, LSN ${lsn}` : ""}`];
  });
}

/** The guard names a check by its id. The check itself says why. */
export function withReason(gate: string, checks: Check[]): string {
  const check = checks.find(({ id }) => gate.endsWith(`: ${id}`));
  return check ? `${gate}. ${check.reason}` : gate;
}
