// A program ran, and something that it should have left is not there.
import { baseName } from "../../formats/text.ts";
import { precedes } from "../../formats/time.ts";
import { byPath } from "../../formats/windows_path.ts";
import {
  isDropped,
  isInstaller,
  isInTemp,
  isOnSystemVolume,
  isProgram,
  isProtected,
  isUnpacked,
  programOfPrefetch,
} from "../../tools/host/places.ts";
import { findRemains } from "../../tools/host/tools.ts";
import { file } from "../../tools/host_observations.ts";
import { findFiles } from "../../tools/host_tools.ts";
import { journalRecord } from "../../tools/journals/observations.ts";
import type { Observed } from "../../tools/observation.ts";
import type { Scope } from "../../tools/scope.ts";
import type { Call } from "../../tools/tool.ts";
import { hostFact, prefetchFile } from "../../tools/windows/observations.ts";
import { listHostFacts, listPrefetch } from "../../tools/windows/tools.ts";
import type { Facts } from "../facts.ts";
import {
  type CheckSpec,
  defineRule,
  holds,
  type Outcome,
  refuted,
  type Rule,
  untestable,
} from "../rule.ts";
import { disguiseIn } from "./masquerading.ts";
import {
  type File,
  hashesOf,
  isPlausible,
  isWhole,
  leadOn,
  namesOf,
  ranAt,
  type Run,
  spelling,
  surveyTraces,
  type Trace,
  type Traced,
  tracesOf,
} from "./trace.ts";

type Prefetch = Observed<typeof prefetchFile>;

interface Ran extends Traced {
  /** The last run. */
  run: Run;
}

interface Unfetched extends Ran {
  /** The least used prefetch files of those last written before that run, and after it. */
  older: Prefetch;
  newer?: Prefetch;
}

/** Fewer than this were picked out of a Prefetch folder: Windows fills more as it starts. */
const FOLDER_AT_LEAST = 5;

/** A program left where neither software nor an installer's scratch folder would have it. */
export function isStray({ path }: Trace): boolean {
  return isProgram(path) && isDropped(path) && !isUnpacked(path);
}

function lastRuns(traces: Trace[]): Ran[] {
  return traces.flatMap((trace) => {
    const run = trace.runs.findLast(({ time }) => isPlausible(time));
    return run ? { ...leadOn(trace), run } : [];
  });
}

function askRemains(leads: Traced[], scope: Scope): Call[] {
  return scope.has("mft", "usn") ? [findRemains.call(namesOf(leads, scope))] : [];
}

/** The `Windows` folder, if the evidence has the whole `$MFT` of the volume that holds it. */
function systemVolume(facts: Facts, scope: Scope): File | undefined {
  const folder = facts.where(file, byPath, "\\windows").find(({ deleted }) => !deleted);
  return isWhole("mft", facts, scope) ? folder : undefined;
}

function findWindows({ host }: Scope): Call {
  return findFiles.call({ host, names: ["Windows"] });
}

/** A journal's record of a deletion since the run or, failing that, the file's freed record. */
function deletion(run: Run, facts: Facts, isIt: (row: { path: string }) => boolean): Outcome {
  const logged = facts.of(journalRecord).find((row) =>
    isIt(row) && precedes(run.time, row.time, -60)
  );
  if (logged) return holds(`$J has ${logged.path} deleted at ${logged.time}.`, logged);
  const freed = facts.of(file).find((row) => row.deleted && isIt(row));
  return freed
    ? holds(`$MFT has ${freed.path} as a deleted file.`, freed)
    : untestable("Neither $J nor $MFT keeps a record of its deletion.");
}

const ran: CheckSpec<Ran> = {
  id: "ran",
  role: "corroborate",
  question: "Does an artifact outside the file system record the run?",
  settle: ({ run }) => holds(`${ranAt(run)}.`, run),
};

export const installer: CheckSpec<Traced> = {
  id: "installer",
  role: "explain",
  question: "Is it an installer in a temporary folder, which is cleared away when it is done?",
  settle: ({ trace: { path }, observations: [seen] }) =>
    isInTemp(path) && isInstaller(path)
      ? holds(`${baseName(path)} is named and placed as one.`, seen)
      : refuted(`${baseName(path)} is not both named and placed as one.`, seen),
};

export const vanishedProgram: Rule = defineRule<Ran>({
  id: "vanished-program",
  kind: "vanished-program",
  techniques: ["T1070.004"],
  analyst: "disk",
  scope: "host",
  survey: (host) => host.has("mft") ? [...surveyTraces(host), findWindows(host)] : [],
  raise: (facts, scope) =>
    !systemVolume(facts, scope)
      ? []
      : lastRuns(tracesOf(facts)).filter(({ trace }) =>
        (isStray(trace) || disguiseIn(trace)) && isOnSystemVolume(trace.path) &&
        // A short name such as ANDREW~1 cannot be looked up.
        !/~\d/.test(trace.path) && facts.where(file, byPath, trace.path).every(({ deleted }) =>
          deleted
        )
      ),
  checks: [installer, {
    id: "not-an-updater",
    role: "premise",
    question:
      "Is it other than an installer or an updater's helper, which runs once and is removed?",
    settle: ({ trace, run }) =>
      (isInTemp(trace.path) || isInstaller(trace.path)) && !disguiseIn(trace)
        ? untestable("Its place or its name is the same as such a helper's.", run)
        : holds("Updaters use neither such a place nor such a name.", run),
  }, {
    id: "deleted",
    role: "establish",
    question: "Does the file system record its deletion?",
    ask: askRemains,
    settle: ({ trace, run }, facts) => deletion(run, facts, (row) => byPath(row) === trace.path),
  }, ran],
  describe: ({ trace, run }) => ({
    title: `A program ran and its file is gone: ${spelling(trace)}`,
    severity: "medium",
    subject: { path: spelling(trace) },
    time: run.time,
    details: { hashes: hashesOf(trace) },
  }),
});

