import { baseName } from "../../formats/text.ts";
import { disguiseOf, isProtected, isUnpacked } from "../../tools/host/places.ts";
import { defineRule, holds, refuted, type Rule, untestable } from "../rule.ts";
import {
  firstRun,
  hashesOf,
  leadOn,
  publisherOf,
  recordsRun,
  spelling,
  surveyTraces,
  type Trace,
  type Traced,
  tracesOf,
} from "./trace.ts";
import { secondArtifact, tiebreaker, timesDisagree } from "./verifier.ts";

interface Disguised extends Traced {
  disguise: string;
}

const WINDOWS_TREE = /.(\\windows\\.*)/;
/** Where compilers and package managers put a project's programs, whatever those are called. */
const BUILT =
  /\\((bin|target|x64|build)\\(.*\\)?(debug|release)|(go|\.cargo)\\bin|go-build\d*|node_modules|site-packages)\\/;

export function disguiseIn({ path, notes }: Trace): string | undefined {
  return disguiseOf(path, notes.find((note) => note.original_name)?.original_name);
}

/** A program's name or folder passes it off as part of Windows, or as a document. */
export const masquerading: Rule = defineRule<Disguised>({
  id: "masquerading",
  kind: "masquerading",
  techniques: ["T1036"],
  analyst: "disk",
  scope: "host",
  survey: surveyTraces,
  raise: (facts) =>
    tracesOf(facts).flatMap((trace) => {
      const [lead, disguise] = [leadOn(trace), disguiseIn(trace)];
      return disguise && lead.observations.length > 0 ? { ...lead, disguise } : [];
    }),
  checks: [
    {
      id: "copy-of-windows",
      role: "explain",
      question:
        "Is it in its usual place within a backup or mounted image of Windows, and never run?",
      settle({ trace, observations: [seen] }) {
        const inner = WINDOWS_TREE.exec(trace.path)?.[1];
        return inner && !disguiseOf(inner) &&
            !disguiseOf(`\\windows\\system32\\${baseName(inner)}`) &&
            trace.runs.length === 0
          ? holds(`It is ${inner} of another tree, and no artifact has it running.`, seen)
          : refuted(
            inner ? "It ran, or is out of place there too." : "It is in no such tree.",
            seen,
          );
      },
    },
    {
      id: "own-name",
      role: "premise",
      question: "Is it other than a product's own program, which happens to have such a name?",
      settle({ trace, observations: [seen] }) {
        const signed = publisherOf(trace);
        const isOwn = signed?.original_name?.toLowerCase() === baseName(trace.path) &&
          !/microsoft/i.test(signed.publisher!);
        if (isOwn) {
          return untestable(`It says that it is ${signed.publisher}'s, by this name.`, signed);
        }
        const isProduct = BUILT.test(trace.path) ||
          (isProtected(trace.path) && !trace.path.startsWith("\\windows\\"));
        return isProduct || (isUnpacked(trace.path) && signed)
          ? untestable("It is among a product's files. Its hash would tell.", signed ?? seen)
          : holds("It is in no product's folder.", seen);
      },
    },
    {
      id: "ran",
      role: "establish",
      question: "Did it run under that name?",
      settle: ({ trace }) => recordsRun(trace),
    },
    secondArtifact,
    {
      id: "file-seen",
      role: "corroborate",
      question: "Does $MFT, Amcache or Shimcache have a file at that path?",
      applies: ({ trace }) => trace.runs.length > 0,
      settle({ trace: { file, notes } }) {
        const seen = file ?? notes.at(0);
        return seen
          ? holds(`${seen.class} has ${seen.path}.`, seen)
          : untestable("None in the evidence does.");
      },
    },
    timesDisagree,
    tiebreaker,
  ],
  describe: ({ trace, disguise }) => ({
    title: `${spelling(trace)} ${disguise}${trace.runs.length > 0 ? ", and ran" : ""}`,
    severity: trace.runs.length > 0 ? "high" : "medium",
    subject: { path: spelling(trace) },
    time: firstRun(trace)?.time ?? null,
    details: { hashes: hashesOf(trace) },
  }),
});
