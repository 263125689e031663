import { z } from "zod";

/** What was and was not examined: one row for each source. */
export const Coverage = z.strictObject({
  source: z.string(),
  kind: z.string(),
  status: z.enum(["read", "partial", "failed", "absent", "unsupported"]),
  records: z.number().int().nonnegative(),
  first: z.string().nullable(),
  last: z.string().nullable(),
  sha256: z.string().nullable(),
  note: z.string().nullable(),
  host: z.string().optional(),
});
export type Coverage = z.infer<typeof Coverage>;

/** The times of a source's oldest and newest records. */
export type Span = Pick<Coverage, "first" | "last">;

/** Whether something in this source may have been missed. */
export function isGap({ status }: Pick<Coverage, "status">): boolean {
  return status !== "read" && status !== "absent";
}

/** Whether something was examined, and nothing that we recognised went unread. */
export function isCovered(rows: Coverage[]): boolean {
  // A boot sector says how to read a volume, and nothing of what happened on it.
  return rows.some(({ status, kind }) => status === "read" && kind !== "boot") && !rows.some(isGap);
}
