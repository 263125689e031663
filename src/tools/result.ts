import { z } from "zod";
import { Coverage } from "../guard/coverage.ts";
import type { Observation } from "./observation.ts";

/** What every tool call returns, and what `results/` keeps. */
export const ToolResult = z.strictObject({
  observations: z.array(z.looseObject({ type: z.string(), class: z.string() })),
  total: z.number().int().describe("Rows on all pages."),
  next: z.number().int().nullable().describe("The `offset` of the next page."),
  summary: z.record(z.string(), z.unknown()).optional(),
  gaps: z.array(Coverage.pick({ source: true, status: true, note: true }))
    .describe("Sources that were not read whole, so that absence from them proves nothing."),
  error: z.string().optional().describe("Why the call failed."),
});
export type ToolResult =
  & Omit<z.infer<typeof ToolResult>, "observations">
  & { observations: Observation[] };
