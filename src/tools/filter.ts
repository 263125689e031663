import { z } from "zod";
import { baseName } from "../formats/text.ts";
import { parseTime } from "../formats/time.ts";
import type { Observation } from "./observation.ts";

export const HostArgument = z.string().optional()
  .describe("A host from discover_evidence. Needed when there are several.");
export const VolumeArgument = z.string().optional()
  .describe("A volume from discover_evidence. Needed when there are several.");
export const SourceArgument = z.string().describe("A source or file id from discover_evidence.");

/** The arguments that narrow any list of observations. */
export const FILTER = {
  kinds: z.array(z.string()).optional().describe("Only sources of these kinds, such as prefetch."),
  names: z.array(z.string()).optional().describe("Only these file names, in any case."),
  contains: z.string().optional().describe("Only rows with this text in a field, in any case."),
  from: z.iso.datetime({ offset: true }).optional().describe(
    "Only rows at or after this time, such as 2024-05-01T00:00:00Z.",
  ),
  to: z.iso.datetime({ offset: true }).optional().describe("Only rows at or before this time."),
};
export type Filter = z.infer<z.ZodObject<typeof FILTER>>;

/** A test for the rows that a filter keeps. `kinds` is the caller's to apply, to the sources. */
export function matching(filter: Filter): (observation: Observation) => boolean {
  const names = filter.names && new Set(filter.names.map((name) => name.toLowerCase()));
  const text = filter.contains?.toLowerCase();
  const [from, to] = [filter.from, filter.to].map((time) => time ? parseTime(time) : undefined);
  const within = (time: bigint): boolean => time >= (from ?? time) && time <= (to ?? time);
  return (observation) =>
    (!names || names.has(baseName(observation.path ?? "").toLowerCase())) &&
    (!(filter.from ?? filter.to) || (!!observation.time && within(parseTime(observation.time)))) &&
    (!text || holdsText({ ...observation, citations: null, type: null, class: null }, text));
}

function holdsText(value: unknown, text: string): boolean {
  if (value === null || value === undefined) return false;
  if (typeof value !== "object") return String(value).toLowerCase().includes(text);
  return Object.values(value).some((field) => holdsText(field, text));
}
