// Runs trials in a child process under caps, and starts another whenever one has to be ended.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** For one trial, whose input is a few megabytes at most. CPU time does not depend on the load. */
const CPU_SECONDS = 8;
const WAITING_SECONDS = 180;
const MEGABYTES = 1024;

export interface Trial {
  target: string;
  seed: number;
}

/** Gives each trial with its faults. Until the next is asked for, its input lies in `folder`. */
export async function* fuzz(trials: Iterable<Trial>, folder: string) {
  let child;
  try {
    for (const trial of trials) {
      child ??= start(folder);
      const { faults, ended } = await child.run(trial);
      if (ended) child = await child.end();
      yield { ...trial, faults };
    }
  } finally {
    await child?.end();
  }
}

function start(folder: string) {
  // Memory that is claimed and never touched is not resident, but the limit on data counts it.
  // That limit is higher, as V8 claims hundreds of megabytes for each thread.
  const capped = `ulimit -d ${4 * MEGABYTES * 1024}; exec "$@"`;
  const deno = [Deno.execPath(), "run", "-A", join(import.meta.dirname!, "child.ts")];
  const child = spawn("sh", ["-c", capped, "sh", ...deno, join(folder, "input")], {
    env: { ...Deno.env.toObject(), TMPDIR: folder },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  let spent = 0;
  return {
    async run(trial: Trial): Promise<{ faults: string[]; ended?: boolean }> {
      const [before, since] = [spent, Date.now()];
      const ended = (why: string) => ({ faults: [why], ended: true });
      child.stdin.write(`${JSON.stringify(trial)}\n`);
      for (let line; !(line = await lines.next()).done;) {
        const { faults, cpu, rss } = JSON.parse(line.value);
        spent = cpu;
        if (faults) return { faults };
        if (rss > MEGABYTES * 2 ** 20) return ended(`it took over ${MEGABYTES} MB`);
        if (spent - before > CPU_SECONDS) return ended(`it took over ${CPU_SECONDS} s of CPU`);
        if (Date.now() - since > WAITING_SECONDS * 1000) return ended("it hangs");
      }
      return ended(`it crashed (${(await closed).join(" ").trim()})`);
    },
    async end(): Promise<undefined> {
      child.kill("SIGKILL");
      await closed;
    },
  };
}
