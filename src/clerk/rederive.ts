// What `verify --evidence` adds: a new agent reads the evidence, and the run is held against it.
import type { Conclusion } from "../agent/messages.ts";
import { sameJson, wellFormed } from "../custody/json.ts";
import { supported } from "../custody/leaf.ts";
import { ensure } from "../custody/rejection.ts";
import type { Leaf, Seal } from "../custody/schemas.ts";
import { evidenceHashes } from "../custody/seal.ts";
import type { Verified } from "../custody/verify.ts";
import { type Coverage, isGap } from "../guard/coverage.ts";
import type { Draft } from "../guard/finding.ts";
import type { AgentLink, Services } from "./agent_link.ts";
import { locateEvidence } from "./evidence.ts";
import { openSession, type ReadingOptions } from "./session.ts";

/** What was found to agree with the evidence. */
export interface Compared {
  hashes: number;
  citations: number;
  /** Sources that are there, but were not hashed both times: whole images, as a rule. */
  unhashed: string[];
  /** Why the findings were not derived again, or `null` when they were. */
  notDerived: string | null;
}

/** Throws a `Rejection` where the evidence at `path` does not bear a verified run out. */
export async function compareWithEvidence(
  verified: Verified,
  path: string,
  options: ReadingOptions & Pick<Services, "progress">,
): Promise<Compared> {
  const { seal, leaves, signer } = verified;
  const needsPassword = seal?.settings.password && !options.passwordFile;
  ensure(
    !needsPassword,
    "UNREADABLE",
    "the run was given a password: give it with --password-file",
  );
  let seq = 0;
  await using session = await openSession({
    ...options,
    evidence: locateEvidence(path),
    key: signer.class,
    publicKey: seal?.public_key,
    driver: "policy",
    ...seal && {
      dateOrder: seal.settings.date_order ?? undefined,
      hashImages: seal.settings.hash_images,
      bounds: seal.settings.bounds,
    },
  }, { record: () => ++seq, progress: options.progress });

  const fresh = wellFormed(await session.agent.investigate());
  const { hashes, unhashed } = await compareHashes(seal?.evidence ?? {}, fresh, session.agent);
  const citations = await compareCitations(leaves, session.agent);
  const notDerived = obstacleTo(verified, fresh);
  if (notDerived === null) {
    compareFindings(leaves, fresh.drafts);
    if (verified.findings) ensureNothingLeftOut(verified, fresh);
  }
  return { hashes, citations, unhashed, notDerived };
}

async function compareHashes(
  sealed: Seal["evidence"],
  { coverage }: Conclusion,
  agent: AgentLink,
): Promise<Pick<Compared, "hashes" | "unhashed">> {
  const fresh = new Map(Object.entries(evidenceHashes(coverage)));
  const unhashed = Object.keys(sealed).filter((source) => !fresh.has(source));
  for (const [source, hash] of Object.entries(sealed)) {
    const same = (fresh.get(source) ?? hash) === hash;
    ensure(same, "EVIDENCE_CHANGED", `${source} does not have the SHA-256 that was sealed`);
  }
  const starts = await agent.quote(unhashed.map((source) => ({ source, offset: 0, length: 1 })));
  const missing = unhashed[starts.indexOf(null)];
  ensure(
    !missing,
    "EVIDENCE_CHANGED",
    `${missing} is no longer in the evidence, or cannot be read`,
  );
  const unsealed = coverage.filter(({ status }) => status === "read" || status === "partial")
    .map(({ source }) => source).filter((source) => !Object.hasOwn(sealed, source));
  return {
    hashes: Object.keys(sealed).length - unhashed.length,
    unhashed: [...new Set([...unhashed, ...unsealed])],
  };
}

async function compareCitations(leaves: Leaf[], agent: AgentLink): Promise<number> {
  const cited = leaves.flatMap(({ finding: { id }, observations }) =>
    observations.flatMap(({ citations }) => citations)
      .flatMap((citation) => "bytes" in citation ? [{ id, ...citation }] : [])
  );
  const read = await agent.quote(cited.map(({ id: _id, bytes: _bytes, ...place }) => place));
  cited.forEach(({ id, source, offset, bytes }, index) => {
    const message = `${source} does not hold, at offset ${offset}, the bytes that ${id} cites`;
    ensure((read[index] ?? "") === bytes, "EVIDENCE_CHANGED", message);
  });
  return cited.length;
}

