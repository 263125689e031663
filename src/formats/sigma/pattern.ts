// A pattern is a string in which Unicode's noncharacters, which no text uses, are the wildcards.
export const ANY = "\ufdd0";
const ONE = "\ufdd1";
const DASH = "\ufdd2";
const WILDCARD = /[\ufdd0-\ufdd2]/;

/** A backslash escapes `*`, `?` and itself, and before anything else is only a backslash. */
export function parsePattern(value: string): string {
  return value.replace(
    /\\([\\*?])|[*?]/g,
    (found: string, escaped?: string) => escaped ?? (found === "*" ? ANY : ONE),
  );
}

export function hasWildcard(pattern: string): boolean {
  return WILDCARD.test(pattern);
}

/** Lets the dash or slash that starts an option be any that Windows programs accept. */
export function withAnyDash(pattern: string): string {
  return pattern.replace(/\B[-/]\b/g, DASH);
}

/** The longest text that every match holds. */
export function longestLiteral(pattern: string): string {
  return pattern.split(WILDCARD).reduce((best, part) => part.length > best.length ? part : best);
}

/** A test for a whole value. It never backtracks over a `*`, so no value can make it hang. */
export function matcherOf(pattern: string): (value: string) => boolean {
  const parts = pattern.split(ANY);
  if (!parts.some(hasWildcard)) {
    const [first, second, third] = parts;
    if (parts.length === 1) return (value) => value === first;
    if (parts.length === 2 && !second) return (value) => value.startsWith(first);
    if (parts.length === 2 && !first) return (value) => value.endsWith(second);
    if (parts.length === 3 && !first && !third) return (value) => value.includes(second);
  }
  let steps: RegExp[] | undefined;
  return (value) => {
    steps ??= parts.map((part, i) => {
      const source = RegExp.escape(part).replaceAll(ONE, ".").replaceAll(DASH, "[-/–—―]");
      return new RegExp(i === parts.length - 1 ? `${source}$` : source, i === 0 ? "suy" : "sug");
    });
    let at = 0;
    for (const step of steps) {
      step.lastIndex = at;
      if (!step.test(value)) return false;
      at = step.lastIndex;
    }
    return true;
  };
}
