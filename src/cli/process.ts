// What a command does to its own process. The library leaves its host's alone.
import { harmless } from "../report/terminal_text.ts";

/** Gives up what this command will not need, and what no command does. */
export function giveUp(...names: Deno.PermissionName[]): void {
  for (const name of [...names, "ffi", "import"] as const) Deno.permissions.revokeSync({ name });
}

/** Aborts on Ctrl-C or a request to end, so that the work can be sealed as it stands. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  onInterrupt((signal) => controller.abort(new Error(`the clerk received ${signal}`)));
  return controller.signal;
}

/** For work that leaves no record. Unlike death by a signal, an exit clears the sandbox away. */
export function exitOnInterrupt(): void {
  onInterrupt(() => Deno.exit(1));
}

function onInterrupt(handle: (signal: Deno.Signal) => void): void {
  const more = Deno.build.os === "windows" ? ["SIGBREAK"] as const : ["SIGTERM", "SIGHUP"] as const;
  for (const signal of ["SIGINT", ...more] as const) {
    Deno.addSignalListener(signal, () => handle(signal));
  }
}

/** Writes a result to stdout. */
export function print(text: string): void {
  clearProgress();
  write(Deno.stdout, `${text}\n`);
}

/** How often a log file gets a line of progress. A terminal gets each, in place. */
const LOG_EVERY_MS = 5000;
let lastLogged = 0;
let showing = false;

/** Shows on stderr how long work is going. */
export function showProgress(text: string, done: number, total: number): void {
  const share = total > 0 ? `${Math.min(100, Math.floor(100 * done / total))}% ` : "";
  const line = share + harmless(text);
  if (Deno.stderr.isTerminal()) {
    showing = true;
    write(Deno.stderr, `\r\x1b[K${line.slice(0, 78)}`);
  } else if (performance.now() - lastLogged > LOG_EVERY_MS) {
    lastLogged = performance.now();
    write(Deno.stderr, `${line}\n`);
  }
}

function clearProgress(): void {
  if (showing) write(Deno.stderr, "\r\x1b[K");
  showing = false;
}

function write(stream: Pick<typeof Deno.stdout, "writeSync">, text: string): void {
  const bytes = new TextEncoder().encode(text);
  try {
    for (let at = 0; at < bytes.length;) at += stream.writeSync(bytes.subarray(at));
  } catch (error) {
    // A reader that has seen enough, such as `head`, changes nothing about the outcome.
    if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
  }
}
