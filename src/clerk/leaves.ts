// The clerk takes nothing on the agent's word: not a verdict, not an order, not an execution.
import type { Conclusion, Entry } from "../agent/messages.ts";
import { sameJson } from "../custody/json.ts";
import type { Key } from "../custody/key.ts";
import { FORMATS, leafPath } from "../custody/layout.ts";
import { citesOwnObservations, executionsCited, signLeaf, supported } from "../custody/leaf.ts";
import type { Execution, Leaf } from "../custody/schemas.ts";
import { byGravity, type Draft } from "../guard/finding.ts";

interface Signed {
  leaves: Leaf[];
  /** An audit entry for each claim that the guard did not bear out. */
  clamps: Entry[];
  /** Why a draft could not become a leaf. Each leaves the run incomplete. */
  refusals: string[];
}

export function makeLeaves(
  { drafts, rule_set, fingerprints }: Conclusion,
  executions: ReadonlyMap<number, Execution>,
  key: Key,
): Signed {
  const clamps: Entry[] = [];
  const refusals: string[] = [];
  const guarded = drafts.flatMap((draft): Draft[] => {
    const { lead, verdict: claimed } = draft.finding;
    if (!citesOwnObservations(draft) || !executionsCited(draft).every((at) => executions.has(at))) {
      refusals.push(`The finding for ${lead} was not signed: it cites what is not in the record.`);
      return [];
    }
    const finding = supported(draft, key.name.class);
    if (!sameJson(finding, draft.finding)) {
      clamps.push({ event: "clamp", role: "clerk", lead, claimed, verdict: finding.verdict });
    }
    return finding.verdict === "clean" ? [] : [{ ...draft, finding }];
  });

  const leaves = guarded.sort(mostSeriousFirst).map((draft, index) => {
    const id = `F-${String(index + 1).padStart(3, "0")}`;
    return signLeaf({
      format: FORMATS.leaf,
      finding: { id, ...draft.finding, leaf: leafPath(id) },
      observations: draft.observations,
      executions: executionsCited(draft).map((seq) => executions.get(seq)!),
      rule_set,
      fingerprints,
      key: key.name,
    }, key);
  });
  return { leaves, clamps, refusals };
}

function mostSeriousFirst({ finding: a }: Draft, { finding: b }: Draft): number {
  return byGravity(a, b) || b.confidence - a.confidence ||
    Number(a.lead > b.lead) - Number(a.lead < b.lead);
}
