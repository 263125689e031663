// How tools and readers run an allowlisted binary.
import { Buffer } from "node:buffer";
import { type ByteSource, EvidenceError, UnsupportedError } from "../../evidence/byte_source.ts";
import type { Context } from "../context.ts";
import { failureRow } from "../inventory.ts";
import type { Job } from "../job.ts";
import { ALLOWLIST, type BinaryName } from "./allowlist.ts";
import type { Argv, Place } from "./argv.ts";
import { remembered } from "./cache.ts";
import { launch, versionOf } from "./process.ts";

/** The most output that is held at once: all of it for {@link output}, a line for {@link lines}. */
const MAX_OUTPUT = 64 * 1024 * 1024;
/** After this many crashes or time-outs running on an input, a binary is not given it again. */
const MAX_STRIKES = 2;
const strikes = new WeakMap<Job, Map<string, number>>();

export interface Command {
  binary: BinaryName;
  args: Argv;
  /** A source to pipe in, for a program that reads its input once from start to end. */
  stdin?: { id: string; bytes: ByteSource };
  /** A limit of its own, within that of the call. */
  seconds?: number;
}

interface Exit {
  /** Why it did not end well, worded for a coverage note. What it wrote may still be of use. */
  problem?: string;
  /** The end of what it wrote there, without paths. */
  stderr: string;
}

/** All that a binary prints, as text, cached by the content of its inputs. Throws if it fails. */
export async function output(
  context: Context,
  command: Omit<Command, "stdin">,
): Promise<Exit & { text: string }> {
  const identities = command.args.words.map((word) =>
    typeof word === "string" ? word : word.identity()
  );
  const key = JSON.stringify([command.binary, await Promise.all(identities)]);
  let fresh = false;
  const { text, stderr, places } = await remembered(context, key, async () => {
    fresh = true;
    const chunks: Uint8Array[] = [];
    let size = 0;
    const { problem, stderr } = await stream(context, command, (chunk) => {
      chunks.push(chunk);
      if ((size += chunk.length) > MAX_OUTPUT) throw tooMuch(command);
    });
    if (problem) throw new EvidenceError(problem);
    return { text: Buffer.concat(chunks).toString(), stderr, places: placesOf(command) };
  });
  if (!fresh) await record(context, command, 0);
  // The cached text may name a twin of this call's file.
  const renamed = placesOf(command).map((place, i) => ({ ...place, path: places[i].path }));
  return { text: withoutPaths(context, renamed, text), stderr };
}

/** Gives `take` each line that a binary prints, as it comes. Check the `problem` that it returns. */
export async function lines(
  context: Context,
  command: Command,
  take: (line: string) => void,
): Promise<Exit> {
  const places = placesOf(command);
  const decoder = new TextDecoder();
  let rest = "";
  const emit = (text: string): void => {
    for (const line of withoutPaths(context, places, text).split("\n")) take(line);
  };
  const exit = await stream(context, command, (chunk) => {
    const text = decoder.decode(chunk, { stream: true });
    const end = text.lastIndexOf("\n");
    if (end >= 0) emit(rest + text.slice(0, end));
    rest = end >= 0 ? text.slice(end + 1) : rest + text;
    if (rest.length > MAX_OUTPUT) throw tooMuch(command);
  });
  // After a failure, a line without its end was cut short.
  if (rest && !exit.problem) emit(rest);
  return exit;
}

