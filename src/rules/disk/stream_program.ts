import { baseName } from "../../formats/text.ts";
import { byPath } from "../../formats/windows_path.ts";
import { execution } from "../../tools/host_observations.ts";
import { listExecutions } from "../../tools/host_tools.ts";
import { alternateStream, listStreams } from "../../tools/ntfs/stream_tool.ts";
import type { Observed } from "../../tools/observation.ts";
import { defineRule, holds, type Lead, refuted, type Rule, untestable } from "../rule.ts";

interface StreamLead extends Lead {
  stream: Observed<typeof alternateStream>;
}

/** A program lies in an alternate data stream, where no listing of files shows it. */
export const streamProgram: Rule = defineRule<StreamLead>({
  id: "stream-program",
  kind: "ads-executable",
  techniques: ["T1564.004"],
  analyst: "disk",
  scope: "volume",
  survey: (volume) =>
    volume.has("mft") ? [listStreams.call({ volume: volume.id, runnable: true })] : [],
  raise: (facts) =>
    facts.of(alternateStream).filter(({ size }) => size > 0).map((stream) => ({
      key: `${stream.entry}:${stream.name}`,
      observations: [stream],
      stream,
    })),
  checks: [
    {
      id: "own-content",
      role: "explain",
      question: "Is the stream only the file's own content, compressed by Windows or copied?",
      settle({ stream }) {
        if (stream.own_content === null) {
          return untestable("Both have one size, and they cannot be compared.", stream);
        }
        return stream.own_content
          ? holds("It holds nothing that the file itself does not show.", stream)
          : refuted("It differs from the file's own content.", stream);
      },
    },
    {
      id: "holds-program",
      role: "establish",
      question: "Does the stream hold a Windows program?",
      settle({ stream }) {
        if (stream.program === null) {
          return untestable("Its content cannot be read from this evidence.", stream);
        }
        return stream.program
          ? holds("It starts with the MZ and PE headers.", stream)
          : refuted("It has no PE header: only its name says that it can be run.", stream);
      },
    },
    {
      id: "ran",
      role: "corroborate",
      question: "Did Windows record the stream being run?",
      ask: (leads, { host, outer }) =>
        outer?.providing(execution).length
          ? [listExecutions.call({ host, names: leads.map(({ stream }) => baseName(stream.path)) })]
          : [],
      settle({ stream }, facts) {
        const [run] = facts.where(execution, byPath, byPath(stream));
        return run
          ? holds(`${run.artifact} records it running.`, run)
          : untestable("The evidence has no record of it running.");
      },
    },
  ],
  describe: ({ stream: { path, entry, sequence, size, program, deleted } }) => ({
    title: program
      ? `A program lies in the alternate data stream ${path}`
      : `The alternate data stream ${path} is named as a program or a script`,
    severity: program ? "high" : "low",
    subject: { path, entry, sequence },
    time: null,
    details: { size, deleted },
  }),
});
