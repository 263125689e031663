// What was examined, and what was not.
import { FINDINGS } from "../custody/layout.ts";
import { type Coverage, isGap } from "../guard/coverage.ts";
import { type Block, code, headed, list, paragraph, section, table } from "./document.ts";
import { type Reported, sealsOf, toSecond, unfinishedIn } from "./reported.ts";
import { count, figure } from "./terminal_text.ts";

/** Of each table. A signed file has every row. */
const MAX_SOURCES = 500;

export function evidenceSection(run: Reported): Block[] {
  const files = run.case?.evidence ?? [];
  const registered = table(
    [["File", 6], ["Bytes", 3], ["SHA-256", 12]],
    files.slice(0, MAX_SOURCES).map((
      { path, size, sha256 },
    ) => [code(path), figure(size), code(sha256)]),
  );
  const custody = table(
    [["Time (UTC)", 4], ["Who", 4], ["What", 13]],
    (run.case?.custody ?? []).map(({ time, who, what }) => [toSecond(time), who, what]),
  );
  const listed = new Set(files.slice(0, MAX_SOURCES).map(({ path, sha256 }) => sha256 + path));
  const read = run.coverage.filter(({ status }) => status === "read" || status === "partial")
    .filter(({ source, sha256 }) => !listed.has(sha256 + source));
  const sources = table(
    [["Source", 6], ["Kind", 3], ["SHA-256", 12]],
    read.slice(0, MAX_SOURCES).map(({ source, kind, sha256 }) => [
      code(source),
      kind,
      sha256 ? code(sha256) : "Not hashed as a whole",
    ]),
  );
  return section("Evidence and hashes", [
    ...headed("Registered evidence", [...registered, ...further(files, "case.jsonl")]),
    ...headed("Chain of custody", custody),
    ...headed(run.case ? "Other sources read" : "Sources read", [...sources, ...further(read)]),
  ]);
}

export function coverageSection(run: Reported): Block[] {
  const { coverage } = run;
  const unrecognised = sealsOf(run).reduce((sum, seal) => sum + seal.unrecognised, 0);
  const read = coverage.filter(({ status }) => status === "read");
  const unread = [
    ...coverage.filter(isGap),
    ...coverage.filter(({ status }) => status === "absent"),
  ];
  const unknown = unrecognised > 0
    ? [`Not examined: ${count(unrecognised, "file")} of no kind that Probative reads.`]
    : [];
  const gaps = [
    ...list([...unfinishedIn(run), ...unknown]),
    ...table(
      [["Source", 7], ["Status", 3], ["Cause", 11]],
      unread.slice(0, MAX_SOURCES).map((row) => [code(row.source), row.status, remarks(row)]),
    ),
    ...further(unread),
  ];
  const whole = table(
    [["Source", 7], ["Records", 3], ["Span (UTC) and notes", 11]],
    read.slice(0, MAX_SOURCES).map((row) => [
      code(row.source),
      figure(row.records),
      remarks(row),
    ]),
  );
  return section("Coverage and gaps", [
    paragraph(
      "A source speaks only for the times that its records span. The lack of a finding says " +
        "nothing of other times, or of what could not be read.",
    ),
    ...headed("Gaps", gaps),
    ...headed("Read whole", [...whole, ...further(read)]),
  ]);
}

function remarks({ first, last, note }: Coverage): string {
  const span = first && last ? [...new Set([first, last].map(toSecond))].join(" to ") : null;
  return [span, note].filter(Boolean).join("; ");
}

function further({ length }: unknown[], file = FINDINGS): Block[] {
  const more = count(length - MAX_SOURCES, "more", "more");
  return length > MAX_SOURCES ? [paragraph(code(file), ` lists ${more}.`)] : [];
}