/** Why this verifier cannot be expected to reach the same findings. */
function obstacleTo({ seal, leaves, findings }: Verified, fresh: Conclusion): string | null {
  const origin = seal ?? leaves[0];
  if (seal?.unfinished.length) return "the run was cut short";
  if (origin.rule_set !== fresh.rule_set) {
    const flags = seal?.settings.inputs.map((kind) => `--${kind}`).join(", ");
    const inputs = flags ? ` or other ${flags} files` : "";
    return `the run was made under another rule set: another version of Probative${inputs}`;
  }
  if (origin.fingerprints !== fresh.fingerprints) {
    return "the run was made with another fingerprint set: give it with --fingerprints";
  }
  if (fresh.unfinished.length > 0) return `this attempt was cut short. ${fresh.unfinished[0]}`;
  // Equal bytes under equal rules read differently only where a binary is missing or differs.
  const read = new Set([
    ...findings?.coverage.filter((row) => !isGap(row)).map((row) => row.source) ?? [],
    ...leaves.flatMap((leaf) => leaf.observations).flatMap(({ citations }) => citations)
      .map(({ source }) => source),
  ]);
  const lost = fresh.coverage.find((row) => row.status === "unsupported" && read.has(row.source));
  return lost ? `${lost.source} cannot be read here: ${lost.note}` : null;
}

function compareFindings(leaves: Leaf[], drafts: Draft[]): void {
  const byLead = new Map(drafts.map((draft) => [draft.finding.lead, draft]));
  for (const leaf of leaves.filter(({ finding }) => !finding.inferred)) {
    const { id, lead, checks } = leaf.finding;
    const draft = byLead.get(lead);
    ensure(draft, "NOT_DERIVED", `the evidence does not raise ${id}`);
    for (const { id: check, result } of checks) {
      const found = draft.finding.checks.find((other) => other.id === check)?.result;
      const message = `${id} says ${check} is ${result}, but it is ${found ?? "not asked"}`;
      ensure(found === result, "NOT_DERIVED", message);
    }
    const again = { ...draft, finding: supported(draft, leaf.key.class) };
    const same = sameJson(substance(leaf), substance(again));
    ensure(same, "NOT_DERIVED", `${id} does not say what the evidence gives`);
  }
}

/** A finding without what depends on the driver: its number, and the `seq` of each call. */
function substance({ finding, observations }: Draft): unknown {
  const neutral = { id: 0, leaf: 0, produced_by_seq: 0, corroborated_by_seq: 0 };
  return {
    finding: { ...finding, ...neutral, checks: finding.checks.map((c) => ({ ...c, seq: 0 })) },
    observations: observations.map((observation) => ({ ...observation, seq: 0 })),
  };
}

function ensureNothingLeftOut({ leaves, findings }: Verified, fresh: Conclusion): void {
  const covered = new Set(findings?.coverage.map((row) => row.source));
  const added = fresh.coverage.find((row) => row.status !== "absent" && !covered.has(row.source));
  ensure(!added, "EVIDENCE_CHANGED", `${added?.source} is in the evidence and not in the run`);
  const whole = new Set(findings?.coverage.filter((row) => !isGap(row)).map(rowName));
  const hidden = fresh.coverage.find((row) => isGap(row) && whole.has(rowName(row)));
  ensure(
    !hidden,
    "NOT_DERIVED",
    `the run does not say that ${hidden?.source} is ${hidden?.status}: ${hidden?.note}`,
  );
  const derived = leaves.filter(({ finding }) => !finding.inferred);
  const signed = new Set(derived.map(({ finding }) => finding.lead));
  const buried = fresh.drafts.find(({ finding }) => !signed.has(finding.lead))?.finding;
  ensure(
    !buried,
    "NOT_DERIVED",
    `the evidence gives a finding that the run lacks: ${buried?.title}`,
  );
}

function rowName({ source, kind }: Coverage): string {
  return `${kind} ${source}`;
}
