// Why a finding has its verdict. Each check leads to the bytes that it rests on.
import { badge, button, el, toSecond } from "./dom.js";

/** A check is listed under the first that takes it. */
const GROUPS = [
  ["Shown by", "holds", ["establish", "corroborate"]],
  ["Against", "holds", ["contradict"]],
  ["Resolved", "holds", ["tiebreak"]],
  ["Innocent cause", "holds", ["explain"]],
  ["Could not be tested", "untestable"],
  ["Conditions met", "holds"],
  ["Innocent causes ruled out", "refuted", ["explain"]],
  ["Asked, and not so", "refuted"],
];

/** `cite` shows a citation, by its number. */
export function reasoningOf(detail, cite) {
  const { decisions, commentary, subject, members, changes, unmet, checks, observations } = detail;
  const grouped = Map.groupBy(
    checks,
    ({ result, role }) =>
      GROUPS.find(([, ended, roles = [role]]) => ended === result && roles.includes(role)),
  );
  const checkOf = ({ question, reason, observations: cited }) => {
    const firsts = Map.groupBy(cited.map((at) => observations[at]), ({ origin }) => origin);
    const links = [...firsts].map(([origin, [{ citations: [first] }]]) =>
      first && button(".chip", () => cite(first.at), origin)
    );
    return el(".check", el(".question", question), el(".reason", reason, links));
  };
  return [
    section("Decisions", decisions.toReversed().map(decisionOf)),
    section("A model's words, which no rule has checked", commentary ? [el("p", commentary)] : []),
    section("Times changed", changes.length > 0 ? [changesOf(changes)] : []),
    section("Not confirmed, because", unmet.map((gate) => el("p", gate))),
    GROUPS.map((group) => section(group[0], (grouped.get(group) ?? []).map(checkOf))),
    section("Subject", [fieldsOf(subject)]),
    section("Members", members.map((member) => el("p.mono", member))),
  ];
}

export function fieldsOf(rows) {
  return el("dl", rows.map(([name, value]) => [el("dt", name), el("dd", value)]));
}

function section(title, items) {
  return items.length > 0 && [el("h3", title), items];
}

function decisionOf({ state, verdict, by, ts, reason, run }) {
  const when = el("span.faint", ` by ${by}, ${toSecond(ts)} UTC, as ${verdict} in ${run}`);
  return el("p.decision", badge(state), when, reason && el("span.why", reason));
}

function changesOf(changes) {
  const parts = (value) => value.split(/(?=T)/).map((part) => el("span.part", part));
  const time = (side, value) => el("td", el(`span.mono.${side}`, parts(value ?? "unknown")));
  const writes = Map.groupBy(changes, ({ at, lsn }) => `${at} ${lsn}`);
  return el(
    "table",
    el("tr", ["", "Was", "Set to"].map((name) => el("th", name))),
    [...writes.values()].map((write) => {
      const [{ at, lsn }] = write;
      const made = `Written at ${at ?? "an unknown time"}${lsn ? `, LSN ${lsn}` : ""}`;
      return [
        write.map(({ field, from, to }) =>
          el("tr", el("th", field), time("from", from), time("to", to))
        ),
        el("tr", el("td"), Object.assign(el("td.faint", made), { colSpan: 2 })),
      ];
    }),
  );
}
