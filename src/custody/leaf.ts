// What the clerk that makes a leaf and the verifier that checks it must agree on.
import type { Draft, KeyClass } from "../guard/finding.ts";
import { confidenceSteps, guard } from "../guard/guard.ts";
import { canonical } from "./json.ts";
import type { Key } from "./key.ts";
import type { Leaf } from "./schemas.ts";

/** The finding that a draft's checks and observations support, whatever it claims. */
export function supported({ finding, observations }: Draft, key: KeyClass): Draft["finding"] {
  const steps = confidenceSteps(finding.checks);
  const checks = finding.checks.map((check, index) => ({
    ...check,
    classes: [...new Set(check.observations.map((cited) => observations[cited].class))].sort(),
    confidence: steps[index],
  }));
  // Only a rule can establish an event, so a model's own finding stops at `anomaly`.
  const counted = finding.inferred ? checks.filter(({ role }) => role !== "establish") : checks;
  return { ...finding, checks, ...guard(counted, key) };
}

/** Whether every observation that a check cites is there. */
export function citesOwnObservations({ finding, observations }: Draft): boolean {
  return finding.checks.every((check) =>
    check.observations.every((at) => at < observations.length)
  );
}

/** The `seq` of every tool execution that a finding rests on, in order. */
export function executionsCited({ finding, observations }: Draft): number[] {
  const cited = new Set([
    finding.produced_by_seq,
    ...finding.corroborated_by_seq,
    ...finding.checks.flatMap((check) => check.seq),
    ...observations.map((observation) => observation.seq),
  ]);
  return [...cited].sort((a, b) => a - b);
}

export function signLeaf(unsigned: Omit<Leaf, "hmac">, key: Key): Leaf {
  return { ...unsigned, hmac: key.hmac(canonical(unsigned)) };
}