/** Gives `take` the bytes that a binary prints, as they come. To end it early, `take` throws. */
export async function stream(
  context: Context,
  command: Command,
  take: (chunk: Uint8Array) => void,
): Promise<Exit> {
  const { binary, args, stdin, seconds } = command;
  const path = requireBinary(context, binary);
  const input = `${binary} ${stdin?.id ?? placesOf(command).map((place) => place.shown)}`;
  const counts = strikes.getOrInsertComputed(context.job, () => new Map());
  const before = counts.get(input) ?? 0;
  if (before >= MAX_STRIKES) {
    throw new EvidenceError(
      `${binary} crashed or hung on this ${before} times, and is not retried`,
    );
  }

  const limit = seconds === undefined ? [] : [AbortSignal.timeout(seconds * 1000)];
  const signal = AbortSignal.any([context.signal, ...limit]);
  // Asked side by side with the work, since some programs take seconds to start.
  version(context, binary);
  let code: number | null = null;
  try {
    const ending = await launch(context.job, {
      path,
      args: args.words.map((word) => typeof word === "string" ? word : word.path),
      stdin: stdin?.bytes,
      signal,
      progress: (done, total) => context.progress(done, total),
      take,
    });
    code = ending.code;
    counts.set(input, code === null ? before + 1 : 0);
    const stderr = tidy(withoutPaths(context, placesOf(command), ending.stderr));
    if (code === 0) return { stderr };
    const how = code === null ? "crashed" : `ended with code ${code}`;
    const last = stderr.split("\n").slice(-2).join(" ").slice(-400);
    return { stderr, problem: `${binary} ${how}${last && `: ${last}`}` };
  } catch (error) {
    if (limit[0]?.aborted) {
      counts.set(input, before + 1);
      throw new EvidenceError(`${binary} was ended after ${seconds} seconds`);
    }
    if (!(error instanceof Error && error.message.includes(path))) throw error;
    throw new UnsupportedError(`${binary} does not start. Run \`probative doctor\`.`);
  } finally {
    await record(context, command, code);
  }
}

/** The path of a binary. Ask before costly preparation, such as a copy to scratch. */
export function requireBinary({ job }: Context, binary: BinaryName): string {
  if (job.binaries[binary]) return job.binaries[binary];
  const { install } = ALLOWLIST[binary];
  throw new UnsupportedError(
    `it is read with ${binary}, which is not installed: run \`${install}\``,
  );
}

/**
 * For a tool: what `work` gives or, when its binary is missing or fails, a gap in coverage for that
 * source and the same error. A `SourceKind` needs none of this, as its `read` may just throw.
 */
export async function covering<T>(
  context: Context,
  source: string,
  kind: string,
  work: () => T | Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof EvidenceError) context.gap(failureRow(source, kind, error));
    throw error;
  }
}

export function version(context: Context, binary: BinaryName): Promise<string | undefined> {
  const { product, versionFlag } = ALLOWLIST[binary];
  // A product's programs share a version, so one of them is asked.
  const ask = (): Promise<string | undefined> =>
    versionOf(context.job, [context.job.binaries[binary], versionFlag]);
  return remembered(context, `version ${product}`, ask);
}

async function record(context: Context, command: Command, code: number | null): Promise<void> {
  const words = command.args.words.map((word) => typeof word === "string" ? word : word.shown);
  context.ran({
    argv: [command.binary, ...words],
    version: await version(context, command.binary) ?? "unknown",
    exit_code: code,
  });
}

function placesOf({ args }: Command): Place[] {
  return args.words.filter((word) => typeof word !== "string");
}

function withoutPaths({ job }: Context, places: Place[], text: string): string {
  return [...places, { path: job.scratch, shown: "<scratch>" }]
    .reduce((rest, { path, shown }) => rest.replaceAll(path, () => shown), text);
}

/** Complaints also name a program's own files, and tshark remarks on itself. */
function tidy(stderr: string): string {
  return stderr.replace(/^(Running as user .*|resetting session\.)$/gm, "")
    .replace(/(?<=^|[\s"'(=]|file:\/\/)\/(?:[^\s"'/]+\/)+/gm, "").replace(/\s*[\r\n]\s*/g, "\n")
    .trim();
}

function tooMuch({ binary }: Command): EvidenceError {
  return new EvidenceError(`${binary} printed more than the ${MAX_OUTPUT} bytes that are kept`);
}
