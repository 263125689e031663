import { isInstaller, isInTemp } from "../../tools/host/places.ts";
import { defineRule, type Rule, untestable } from "../rule.ts";
import { installer, isStray } from "./absences.ts";
import { disguiseIn } from "./masquerading.ts";
import {
  leadOn,
  publisherOf,
  spelling,
  surveyTraces,
  type Trace,
  type Traced,
  tracesOf,
} from "./trace.ts";

interface Noticed extends Traced {
  traces: Trace[];
}

/** The name that Windows gives a file as it goes into the bin. */
const RECYCLED = /\\\$r\w{6}\.\w+$/;

function isOnlyNoticed(trace: Trace): boolean {
  return trace.notes.some(({ artifact }) => artifact === "shimcache") && trace.runs.length === 0 &&
    isStray(trace) && !RECYCLED.test(trace.path) && !publisherOf(trace) && !disguiseIn(trace);
}

/** Temporary folders fill with such programs, so each folder makes one lead. */
function groupOf({ path }: Trace): string {
  return isInTemp(path) && !isInstaller(path) ? path.slice(0, path.lastIndexOf("\\")) : path;
}

/** Shimcache notes files that were only shown in a window, so this never passes `anomaly`. */
export const shimcacheOnly: Rule = defineRule<Noticed>({
  id: "shimcache-only",
  kind: "shimcache-only",
  techniques: ["T1105"],
  analyst: "disk",
  scope: "host",
  survey: (host) => host.has("registry") ? surveyTraces(host) : [],
  raise: (facts) =>
    [...Map.groupBy(tracesOf(facts).filter(isOnlyNoticed), groupOf)].map(([key, traces]) => ({
      ...leadOn(traces[0]),
      key,
      traces,
      observations: traces.slice(0, 20).map(({ notes }) => notes[0]),
    })),
  checks: [installer, {
    id: "ran",
    role: "establish",
    question: "Does prefetch, BAM, UserAssist or a process event record a run?",
    settle: ({ observations }) =>
      untestable(
        "None in the evidence does. Shimcache shows only that it was there.",
        ...observations,
      ),
  }],
  describe({ trace, traces }) {
    const more = traces.length > 1 ? ` and ${traces.length - 1} more beside it` : "";
    return {
      title: `Shimcache saw ${spelling(trace)}${more}, and nothing in the evidence shows a run`,
      severity: "low",
      subject: { path: spelling(trace) },
      time: null,
      members: more ? traces.map((one) => ({ path: spelling(one) })) : undefined,
    };
  },
});
