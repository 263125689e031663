// Measures whole commands. CPU time and memory come from /proc, so benchmarks run on Linux.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { which } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

export interface Command {
  name: string;
  /** `scratch` is an empty folder that lasts for one run. Standard output is thrown away. */
  argv(scratch: string): string[];
  /** The exit codes that mean it worked. Only 0, unless given. */
  exits?: number[];
}

export interface Cost {
  name: string;
  /** The median, in seconds. */
  wall: number;
  /** Seconds, with the command's children, sampled every 20 ms in one run. */
  cpu: number;
  /** The peak of the sum over the command and its children, in MB. */
  memory: number;
}

/** A command whose program is not installed. */
export interface Missing {
  name: string;
  missing: string;
}

export type Measure = (command: Command) => Promise<Cost | Missing>;

/** A line of the table. The target is met when `value` is at most `target`. */
export interface Row {
  what: string;
  ours: string;
  against: string;
  /** Null when it could not be measured. */
  value: number | null;
  target: number;
}

const MAIN = fileURLToPath(new URL("../../src/cli/main.ts", import.meta.url));
const CLOCK_TICKS_PER_SECOND = 100;

export function peer(name: string, ...argv: string[]): Command {
  return { name, argv: () => argv };
}

export function probative(...args: string[]): string[] {
  return [Deno.execPath(), "run", "-A", MAIN, ...args];
}

/** A whole signed investigation. One that is not complete and finds nothing counts as failed. */
export function investigation(evidence: string, ...args: string[]): Command {
  return {
    name: `investigate ${basename(evidence)}`,
    argv: (scratch) =>
      probative("investigate", evidence, "--demo-key", "--out", join(scratch, "run"), ...args),
    exits: [0, 2],
  };
}

/** Our time or memory as a multiple of another command's. */
export function ratio(
  what: string,
  ours: Cost | Missing,
  other: Cost | Missing,
  target: number,
  of: "wall" | "cpu" | "memory" = "wall",
): Row {
  const value = "missing" in ours || "missing" in other ? null : ours[of] / other[of];
  return {
    what,
    ours: describe(ours),
    against: `${other.name}: ${describe(other)}`,
    value,
    target,
  };
}

export function memoryLimit(what: string, ours: Cost | Missing, megabytes: number): Row {
  const value = "missing" in ours ? null : ours.memory / megabytes;
  return { what, ours: describe(ours), against: `${megabytes} MB`, value, target: 1 };
}

/**
 * A folder of generated input that is kept between runs. `make` fills it once, so give it another
 * name when its content changes.
 */
export async function cached(name: string, make: (folder: string) => unknown): Promise<string> {
  const folder = join(tmpdir(), "probative-bench", name);
  if (existsSync(folder)) return folder;
  const unfinished = `${folder}.${Deno.pid}`;
  console.error(`Making ${folder}`);
  mkdirSync(unfinished, { recursive: true });
  try {
    await make(unfinished);
    renameSync(unfinished, folder);
  } finally {
    rmSync(unfinished, { recursive: true, force: true });
  }
  return folder;
}

/** A first run warms the caches. Watching costs time, so it is done in a last one. */
export async function measure(command: Command, runs: number): Promise<Cost | Missing> {
  const { name } = command;
  const [program] = command.argv("");
  if (!existsSync(program) && !which(program)) return { name, missing: program };
  console.error(`Measuring ${name}`);
  await runOnce(command);
  const timed: number[] = [];
  while (timed.length < runs) timed.push(await runOnce(command));
  let memory = 0;
  // A sandbox is killed and never waited for, so its CPU time is read while it lives.
  const seconds = new Map<number, number>();
  await runOnce(command, (root) => {
    const family = familyOf(root);
    memory = Math.max(memory, family.reduce((sum, { megabytes }) => sum + megabytes, 0));
    for (const { pid, cpu } of family) seconds.set(pid, cpu);
  });
  const cpu = seconds.values().reduce((sum, own) => sum + own, 0);
  return { name, wall: timed.sort((a, b) => a - b)[runs >> 1], cpu, memory };
}

/** Gives the wall time, in seconds. */
async function runOnce(
  { name, argv, exits = [0] }: Command,
  watch?: (pid: number) => void,
): Promise<number> {
  using scratch = tempFolder();
  const [program, ...args] = argv(scratch.path);
  const start = performance.now();
  const child = new Deno.Command(program, { args, stdin: "null", stdout: "null", stderr: "piped" })
    .spawn();
  const watching = watch && setInterval(() => watch(child.pid), 20);
  const { code, stderr } = await child.output();
  const wall = (performance.now() - start) / 1000;
  clearInterval(watching);
  if (exits.includes(code)) return wall;
  throw new Error(`${name} ended with ${code}: ${new TextDecoder().decode(stderr).slice(-2000)}`);
}

/** A process and its living descendants, each with its CPU time and its high-water mark. */
function familyOf(root: number): { pid: number; cpu: number; megabytes: number }[] {
  const processes = readdirSync("/proc").filter((name) => /^\d+$/.test(name)).flatMap((pid) => {
    try {
      const stat = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)!.split(" ");
      const [, peak = 0] = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8")) ?? [];
      return [{
        pid: Number(pid),
        parent: Number(stat[1]),
        cpu: (Number(stat[11]) + Number(stat[12])) / CLOCK_TICKS_PER_SECOND,
        megabytes: Number(peak) * 1024 / 1e6,
      }];
    } catch {
      return []; // It ended between the listing and the read.
    }
  });
  const family = processes.filter(({ pid }) => pid === root);
  for (const { pid } of family) family.push(...processes.filter(({ parent }) => parent === pid));
  return family;
}

function describe(cost: Cost | Missing): string {
  if ("missing" in cost) return `\`${cost.missing}\` is not installed`;
  return `${cost.wall.toFixed(2)} s, ${cost.cpu.toFixed(2)} s CPU, ${cost.memory.toFixed(0)} MB`;
}
