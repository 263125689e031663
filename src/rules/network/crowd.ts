import type { Lead } from "../rule.ts";

/** From this many on, leads that are alike tell more together than one by one. */
export const CROWD = 5;
const MAX_CITED = 20;

export interface Crowd<L> extends Lead {
  /** All the leads that this one stands for, where there are many. It is the first of them. */
  crowd?: L[];
}

/** Makes one lead of many that are `alike`, so that they do not bury the rest. */
export function crowded<L extends Crowd<L>>(
  leads: L[],
  alike: (lead: L) => string | undefined,
): L[] {
  return [...Map.groupBy(leads, alike)].flatMap(([key, crowd]) => {
    if (key === undefined || crowd.length < CROWD) return crowd;
    const observations = crowd.slice(0, MAX_CITED).flatMap((lead) => lead.observations);
    return { ...crowd[0], key, observations, crowd };
  });
}
