// The timeline of some evidence. An agent parses and writes it, and the clerk only moves the bytes.
import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import type { Seal } from "../custody/schemas.ts";
import type { Coverage } from "../guard/coverage.ts";
import { TIMELINE_FILE, type TimelineRequest } from "../tools/timeline/layouts.ts";
import type { Services } from "./agent_link.ts";
import { locateEvidence } from "./evidence.ts";
import { openSession, type ReadingOptions } from "./session.ts";

export interface TimelineJob extends TimelineRequest {
  evidence: string;
  /** Of the run that the evidence must agree with, and the sources that it listed. */
  seal: Omit<Seal, "files">;
  sources: Set<string>;
}

const CHUNK = 1024 * 1024;

/** Gives the bytes, each chunk good until the next, and then what they cover. */
export async function* timelineOf(
  job: TimelineJob,
  options: ReadingOptions & Pick<Services, "progress">,
): AsyncGenerator<Uint8Array, Coverage[]> {
  const { seal, format, prefix } = job;
  if (seal.settings.password && !options.passwordFile) {
    throw new Error("The run was given a password. Give it with --password-file.");
  }
  let seq = 0;
  await using session = await openSession({
    ...options,
    evidence: locateEvidence(job.evidence),
    key: seal.key.class,
    driver: "policy",
    dateOrder: seal.settings.date_order ?? undefined,
  }, { record: () => ++seq, progress: options.progress });
  const coverage = await session.agent.timeline({ format, prefix });
  ensureSame(job, coverage);

  // The agent is not trusted: a link in the file's place could lead to a key.
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const file = openSync(join(session.assignment.job.scratch, TIMELINE_FILE), flags);
  try {
    if (!fstatSync(file).isFile()) throw new Error("The agent left no timeline.");
    const chunk = new Uint8Array(CHUNK);
    for (let length; (length = readSync(file, chunk)) > 0;) yield chunk.subarray(0, length);
  } finally {
    closeSync(file);
  }
  return coverage;
}

function ensureSame({ evidence, seal, sources }: TimelineJob, coverage: Coverage[]): void {
  const sealed = new Map(Object.entries(seal.evidence));
  const missing = new Set(sealed.keys()).difference(new Set(coverage.map(({ source }) => source)));
  const hashed = coverage.filter(({ sha256 }) => sha256 !== null);
  const [fault] = [
    ...[...missing].map((source) => `it lacks ${source}`),
    ...hashed.filter(({ source, sha256 }) => sha256 !== (sealed.get(source) ?? sha256))
      .map(({ source }) => `${source} does not have the SHA-256 that was sealed`),
    ...hashed.filter(({ source }) => !sources.has(source)).map(({ source }) =>
      `the run has no ${source}`
    ),
  ];
  if (fault) throw new Error(`${evidence} is not the evidence of this run: ${fault}.`);
}
