// The `report` command's work.
import { type Content, ensureWritable, writeNew } from "../clerk/export_file.ts";
import { compose } from "./compose.ts";
import type { Document } from "./document.ts";
import { renderHtml } from "./html.ts";
import { renderMarkdown } from "./markdown.ts";
import { type OpenOptions, openReported } from "./open.ts";
import { caveatsOf } from "./section_summary.ts";

export const RENDERERS = {
  md: renderMarkdown,
  html: renderHtml,
  pdf: async (document: Document): Promise<Content> =>
    (await import("./pdf.ts")).renderPdf(document),
};

export interface ReportOptions extends OpenOptions {
  format: keyof typeof RENDERERS;
  out: string;
}

/** Verifies a run or a case, and writes its report. Gives what the report says at its top. */
export async function writeReport(
  name: string,
  options: ReportOptions,
): Promise<[label: string, text: string][]> {
  const run = openReported(name, options);
  ensureWritable(
    options.out,
    run.evidence.map(({ path }) => path),
    run.coverage.map(({ source }) => source),
  );
  await writeNew(options.out, () => RENDERERS[options.format](compose(run)));
  return caveatsOf(run);
}
