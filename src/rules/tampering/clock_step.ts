import type { Observed } from "../../tools/observation.ts";
import { clockStep } from "../../tools/tampering/observations.ts";
import { findClockSteps } from "../../tools/tampering/tools.ts";
import type { Facts } from "../facts.ts";
import { defineRule, holds, type Lead, type Rule, untestable } from "../rule.ts";

type Step = Observed<typeof clockStep>;

/** All of a volume's steps: a clock that is wrong once is often wrong at every start. */
interface ClockLead extends Lead {
  steps: Step[];
  largest: Step;
  /** The largest, as the other journal shows it. */
  echo: Step | undefined;
}

/**
 * The clock was set back, so times on the volume are out of order. It stays an anomaly: a volume
 * moved between two machines shows the same, so no journal records the setting itself.
 */
export const clockSetBack: Rule = defineRule<ClockLead>({
  id: "clock-step",
  kind: "clock-step",
  techniques: ["T1070.006"],
  analyst: "disk",
  scope: "volume",
  survey: (volume) =>
    volume.has("usn", "logfile") ? [findClockSteps.call({ volume: volume.id })] : [],
  raise: stepsOfVolume,
  checks: [
    {
      id: "corrected",
      role: "explain",
      question: "Was a wrong clock put right, or the volume moved to a machine with another time?",
      settle: () => untestable("The volume does not say. Event 4616 names what set the time."),
    },
    {
      id: "both-journals",
      role: "corroborate",
      question: "Do $J and $LogFile both show it?",
      settle: ({ largest, echo }) =>
        echo
          ? holds("Times fall in both, over the same stretch.", largest, echo)
          : untestable("Only one journal shows it."),
    },
  ],
  describe({ steps, largest: { from, time, seconds } }) {
    const others = steps.length > 1 ? `, the largest of ${steps.length} steps` : "";
    return {
      title: `The clock went back by at least ${duration(seconds)}${others}`,
      severity: "low",
      subject: { from, to: time },
      time,
      ...steps.length > 1 && { members: steps.map(({ from, time }) => ({ from, to: time })) },
      details: { seconds },
    };
  },
});

function stepsOfVolume(facts: Facts): ClockLead[] {
  const all = facts.of(clockStep);
  const inJournal = all.filter((step) => step.class === "usn");
  const steps = all.filter((step) => !inJournal.some((other) => isEcho(step, other)));
  const [largest] = steps.toSorted((a, b) => b.seconds - a.seconds);
  if (!largest) return [];
  const echo = all.find((other) => isEcho(largest, other));
  return [{ key: "steps", observations: [largest], steps, largest, echo }];
}

/** Two journals read the clock at different moments, so one step only overlaps in them. */
function isEcho(a: Step, b: Step): boolean {
  return a.class !== b.class && a.time < b.from && b.time < a.from;
}

function duration(seconds: number): string {
  const minutes = Math.floor(seconds / 60);
  const parts = {
    d: Math.floor(minutes / 1440),
    h: Math.floor(minutes / 60) % 24,
    min: minutes % 60,
  };
  return Object.entries(parts).filter(([, count]) => count > 0)
    .map(([unit, count]) => `${count} ${unit}`).join(" ");
}