const prefetchName = ({ path }: Trace): string => baseName(path).slice(0, 29);

function isPrefetchOf(trace: Trace): (row: { path: string }) => boolean {
  return (row) =>
    byPath(row).startsWith("\\windows\\prefetch\\") &&
    programOfPrefetch(baseName(row.path)) === prefetchName(trace);
}

function raiseUnfetched(facts: Facts, scope: Scope): Unfetched[] {
  const kept = facts.of(prefetchFile).filter(({ time }) => isPlausible(time)).sort((a, b) =>
    a.run_count - b.run_count
  );
  if (kept.length < FOLDER_AT_LEAST && !systemVolume(facts, scope)) return [];
  const names = new Set(facts.of(prefetchFile).map(({ executable }) => executable.toLowerCase()));
  return lastRuns(tracesOf(facts)).flatMap((lead) => {
    const { trace, run } = lead;
    const isOdd = disguiseIn(trace) || (!isProtected(trace.path) && !isUnpacked(trace.path));
    if (!isProgram(trace.path) || !isOdd || names.has(prefetchName(trace))) return [];
    // Windows drops the oldest first, so a run before all that are left proves nothing.
    const older = kept.find(({ time }) => precedes(time, run.time));
    const newer = kept.find(({ time }) => precedes(run.time, time));
    return older && (newer || scope.has("usn")) ? { ...lead, older, newer } : [];
  });
}

export const missingPrefetch: Rule = defineRule<Unfetched>({
  id: "missing-prefetch",
  kind: "missing-prefetch",
  techniques: ["T1070.004"],
  analyst: "disk",
  scope: "host",
  survey: (host) =>
    !host.has("prefetch") ? [] : [
      ...surveyTraces(host),
      ...[listPrefetch, listHostFacts].map((tool) => tool.call({ host: host.id })),
      findWindows(host),
    ],
  raise: raiseUnfetched,
  checks: [{
    id: "prefetcher-off",
    role: "explain",
    question: "Was the prefetcher off?",
    settle({ newer }, facts) {
      if (newer) return refuted(`It recorded ${newer.executable} later, at ${newer.time}.`, newer);
      const settings = facts.of(hostFact).filter(({ name }) =>
        name === "prefetcher" || name === "sysmain"
      );
      const off = settings.find(({ value }) => ["0", "2", "disabled"].includes(value));
      if (off) return holds(`The SYSTEM hive has ${off.name} set to ${off.value}.`, off);
      return settings.length > 0
        ? refuted("The SYSTEM hive has it on.", ...settings)
        : untestable("No SYSTEM hive says, and it recorded nothing later.");
    },
  }, {
    id: "aged-out",
    role: "explain",
    question: "Did Windows drop it as one of the oldest and least used?",
    settle: ({ older }) =>
      older.run_count <= 1
        ? refuted(`It kept ${older.executable}, run once, at ${older.time}.`, older)
        : untestable("Every older file that it kept was used more than once.", older),
  }, {
    id: "not-on-volume",
    role: "premise",
    question: "Is the prefetch file missing from the volume, and not only from the collection?",
    ask: (leads, scope) => [...askRemains(leads, scope), findWindows(scope)],
    settle({ trace, newer }, facts, _settled, scope) {
      const live = facts.of(file).find((row) => !row.deleted && isPrefetchOf(trace)(row));
      if (live) return refuted(`$MFT has ${live.path}, which was not collected or not read.`, live);
      if (!newer && !facts.of(journalRecord).some(isPrefetchOf(trace))) {
        return refuted(
          "It ran after the last prefetch file was written, so perhaps after collection.",
          trace.runs.at(-1)!,
        );
      }
      const volume = systemVolume(facts, scope);
      return volume
        ? holds("The whole $MFT has no such file in use.", volume)
        : untestable("Without the whole $MFT, it may only have been left out of the collection.");
    },
  }, {
    id: "deleted",
    role: "establish",
    question: "Does the file system record the prefetch file's deletion?",
    after: ["not-on-volume"],
    ask: askRemains,
    settle: ({ trace, run }, facts) => deletion(run, facts, isPrefetchOf(trace)),
  }, ran],
  describe: ({ trace, run }, settled) => ({
    title: `A program ran, and its prefetch file ${
      settled.get("deleted")?.result === "holds" ? "was deleted" : "is not in the evidence"
    }: ${spelling(trace)}`,
    severity: "medium",
    subject: { path: spelling(trace) },
    time: run.time,
  }),
});
