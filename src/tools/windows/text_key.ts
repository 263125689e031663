import type { Citation } from "../observation.ts";

/** A key with its values as text, which is what hives and their exports have in common. */
export interface TextKey {
  /** `registry:system`. */
  class: string;
  /** From the hive's root. */
  path: string;
  written: string | null;
  /** The owner of a user's hive. */
  user?: string;
  values: TextValue[];
  citations: Citation[];
}

interface TextValue {
  name: string;
  text: string;
  citations: Citation[];
}

/** The values of these names that are not empty. */
export function valuesOf(key: TextKey, ...names: string[]): (TextValue | undefined)[] {
  return names.map((wanted) =>
    key.values.find((value) => value.name.toLowerCase() === wanted.toLowerCase() && value.text)
  );
}

export function citing(key: TextKey, ...values: (TextValue | undefined)[]): Citation[] {
  return [...new Set([key, ...values].flatMap((part) => part?.citations ?? []))];
}

/** Values that an export gives as fields of one row, which the key itself cites. */
export function textValues(texts: Record<string, string>): TextValue[] {
  return Object.entries(texts).map(([name, text]) => ({ name, text, citations: [] }));
}
