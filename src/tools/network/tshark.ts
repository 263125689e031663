import { EvidenceError } from "../../evidence/byte_source.ts";
import { scan } from "../../evidence/scan.ts";
import { Capture } from "../../formats/pcap/capture.ts";
import { AGGREGATOR, FIELDS, respelling } from "../../formats/pcap/frame.ts";
import { formatOptionalTime } from "../../formats/time.ts";
import type { Context } from "../context.ts";
import { type Argv, argv } from "../external/argv.ts";
import { onDisk } from "../external/places.ts";
import { lines, requireBinary, version } from "../external/runner.ts";
import type { Reading, Source } from "../source.ts";

/** tshark keeps state for every frame, so it is made to forget after this many. */
const FRAMES_A_SESSION = 250_000;

/** Piping keeps a file's access time even without bubblewrap, but tshark then waits on us. */
const MAX_PIPED = 64 * 1024 * 1024;

/** Putting a body back together takes as much memory as the body, and none is read. */
const SWITCHED_OFF = [
  "http.desegment_body",
  "http.decompress_body",
  "tls.desegment_ssl_application_data",
  "tcp.calculate_timestamps",
  "tcp.track_bytes_in_flight",
];

/** The one pass over a capture, after `-r` has named the file. `-n` looks up no name. */
export const PASS: Argv = argv`-n -M ${FRAMES_A_SESSION}
  ${SWITCHED_OFF.map((preference) => argv`-o ${`${preference}:FALSE`}`)}
  -T fields -E ${`aggregator=${AGGREGATOR}`} ${FIELDS.map((field) => argv`-e ${field}`)}`;

export async function readCapture(source: Source, context: Context): Promise<Reading<Capture>> {
  if (source.bytes.size === 0) throw new EvidenceError("the file is empty");
  requireBinary(context, "tshark");
  const capture = new Capture();
  // The version is asked side by side with the pass, and any lines that come first wait for it.
  const early: string[] = [];
  let take = (line: string): unknown => early.push(line);
  const versionKnown = version(context, "tshark").then((found) => {
    const respell = respelling(found);
    take = (line) => capture.add(respell(line));
    early.splice(0).forEach(take);
  });
  const input = source.file.diskPath && source.bytes.size > MAX_PIPED
    ? { args: argv`-r ${await onDisk(context, source.file)} ${PASS}` }
    : { args: argv`-r - ${PASS}`, stdin: source };
  const [{ problem }, sha256] = await Promise.all([
    lines(context, { binary: "tshark", ...input }, (line) => take(line)),
    // Hashed while tshark works. If that fails, the inventory tries again and says why.
    scan(source.bytes, undefined, context).catch(() => undefined),
    versionKnown,
  ]);
  if (problem && capture.frames === 0) throw new EvidenceError(problem);

  const problems = capture.damage.problems;
  if (problem) problems.unshift(`read to frame ${capture.frames} only; ${problem}`);
  if (capture.frames > 0 && capture.flows.length === 0) {
    problems.push("no frame holds TCP, UDP or ICMP: the link may be encrypted, or not carry IP");
  }
  const [first, last] = [capture.earliest, capture.latest]
    .map((frame) => formatOptionalTime(frame?.time ?? 0n));
  return { value: capture, records: capture.frames, span: { first, last }, problems, sha256 };
}
