// The `export` command's work.
import type { Services } from "../clerk/agent_link.ts";
import { ensureWritable, writeNew } from "../clerk/export_file.ts";
import { type TimelineJob, writeTimeline } from "../clerk/export_timeline.ts";
import type { ReadingOptions } from "../clerk/session.ts";
import { isGap } from "../guard/coverage.ts";
import { TIMELINE_FORMATS, type TimelineFormat } from "../tools/timeline/layouts.ts";
import { findingAlerts, findingLines, findingsCsv, navigatorLayer } from "./export_findings.ts";
import { stixBundle } from "./export_stix.ts";
import { type Opened, type OpenOptions, openReported } from "./open.ts";
import { caveatsOf } from "./section_summary.ts";
import { harmless, harmlessJson } from "./terminal_text.ts";

/** The formats that need no evidence. */
const OF_FINDINGS = {
  "findings-csv": findingsCsv,
  "findings-ecs": findingAlerts,
  "indicators": (
    { indicators }: Opened,
  ): string[] => [...new Set(indicators.map(({ value }) => `${harmless(value)}\n`))],
  "stix": (run: Opened): string[] => [harmlessJson(stixBundle(run, run.indicators)), "\n"],
  "navigator": (run: Opened): string[] => [harmlessJson(navigatorLayer(run)), "\n"],
};

export const EXPORT_FORMATS: string[] = [...TIMELINE_FORMATS, ...Object.keys(OF_FINDINGS)];

export interface ExportOptions extends OpenOptions, ReadingOptions, Pick<Services, "progress"> {
  format: TimelineFormat | keyof typeof OF_FINDINGS;
  out: string;
  /** For a bare run's timeline. A case knows where its evidence is. */
  evidence?: string;
}

interface Exported {
  caveats: [label: string, text: string][];
  /** What a timeline lacks, in whole or in part, and why. */
  gaps: string[];
}

export async function exportTo(name: string, options: ExportOptions): Promise<Exported> {
  const { format, out, evidence } = options;
  const run = openReported(name, options);
  if (evidence !== undefined) {
    if (run.case) throw new Error("A case knows where its evidence is. Leave out --evidence.");
    run.evidence.push({ path: evidence, prefix: "" });
  }
  ensureWritable(
    out,
    run.evidence.map(({ path }) => path),
    run.coverage.map(({ source }) => source),
  );
  const gaps: string[] = [];
  await writeNew(out, async (partial) => {
    if (!isTimeline(format)) return OF_FINDINGS[format](run).join("");
    for (const job of timelineJobs(run, format)) {
      const lacking = (await writeTimeline(job, partial, options)).filter(isGap);
      gaps.push(...lacking.map((row) => `${job.prefix}${row.source}  ${row.status}: ${row.note}`));
    }
    gaps.push(...(run.case?.unexamined ?? []).map((item) => `${item}  not examined`));
    return findingLines(run, format).join("");
  });
  return { caveats: caveatsOf(run), gaps };
}

function isTimeline(format: string): format is TimelineFormat {
  return TIMELINE_FORMATS.some((known) => known === format);
}

function timelineJobs(run: Opened, format: TimelineFormat): TimelineJob[] {
  return run.runs.map(({ seal, prefix }, index) => {
    const evidence = run.evidence.find((item) => item.prefix === prefix)?.path;
    if (!evidence) {
      throw new Error("A timeline is read from the evidence. Give it with --evidence.");
    }
    const own = run.coverage.filter(({ source }) => source.startsWith(prefix));
    const sources = new Set(own.map(({ source }) => source.slice(prefix.length)));
    return { evidence, seal: seal!, sources, format, prefix, first: index === 0 };
  });
}
