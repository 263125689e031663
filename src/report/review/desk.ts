// A case held open for review, while others may be writing to it too.
import { join } from "node:path";
import { type ActorChoice, actorIn, decide } from "../../casework/acts.ts";
import { type Case, continuing, currentRuns, openCase, openCaseRun } from "../../casework/case.ts";
import { type CaseFinding, type Decision, type Review, reviewOf } from "../../casework/findings.ts";
import { LOG } from "../../casework/schemas.ts";
import type { ReadingOptions } from "../../clerk/session.ts";

export type DeskOptions = ActorChoice & Pick<ReadingOptions, "passwordFile">;

interface Desk {
  /** A closed case has none, and needs no key. */
  reviewer?: string;
  current(): { held: Case; review: Review };
  finding(run: string, id: string): CaseFinding;
  decide(finding: CaseFinding, ruling: Pick<Decision, "state" | "reason">): void;
}

export function openDesk(name: string, options: DeskOptions): Desk {
  let held = openCase(name);
  const actor = held.closed ? undefined : actorIn(held, options);
  let review = reviewOf(held);
  let seen = "";

  function current(): { held: Case; review: Review } {
    const { size, mtime } = Deno.statSync(join(held.folder, LOG));
    const stamp = `${size} ${mtime?.getTime()}`;
    if (stamp === seen) return { held, review };
    const latest = continuing(held, openCase(held.folder));
    // A sealed run never changes, so it is verified once.
    const runs = currentRuns(latest).map((run) =>
      review.runs.find((open) => open.seq === run.seq) ?? openCaseRun(latest, run)
    );
    [held, review, seen] = [latest, reviewOf(latest, runs), stamp];
    return { held, review };
  }

  return {
    reviewer: actor?.by,
    current,
    finding(run: string, id: string): CaseFinding {
      const found = current().review.findings
        .find((one) => one.run.run === run && one.leaf.finding.id === id);
      if (found) return found;
      throw new Error(`${run}/${id} is not a finding of the case's latest runs.`);
    },
    decide(finding, ruling): void {
      if (!actor) throw new Error(`Case ${held.id} is closed.`);
      decide(held, actor, [finding], ruling);
    },
  };
}
