import type { Correlation } from "./rules.ts";

/** An event that one of a correlation's rules matched. */
export interface Occurrence {
  instant: number;
  /** Of the field whose distinct values are counted. */
  value?: string;
}

/**
 * The bursts among one group's occurrences, which are in order of time. The window slides, so a
 * burst is found wherever it falls, and windows that overlap make one burst.
 */
export function burstsIn<T extends Occurrence>(occurrences: T[], rule: Correlation): T[][] {
  const bursts: [first: number, last: number][] = [];
  const values = new Map<string | undefined, number>();
  let first = 0;
  occurrences.forEach(({ instant, value }, last) => {
    values.set(value, (values.get(value) ?? 0) + 1);
    while (instant - occurrences[first].instant > rule.milliseconds) {
      const leaving = occurrences[first++].value;
      if (values.get(leaving) === 1) values.delete(leaving);
      else values.set(leaving, values.get(leaving)! - 1);
    }
    if ((rule.counted ? values.size : last - first + 1) < rule.atLeast) return;
    const open = bursts.at(-1);
    if (open && open[1] >= first) open[1] = last;
    else bursts.push([first, last]);
  });
  return bursts.map(([first, last]) => occurrences.slice(first, last + 1));
}
