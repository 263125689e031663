// Runs within a case: each is on one item of the register, checked first against its hashes.
import { investigate, type InvestigateOptions } from "../clerk/investigate.ts";
import { realTarget } from "../clerk/paths.ts";
import type { SealedRun } from "../clerk/sealing.ts";
import { type Actor, type ActorChoice, actorIn, record } from "./acts.ts";
import { type Case, entriesOf, openCase, type Registered, runFolder, sealHash } from "./case.ts";
import { changesTo } from "./register.ts";

/** One run on each item, or on the one that `evidence` names by its id or its path. */
export async function* investigateCase(
  name: string,
  options: InvestigateOptions & ActorChoice,
): AsyncGenerator<SealedRun> {
  const held = openCase(name);
  const actor = actorIn(held, options);
  for (const item of itemsNamed(held, options.evidence)) {
    if (options.signal?.aborted) throw new Error(`Interrupted before ${item.evidence} was begun.`);
    await ensureUnchanged(held, actor, item, options);
    yield await examine(held, actor, item, options);
  }
}

function itemsNamed({ id, evidence }: Case, name?: string): Registered[] {
  const items = evidence.filter((item) =>
    name === undefined || item.evidence === name || item.path === realTarget(name)
  );
  if (items.length > 0) return items;
  const fault = name === undefined ? "has no evidence" : `does not have ${name} in its register`;
  throw new Error(`Case ${id} ${fault}. Add it with "probative case register".`);
}

/** Throws, and says so in the log, if an item is not as it was registered. */
async function ensureUnchanged(
  held: Case,
  actor: Actor,
  item: Registered,
  options: InvestigateOptions,
): Promise<void> {
  const [first, ...others] = await changesTo(item, options);
  if (first === undefined) return;
  const { evidence } = item;
  const fault = others.length > 0 ? `${first}, and ${others.length} more differ` : first;
  record(held, actor, () => [{ event: "mismatch", by: actor.by, evidence, fault }]);
  throw new Error(
    `Evidence ${evidence} has changed, so it was not examined: ${fault}. ` +
      "Restore it or, if it has only moved, register it in its new place.",
  );
}

/** The log names a run before its folder is made, so a folder that it does not name shows a cut. */
async function examine(
  held: Case,
  actor: Actor,
  item: Registered,
  options: InvestigateOptions,
): Promise<SealedRun> {
  const which = { by: actor.by, evidence: item.evidence, run: "" };
  record(held, actor, ({ entries }) => {
    which.run = `R${entriesOf(entries, "begin").length + 1}`;
    return [{ event: "begin", ...which }];
  });
  const out = runFolder(held, which.run);
  const demoKey = held.key.class === "demo";
  const sealed = await investigate({ ...options, demoKey, evidence: item.path, out });
  const outcome = { complete: sealed.complete, findings: sealed.findings.length };
  record(held, actor, () => [{ event: "seal", ...which, seal_sha256: sealHash(out), ...outcome }]);
  return sealed;
}
