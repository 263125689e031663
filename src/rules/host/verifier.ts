// Times that disagree across artifacts, and the sources that settle which of them to believe.
import { baseName } from "../../formats/text.ts";
import {
  areWithin,
  formatTime,
  parseTime,
  precedes,
  secondsBetween,
  TICKS_PER_SECOND,
} from "../../formats/time.ts";
import { byPath } from "../../formats/windows_path.ts";
import { isProtected } from "../../tools/host/places.ts";
import { execution, SAME_START, timeChange } from "../../tools/host_observations.ts";
import { listExecutions, listTimeChanges } from "../../tools/host_tools.ts";
import { birth } from "../../tools/journals/observations.ts";
import { listBirths } from "../../tools/journals/tools.ts";
import type { Observed } from "../../tools/observation.ts";
import type { Scope } from "../../tools/scope.ts";
import type { Call } from "../../tools/tool.ts";
import type { Facts } from "../facts.ts";
import { type CheckSpec, holds, type Outcome, refuted, untestable } from "../rule.ts";
import {
  type File,
  firstRun,
  isPlausible,
  namesOf,
  type Note,
  ranAt,
  type Run,
  type Trace,
  type Traced,
} from "./trace.ts";

/** An artifact saw a file in a way that the file's own record denies. */
export interface Conflict {
  witness: Run | Note;
  file: File;
  field: "created" | "modified";
  /** When the witness has a file at the path. */
  seen: string;
  text: string;
}

/** Seconds that clock corrections and rounding can put between two artifacts. */
const SLACK = 60;
const HOUR = 3600;

export function conflictOf(trace: Trace): Conflict | undefined {
  const { file } = trace;
  if (!file) return undefined;
  // The drive letter is all that tells a file on a stick from its namesake on the system volume.
  const isHere = ({ path }: Run | Note): boolean => !/^[abd-z]:/i.test(path);
  const runs = trace.runs.filter((run) => isHere(run) && isPlausible(run.time));
  const notes = trace.notes.filter((note) => isHere(note) && (note.medium ?? "fixed") === "fixed");
  const { created, modified } = file.times;
  const ranBefore = (witness: Run, field: Conflict["field"]): Conflict => {
    const text = `${ranAt(witness)}, but $MFT has it ${field} at ${file.times[field]}.`;
    return { witness, file, field, seen: witness.time!, text };
  };
  if (precedes(runs.at(0)?.time, created, SLACK)) return ranBefore(runs[0], "created");
  for (const field of ["created", "modified"] as const) {
    const now = file.times[field];
    const witness = notes.find(({ times }) =>
      isPlausible(times[field]) && precedes(now, times[field], SLACK)
    );
    if (!witness) continue;
    const seen = witness.times[field]!;
    const text = `${witness.artifact} saw it ${field} at ${seen}, but $MFT has the earlier ${now}.`;
    return { witness, file, field, seen, text };
  }
  if (precedes(runs.at(-1)?.time, modified, SLACK)) return ranBefore(runs.at(-1)!, "modified");
}

export function askOrigins(leads: Traced[], scope: Scope): Call[] {
  return [
    ...scope.has("usn", "logfile") ? [listBirths.call(namesOf(leads, scope))] : [],
    ...scope.providing(timeChange).length > 0 ? [listTimeChanges.call(namesOf(leads, scope))] : [],
  ];
}

const byRecord = (row: Pick<File, "volume" | "entry" | "sequence">): string =>
  `${row.volume} ${row.entry} ${row.sequence}`;

/** When a journal saw this very file made. It replaces the created time, which can be forged. */
export function birthOf(file: File, facts: Facts): Observed<typeof birth> | undefined {
  return facts.where(birth, byRecord, byRecord(file)).at(0);
}

/** A source that has this very file at the time when the witness saw it, under other times. */
export function sameFile(
  { file, field, seen, witness }: Conflict,
  facts: Facts,
): Outcome | undefined {
  if (field !== "created") return undefined;
  const fits = (time?: string | null): boolean =>
    execution.is(witness) ? !!time && !precedes(seen, time, SLACK) : areWithin(2, seen, time);
  const born = birthOf(file, facts);
  if (born) {
    return fits(born.time)
      ? holds(`The journal saw this file made at ${born.time}.`, born)
      : undefined;
  }
  const set = facts.where(timeChange, byPath, byPath(file))
    .find(({ from, to }) => fits(from) && areWithin(2, to, file.times.created));
  if (set) return holds(`${set.artifact} saw its created time moved from ${set.from}.`, set);
  const named = file.name_times?.created;
  if (fits(named)) return holds(`Its $FILE_NAME has it created at ${named}.`, file);
}

