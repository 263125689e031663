import bundled from "./fingerprints.json" with { type: "json" };
import { type Fingerprint, FingerprintSet, type Trait } from "./fingerprint_set.ts";

export type Match = Pick<Fingerprint, "id" | "mechanism" | "examples"> & { score: number };

/** Finds the closest of the bundled fingerprints and those in the JSON of a user's own set. */
export function matcher(own?: string): (traits: Trait[]) => Match {
  const known = [bundled, ...own ? [JSON.parse(own)] : []]
    .flatMap((set) => FingerprintSet.parse(set).fingerprints);
  return (traits) =>
    known.map(({ present, absent, ...named }) => {
      const weight = (weights: Fingerprint["present"], seen?: boolean): number =>
        Object.entries(weights)
          .filter(([trait]) => seen === undefined || traits.includes(trait as Trait) === seen)
          .reduce((sum, [, value]) => sum + value, 0);
      const share = (weight(present, true) + weight(absent, false)) /
        (weight(present) + weight(absent));
      return { ...named, score: Math.floor(share * 100) / 100 };
    }).reduce((best, match) => match.score > best.score ? match : best);
}
