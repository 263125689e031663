// A fleet's summary as a document, and the wording that it shares with the terminal.
import type { KeyName } from "../custody/key.ts";
import { Verdict } from "../guard/finding.ts";
import {
  type Block,
  code,
  type Document,
  headed,
  list,
  paragraph,
  section,
  table,
  type Text,
} from "../report/document.ts";
import { toSecond } from "../report/reported.ts";
import { count } from "../report/terminal_text.ts";
import {
  coverageOf,
  filesOf,
  hostsOf,
  NO_LEAD,
  originOf,
  outcomeOf,
  pathOf,
  RARE_TYPES,
} from "./terminal.ts";
import type { HostRow } from "./ranking.ts";
import { type Capped, MIN_COMPARED, type Rarities, type Summary } from "./summary.ts";

const MAX_ROWS = 200;
const MAX_REASONS = 4;

export function composeFleet(summary: Summary, key: KeyName): Document {
  const signer = key.class === "demo" ? "--demo-key" : "--public-key SIGNER.pub";
  const demo = "It is signed with the public demo key, under which nothing is confirmed.";
  const gaps = "What was not read may hold more, and is missing from every comparison here.";
  return {
    title: `Fleet report: ${count(summary.hosts.length, "host")}`,
    footer: `Sealed with key ${key.id}`,
    blocks: [
      paragraph(outcomeOf(summary)),
      ...summary.complete ? [] : [notice("Incomplete", gaps)],
      ...key.class === "demo" ? [notice("Demo key", demo)] : [],
      ...section("Hosts by rank", ranking(summary.hosts)),
      ...section("Shared indicators", shared(summary)),
      ...section("Logons between hosts", logons(summary)),
      ...section("Rare across hosts", [
        paragraph(
          "Each is on one host, or on at most 5% of the hosts that list any of its type. Rare is " +
            `not bad: it is where to look. A type needs ${MIN_COMPARED} hosts to be compared.`,
        ),
        ...summary.rare.flatMap(rare),
        ...summary.rare.length > 0 ? [] : [paragraph("What was read lists none to compare.")],
      ]),
      ...section("Coverage by host", coverage(summary.hosts)),
      ...section("How to verify", [
        paragraph("Each host has its own report, in ", code("hosts/NAME/report.html"), "."),
        {
          type: "commands",
          lines: [
            `probative verify DIR ${signer}`,
            `probative verify DIR ${signer} --evidence FOLDER`,
          ],
        },
      ]),
    ],
  };
}

function notice(label: string, text: string): Block {
  return { type: "notice", label, text };
}

function ranking(hosts: HostRow[]): Block[] {
  const rows = hosts.flatMap(({ name, findings, reasons, status, gaps }, at): Text[][] => {
    const counts = Verdict.options.toReversed()
      .flatMap((verdict) => findings[verdict] ? `${findings[verdict]} ${verdict}` : []);
    const why: Text[] = [
      ...reasons.slice(0, MAX_REASONS).map((
        { verdict, id, title },
      ) => [{ verdict }, ` ${id} ${title}`]),
      ...status === "complete" ? [] : [`${status.toUpperCase()}: ${gaps[0]}`],
    ];
    const [first = NO_LEAD, ...more] = why;
    return [
      [String(at + 1), code(name), counts.join(", "), first],
      ...more.map((reason) => ["", "", "", reason]),
    ];
  });
  return table([["Rank", 1], ["Host", 3], ["Findings", 3], ["Why", 10]], rows);
}

function coverage(hosts: HostRow[]): Block[] {
  const rows = hosts.map((host) => [
    code(filesOf(host)),
    host.status,
    coverageOf(host),
    [
      ...host.gaps,
      ...host.unrecognised
        ? [`${count(host.unrecognised, "file")} of no kind that Probative reads`]
        : [],
    ].join("; "),
  ]);
  return table([["Host", 2], ["Status", 2], ["Sources", 6], ["Not covered", 6]], rows);
}

function shared({ shared }: Summary): Block[] {
  return capped(
    shared,
    "No indicator from one host's findings was seen on another.",
    (rows) =>
      table(
        [["Type", 1], ["Value", 6], ["In findings on", 3], ["Also on", 3]],
        rows.map((row) => [row.type, code(row.value), hostsOf(row.hosts), hostsOf(row.also_on)]),
      ),
  );
}

function rare(rarities: Rarities): Block[] {
  const { type, compared } = rarities;
  const none = compared < MIN_COMPARED ? "Too few hosts to compare." : "None is rare.";
  const blocks = capped(rarities, none, (rows) =>
    table(
      [["What", 6], ["Program", 5], ["Hosts", 2]],
      rows.map(({ value, path, hosts }) => [code(value), code(path), hostsOf(hosts)]),
    ));
  return headed(`${RARE_TYPES[type]}, among ${count(compared, "host")}`, blocks);
}

function logons({ hosts, logons: { hops, paths } }: Summary): Block[] {
  const logged = hosts.filter(({ coverage: { evtx } }) => evtx?.read || evtx?.partial).length;
  const listed = paths.rows.map(pathOf);
  const unlisted = paths.total - listed.length;
  return [
    paragraph(
      "Remote logons that succeeded, without machines' own accounts. The origin is what the " +
        "client claimed or the address it used. A path shows that the logons happened in that " +
        "order, not that one person made them. " +
        `Event logs were read on ${logged} of ${count(hosts.length, "host")}.`,
    ),
    ...headed(
      "Paths from hosts with established findings",
      list([...listed, ...unlisted > 0 ? [`and ${count(unlisted, "more", "more")}`] : []]),
    ),
    ...capped(hops, "What was read shows none.", (rows) =>
      table(
        [["From", 3], ["To", 2], ["Account", 3], ["Type", 1], ["Logons", 2], ["First (UTC)", 3], [
          "Last (UTC)",
          3,
        ]],
        rows.map((hop) => [
          originOf(hop),
          hop.to,
          code(hop.user),
          String(hop.logon_type),
          String(hop.count),
          toSecond(hop.first),
          toSecond(hop.last),
        ]),
      )),
  ];
}

/** The first rows, and how many there are in all. */
function capped<T>(
  { total, rows }: Capped<T>,
  none: string,
  show: (rows: T[]) => Block[],
): Block[] {
  if (total === 0) return [paragraph(none)];
  const more = `The first ${MAX_ROWS} of ${count(total, "row")}. fleet.json has ${rows.length}.`;
  return [...show(rows.slice(0, MAX_ROWS)), ...total > MAX_ROWS ? [paragraph(more)] : []];
}
