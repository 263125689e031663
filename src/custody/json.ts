import canonicalize from "canonicalize";

/** The RFC 8785 form of a value. */
export function canonical(value: object): string {
  return canonicalize(value) as string;
}

/** Whether two JSON values are equal, whatever the order of their keys. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b;
  if (Array.isArray(a) || Array.isArray(b)) {
    return Array.isArray(a) && Array.isArray(b) && a.length === b.length &&
      a.every((item, at) => sameJson(item, b[at]));
  }
  const keys = Object.keys(a) as (keyof object)[];
  return keys.length === Object.keys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && sameJson(a[key], b[key]));
}

/**
 * The value as plain JSON that RFC 8785 accepts. An unpaired surrogate that a parser let through is
 * spelled as in file names, `<U+D800>`, so that hostile text cannot keep a run from being sealed.
 */
export function wellFormed<T>(value: T): T {
  const spell = (escape: string, unit?: string): string =>
    unit ? `<U+${unit.toUpperCase()}>` : escape;
  return JSON.parse(JSON.stringify(value).replace(/\\\\|\\u(d[89a-f][0-9a-f]{2})/g, spell));
}
