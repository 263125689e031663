import type { Cells } from "../../formats/table/layout.ts";
import type { Citation } from "../observation.ts";
import type { PLASO } from "./layouts.ts";

/** A row of a plaso timeline. A field's type depends on the kind of row, so some come raw. */
export type Row = Cells<typeof PLASO> & { time: string | null; citations: Citation[] };

/** The time of the row, among those of one record, whose description matches. */
export function timeMeaning(rows: Row[], description: RegExp): string | null {
  return rows.find(({ meaning }) => description.test(meaning))?.time ?? null;
}

export function numberOf(raw: unknown): number | undefined {
  return /^-?\d+$/.test(String(raw)) ? Number(raw) : undefined;
}

export function listOf(raw: unknown): unknown[] {
  return Array.isArray(raw) ? raw : [];
}