/** Whether the witness saw an earlier file, or an earlier version of this one. */
export function wasUpdated(trace: Trace, conflict: Conflict, facts: Facts): Outcome {
  const { file, field, seen, witness } = conflict;
  const { created, modified, changed } = file.times;
  const same = sameFile(conflict, facts);
  if (same) return { ...same, result: "refuted" };
  if (field === "modified" && execution.is(witness)) {
    return precedes(changed, modified, SLACK)
      ? untestable(`Its record last changed at ${changed}, before it claims to be written.`, file)
      : holds(`It was written at ${modified}, and its record changed with it.`, file);
  }
  const born = birthOf(file, facts);
  const arrived = born ? born.time : file.name_times?.created;
  // A move copies forged times into $FILE_NAME, so alone it vouches only for what was used again.
  const isUsed = trace.runs.some(({ time }) => precedes(created, time));
  if (precedes(seen, arrived) && (born || isUsed || !execution.is(witness))) {
    return holds(`Another file took the path at ${arrived}.`, born ?? file);
  }
  if (isProtected(trace.path)) {
    return holds("It is installed software, which updates replace.", file);
  }
  return untestable("Nothing shows whether another file has taken its place.", file);
}

export function isZoneShift({ file, field, seen, witness }: Conflict): boolean {
  if (execution.is(witness)) return false;
  const seconds = secondsBetween(file.times[field]!, seen);
  return seconds < 14 * HOUR + 2 && (seconds + 2) % (HOUR / 2) <= 4;
}

/** For a lead about a program: an update is tested first, and is no contradiction. */
export const timesDisagree: CheckSpec<Traced> = {
  id: "times-disagree",
  role: "contradict",
  question: "Do the file's own times deny what another artifact saw, with no update to explain it?",
  applies: ({ trace }) => !!trace.file && trace.runs.length + trace.notes.length > 0,
  ask: (leads, scope) => {
    const doubted = leads.filter(({ trace }) => conflictOf(trace));
    return doubted.length > 0 ? askOrigins(doubted, scope) : [];
  },
  settle({ trace }, facts) {
    const conflict = conflictOf(trace);
    if (!conflict || isZoneShift(conflict)) {
      return refuted("Its times agree with theirs.", trace.file!);
    }
    const update = wasUpdated(trace, conflict, facts);
    return update.result === "holds"
      ? refuted(`${conflict.text} ${update.reason}`, ...update.observations)
      : holds(conflict.text, conflict.witness, conflict.file);
  },
};

export const tiebreaker: CheckSpec<Traced> = {
  id: "tiebreaker",
  role: "tiebreak",
  resolves: timesDisagree.id,
  question: "Does a third source (4688, Sysmon, BAM or the journal) bear the other artifact out?",
  ask: (leads, scope) => [
    ...askOrigins(leads, scope),
    ...leads.flatMap(({ trace }) => {
      const { witness, seen } = conflictOf(trace)!;
      const at = (seconds: number): string =>
        formatTime(parseTime(seen) + BigInt(seconds) * TICKS_PER_SECOND);
      const [from, to] = [at(-SAME_START), at(SAME_START)];
      const names = [baseName(trace.path)];
      return execution.is(witness)
        ? listExecutions.call({ host: scope.host, names, from, to })
        : [];
    }),
  ],
  settle({ trace }, facts) {
    const conflict = conflictOf(trace)!;
    const { witness, file, field, seen } = conflict;
    const same = sameFile(conflict, facts);
    if (same && same.observations[0] !== file) return same;
    // BAM keeps only the last run or exit, so any run before the file's time will do.
    const second = execution.is(witness) &&
      [...facts.where(execution, byPath, trace.path), ...trace.runs].find((run) =>
        run.class !== witness.class && isPlausible(run.time) &&
        precedes(run.time, file.times[field], SLACK)
      );
    return second
      ? holds(`${ranAt(second)}, also before that ${field} time.`, second)
      : untestable(`No third source covers ${seen}. It is held open for a person to judge.`);
  },
};

/** For a lead whose run one artifact has established. */
export const secondArtifact: CheckSpec<Traced> = {
  id: "second-artifact",
  role: "corroborate",
  question: "Does an artifact of another class record a run too?",
  applies: ({ trace }) => trace.runs.length > 0,
  settle({ trace }) {
    const first = firstRun(trace) ?? trace.runs[0];
    const other = trace.runs.find((run) => run.class !== first.class);
    return other ? holds(`${ranAt(other)}.`, other) : untestable("No other artifact records one.");
  },
};
