import { execution } from "../../tools/host_observations.ts";
import { isProtected } from "../../tools/host/places.ts";
import { defineRule, holds, refuted, type Rule, untestable } from "../rule.ts";
import { leadOn, spelling, surveyTraces, type Traced, tracesOf } from "./trace.ts";
import {
  askOrigins,
  type Conflict,
  conflictOf,
  isZoneShift,
  sameFile,
  tiebreaker,
  timesDisagree,
  wasUpdated,
} from "./verifier.ts";

interface Disputed extends Traced {
  conflict: Conflict;
}

/** A program ran before its file existed, or an artifact saw a later time than the file now has. */
export const causality: Rule = defineRule<Disputed>({
  id: "causality",
  kind: "causality",
  techniques: ["T1070.006"],
  analyst: "disk",
  scope: "host",
  survey: (host) => host.has("mft") ? surveyTraces(host) : [],
  raise: (facts) =>
    tracesOf(facts).flatMap((trace) => {
      const conflict = conflictOf(trace);
      // An upgrade of Windows puts files of an older date over patched ones.
      if (!conflict || (isProtected(trace.path) && !execution.is(conflict.witness))) return [];
      return { ...leadOn(trace), conflict, observations: [conflict.witness, conflict.file] };
    }),
  checks: [{
    id: "time-zone",
    role: "explain",
    question: "Do the two times differ by a time zone, as those from FAT and from archives do?",
    applies: ({ conflict }) => !execution.is(conflict.witness),
    settle: ({ conflict }) =>
      isZoneShift(conflict)
        ? holds(`${conflict.text} That is a zone's offset.`, conflict.witness, conflict.file)
        : refuted("The difference is no zone's offset.", conflict.witness, conflict.file),
  }, {
    id: "update",
    role: "explain",
    question: "Was the file updated or replaced after the other artifact saw it?",
    ask: askOrigins,
    settle: ({ trace, conflict }, facts) => wasUpdated(trace, conflict, facts),
  }, {
    id: "same-file",
    role: "establish",
    question: "Does a source have this very file on the volume when the other artifact saw it?",
    after: ["update"],
    ask: askOrigins,
    settle: ({ conflict }, facts) =>
      sameFile(conflict, facts) ??
        untestable("No source shows that it is the same file, unaltered."),
  }, {
    id: "witness",
    role: "corroborate",
    question: "Does an artifact outside the file system put it there at that time?",
    settle: ({ conflict: { witness, seen } }) => holds(`${witness.artifact} has ${seen}.`, witness),
  }, {
    ...timesDisagree,
    ask: undefined,
    settle: ({ conflict }) => holds(conflict.text, conflict.witness, conflict.file),
  }, tiebreaker],
  describe({ trace, conflict: { witness, file, field, seen } }) {
    const path = spelling(trace);
    return {
      title: execution.is(witness)
        ? `A program ran before the ${field} time of its file: ${path}`
        : `A file's ${field} time is earlier than ${witness.artifact} saw it: ${path}`,
      severity: "medium",
      subject: { path, entry: file.entry, sequence: file.sequence },
      time: seen,
      details: { field, claimed: file.times[field], seen, witness: witness.artifact },
    };
  },
});
