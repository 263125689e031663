// The timeline of some evidence. An agent parses and writes it, and the clerk only moves the bytes.
import {
  constants,
  createReadStream,
  createWriteStream,
  lstatSync,
  openSync,
  renameSync,
  rmSync,
} from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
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

/** Adds the timeline to the file `to`, and says what it covers. */
export async function writeTimeline(
  job: TimelineJob,
  to: string,
  options: ReadingOptions & Pick<Services, "progress">,
): Promise<Coverage[]> {
  const { seal, format, prefix, first } = job;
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
  const coverage = await session.agent.timeline({ format, prefix, first });
  ensureSame(job, coverage);
  const written = join(session.assignment.job.scratch, TIMELINE_FILE);
  // The agent is not trusted: a link in the file's place could lead to a key.
  if (first && moved(written, to)) {
    if (!lstatSync(to).isFile()) throw new Error("The agent left no timeline.");
  } else {
    const fd = openSync(written, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    await pipeline(
      createReadStream("", { fd, highWaterMark: CHUNK }),
      createWriteStream(to, { flags: "a" }),
    );
  }
  return coverage;
}

/** Within one file system, gigabytes move at no cost. */
function moved(from: string, to: string): boolean {
  try {
    // Renaming over a file makes ext4 write all of it to disk at once.
    rmSync(to);
    renameSync(from, to);
    return true;
  } catch {
    return false;
  }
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
