// Both journals are written in order, so a time that falls in them is a clock that was set back. A
// clock set forward looks the same as a machine left idle, and shows only when it is put right.
import { SI_TIMES, tickAt, updatesInformation } from "../../formats/logfile/clock.ts";
import type { Log } from "../../formats/logfile/log.ts";
import { Field, field, imageLength, imageStart, REDO } from "../../formats/logfile/record.ts";
import { formatTime, TICKS_PER_SECOND } from "../../formats/time.ts";
import type { Journal } from "../../formats/usn/journal.ts";
import type { Streams } from "../journals/streams.ts";
import type { Citation, Observation, Observed } from "../observation.ts";
import { clockStep } from "./observations.ts";

/** What the clock said at one record. */
interface Reading {
  index: number;
  time: bigint;
}

type Step = [before: Reading, after: Reading];

/** Less than this is the daily work of time synchronisation. */
const LEAST_STEP = 60n * TICKS_PER_SECOND;
/** A copy brings its own old times, so in the log several readings on each side must agree. */
const [BEFORE, AFTER] = [2, 3];
const SI_MODIFIED = SI_TIMES + 8;

export function observeClockSteps({ changes, logged }: Streams): Observation[] {
  return [
    ...changes ? observe("usn", stepsInJournal(changes.journal), changes.cite) : [],
    ...logged ? observe("logfile", stepsInLog(logged.log), logged.cite) : [],
  ];
}

function observe(
  sourceClass: string,
  steps: Step[],
  cite: (index: number) => Citation[],
): Observed<typeof clockStep>[] {
  return steps.map(([before, after]) =>
    clockStep.make(sourceClass, [before.index, after.index].flatMap(cite), {
      from: formatTime(before.time),
      time: formatTime(after.time),
      seconds: Number((before.time - after.time) / TICKS_PER_SECOND),
    })
  );
}

function stepsInJournal({ length, time }: Journal): Step[] {
  const steps: Step[] = [];
  for (let index = 1; index < length; index++) {
    // Zero is a time that the source lacks.
    if (time[index] >= time[index - 1] || time[index] === 0n) continue;
    const step: Step = [{ index: index - 1, time: time[index - 1] }, { index, time: time[index] }];
    if (falls(...step)) steps.push(step);
  }
  return steps;
}

function stepsInLog(log: Log): Step[] {
  const steps: Step[] = [];
  const recent: Reading[] = [];
  for (let index = 0; index < log.length; index++) {
    const time = tickAt(log, index) ?? writeTimeAt(log, index);
    if (time === undefined || time === recent.at(-1)?.time) continue;
    if (recent.push({ index, time }) < BEFORE + AFTER) continue;
    const step: Step = [recent[BEFORE - 1], recent[BEFORE]];
    if (falls(...step)) {
      const [before, after] = [recent.slice(0, BEFORE), recent.slice(BEFORE)];
      if (before.every((old) => after.every((next) => falls(old, next)))) steps.push(step);
    }
    recent.shift();
  }
  return steps;
}

function falls(before: Reading, after: Reading): boolean {
  return before.time > after.time && before.time - after.time >= LEAST_STEP;
}

/** A write gives modified and entry-changed one time, whichever way that moves them. */
function writeTimeAt(log: Log, index: number): bigint | undefined {
  if (!updatesInformation(log, index)) return undefined;
  const starts = field(log, index, Field.ATTRIBUTE_OFFSET);
  if (starts !== SI_MODIFIED || imageLength(log, index, REDO) < 16) return undefined;
  const image = imageStart(log, index, REDO);
  const time = log.view.getBigUint64(image, true);
  const isWrite = time === log.view.getBigUint64(image + 8, true);
  return isWrite && time % TICKS_PER_SECOND !== 0n ? time : undefined;
}
