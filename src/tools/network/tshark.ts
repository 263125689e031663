import { EvidenceError } from "../../evidence/byte_source.ts";
import { Capture } from "../../formats/pcap/capture.ts";
import { AGGREGATOR, FIELDS } from "../../formats/pcap/frame.ts";
import { formatOptionalTime } from "../../formats/time.ts";
import type { Context } from "../context.ts";
import { type Argv, argv } from "../external/argv.ts";
import { lines } from "../external/runner.ts";
import type { Reading, Source } from "../source.ts";

/** tshark keeps state for every frame, so it is made to forget after this many. */
const FRAMES_A_SESSION = 500_000;

/** Putting a body back together takes as much memory as the body, and none is read. */
const SWITCHED_OFF = [
  "http.desegment_body",
  "http.decompress_body",
  "tls.desegment_ssl_application_data",
  "tcp.calculate_timestamps",
  "tcp.track_bytes_in_flight",
];

/** The one pass over a capture. It reads stdin, never an interface, and `-n` looks up no name. */
export const PASS: Argv = argv`-n -r - -M ${FRAMES_A_SESSION}
  ${SWITCHED_OFF.map((preference) => argv`-o ${`${preference}:FALSE`}`)}
  -T fields -E ${`aggregator=${AGGREGATOR}`} ${FIELDS.map((field) => argv`-e ${field}`)}`;

export async function readCapture(source: Source, context: Context): Promise<Reading<Capture>> {
  if (source.bytes.size === 0) throw new EvidenceError("the file is empty");
  const capture = new Capture();
  const command = { binary: "tshark", args: PASS, stdin: source } as const;
  const { problem } = await lines(context, command, (line) => capture.add(line));
  if (problem && capture.frames === 0) throw new EvidenceError(problem);

  const problems = capture.damage.problems;
  if (problem) problems.unshift(`read to frame ${capture.frames} only; ${problem}`);
  if (capture.frames > 0 && capture.flows.length === 0) {
    problems.push("no frame holds TCP, UDP or ICMP: the link may be encrypted, or not carry IP");
  }
  const [first, last] = [capture.earliest, capture.latest]
    .map((frame) => formatOptionalTime(frame?.time ?? 0n));
  return { value: capture, records: capture.frames, span: { first, last }, problems };
}
