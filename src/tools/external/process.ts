// The only module of the agent that starts a program.
import type { ByteSource } from "../../evidence/byte_source.ts";
import type { Watch } from "../../evidence/scan.ts";
import type { Job } from "../job.ts";

const PIPED_CHUNK = 1024 * 1024;
const KEPT_ERROR_TEXT = 4096;

interface Launch extends Watch {
  path: string;
  args: string[];
  stdin?: ByteSource;
  /** Takes stdout as it comes. If it throws, the program is ended. */
  take(chunk: Uint8Array): void;
}

interface Ending {
  /** Null when a signal ended it. */
  code: number | null;
  /** The end of what it wrote there. */
  stderr: string;
}

/** Runs a program with no shell and none of our environment. Nothing of it outlives a failure. */
export async function launch(job: Pick<Job, "scratch" | "binaries">, how: Launch): Promise<Ending> {
  how.signal.throwIfAborted();
  const child = new Deno.Command(how.path, {
    args: how.args,
    cwd: job.scratch,
    clearEnv: true,
    env: {
      PATH: "/usr/local/bin:/usr/bin:/bin",
      HOME: job.scratch,
      TMPDIR: job.scratch,
      TZ: "UTC",
      LC_ALL: "C.UTF-8",
      PYTHONHASHSEED: "0",
      PERL_HASH_SEED: "0",
    },
    // It leads a process group of its own, which can be ended as one.
    detached: true,
    stdin: how.stdin ? "piped" : "null",
    stdout: "piped",
    stderr: "piped",
  }).spawn();

  const failed = new AbortController();
  const signal = AbortSignal.any([how.signal, failed.signal]);
  const end = (): void => endTree(child, job.binaries.kill);
  signal.addEventListener("abort", end);
  addEventListener("unload", end);

  let stderr = "";
  const keep = (text: string): void => void (stderr = (stderr + text).slice(-KEPT_ERROR_TEXT));
  const pipes = [
    how.stdin && feed(child.stdin, how.stdin, how),
    child.stdout.pipeTo(new WritableStream({ write: how.take }), { signal }),
    child.stderr.pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write: keep }), { signal }),
  ];
  await Promise.all(pipes.map((pipe) => pipe?.catch((error: unknown) => failed.abort(error))));
  const status = await child.status;
  signal.removeEventListener("abort", end);
  removeEventListener("unload", end);
  signal.throwIfAborted();
  return { code: status.signal ? null : status.code, stderr };
}

async function feed(pipe: WritableStream, bytes: ByteSource, watch: Watch): Promise<void> {
  const writer = pipe.getWriter();
  const buffer = new Uint8Array(Math.min(PIPED_CHUNK, bytes.size));
  // A program that stops reading says why by its exit code.
  let open = true;
  const closed = (): void => void (open = false);
  try {
    for (let offset = 0; open && offset < bytes.size; offset += PIPED_CHUNK) {
      watch.progress(offset, bytes.size);
      await writer.write(buffer.subarray(0, bytes.readInto(buffer, offset))).catch(closed);
    }
  } finally {
    await writer.close().catch(closed);
  }
}

function endTree(child: Deno.ChildProcess, kill?: string): void {
  const args = ["-s", "KILL", "--", `-${child.pid}`];
  // Either fails if the program has ended already, and the second if we may no longer run `kill`.
  Promise.try(() => child.kill("SIGKILL")).catch(() => {});
  if (!kill) return;
  Promise.try(() => new Deno.Command(kill, { args, clearEnv: true }).outputSync()).catch(() => {});
}

/** The version that a program gives itself, or nothing if it does not start. */
export async function versionOf(
  job: Pick<Job, "scratch" | "binaries">,
  [path, ...args]: string[],
): Promise<string | undefined> {
  let stdout = "";
  const ending = await launch(job, {
    path,
    args,
    signal: AbortSignal.timeout(60_000),
    progress: () => {},
    take: (chunk) => void (stdout ||= new TextDecoder().decode(chunk)),
  }).catch(() => undefined);
  if (ending?.code !== 0) return undefined;
  const firstLines = [stdout, ending.stderr].map((text) => text.trim().split("\n")[0]);
  return /\d+(\.\d+)+|\d{8}/.exec(firstLines.join(" "))?.[0] ?? "unknown";
}
