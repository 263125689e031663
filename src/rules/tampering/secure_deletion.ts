import { secondsBetween } from "../../formats/time.ts";
import type { Observed } from "../../tools/observation.ts";
import { wipe } from "../../tools/tampering/observations.ts";
import { findWipes } from "../../tools/tampering/tools.ts";
import type { Facts } from "../facts.ts";
import { defineRule, holds, type Lead, refuted, type Rule, untestable } from "../rule.ts";

type Wipe = Observed<typeof wipe>;

/** Files that were wiped one after another. */
interface WipeLead extends Lead {
  /** For each file, what each journal shows of it: `$J` first. */
  files: Wipe[][];
}

const SAME_RUN_SECONDS = 60;
/** How many files of one run have their bytes quoted. All are listed. */
const QUOTED = 10;

/** A file was renamed again and again to destroy its name, and then deleted. */
export const secureDeletion: Rule = defineRule<WipeLead>({
  id: "secure-deletion",
  kind: "secure-deletion",
  techniques: ["T1070.004", "T1485"],
  analyst: "disk",
  scope: "volume",
  survey: (volume) => volume.has("usn", "logfile") ? [findWipes.call({ volume: volume.id })] : [],
  raise: runsOfWipes,
  checks: [
    {
      id: "rotation",
      role: "explain",
      question: "Are the names versions of the first, as when a log is rotated?",
      settle: ({ files: [[first]] }) =>
        first.names === "related"
          ? holds(`The last name, ${first.last_name}, still shares its stem with the first.`, first)
          : refuted(`The last name, ${first.last_name}, keeps nothing of the first.`, first),
    },
    {
      id: "filler-names",
      role: "establish",
      question: "Does a journal record a chain of filler names that ends in deletion?",
      settle: ({ files: [[first]] }) =>
        first.names === "filler"
          ? holds(`It records ${first.renames} renames, each to one repeated character.`, first)
          : refuted(`Its ${first.renames} names are equally long, but are not fillers.`, first),
    },
    {
      id: "both-journals",
      role: "corroborate",
      question: "Do $J and $LogFile both record it?",
      settle({ files, observations }) {
        const alone = files.filter((seen) => seen.length < 2).length;
        return alone === 0
          ? holds("Both hold the chain and the deletion.", ...observations)
          : untestable(`Only one journal covers ${alone} of ${files.length}.`);
      },
    },
  ],
  describe({ files }) {
    const [[first]] = files;
    const name = first.path ?? "A file whose name the journal no longer holds";
    const what = files.length > 1 ? `${name} and ${files.length - 1} more were` : `${name} was`;
    return {
      title: `${what} renamed ${first.renames} times, last to ${first.last_name}, and deleted`,
      severity: first.names === "filler" ? "high" : "low",
      subject: { path: first.path, entry: first.entry, sequence: first.sequence },
      time: first.time,
      ...files.length > 1 && {
        members: files.map(([{ path, entry, sequence, time }]) => ({
          path,
          entry,
          sequence,
          time,
        })),
      },
      details: { renames: first.renames, overwrite_recorded: first.overwritten },
    };
  },
});

function runsOfWipes(facts: Facts): WipeLead[] {
  const byFile = Map.groupBy(facts.of(wipe), ({ entry, sequence }) => `${entry}:${sequence}`);
  const runs: WipeLead[] = [];
  for (const [key, seen] of byFile) {
    if (!continues(runs.at(-1)?.files.at(-1)?.[0], seen[0])) {
      runs.push({ key, observations: [], files: [] });
    }
    const run = runs.at(-1)!;
    if (run.files.push(seen) <= QUOTED) run.observations.push(...seen);
  }
  return runs;
}

function continues(previous: Wipe | undefined, next: Wipe): boolean {
  return previous?.names === next.names &&
    Math.abs(secondsBetween(previous.time, next.time)) <= SAME_RUN_SECONDS;
}
