// Starts the agent's process with the least that it needs, and clears up after it.
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import project from "../../deno.json" with { type: "json" };
import { causeOf } from "../custody/files.ts";
import type { Seal } from "../custody/schemas.ts";
import { findBinaries } from "../tools/external/allowlist.ts";
import { type AgentCache, agentCache } from "./agent_cache.ts";
import { bubblewrapArguments, findBubblewrap } from "./bubblewrap.ts";
import type { Evidence } from "./evidence.ts";
import { isWithin, PROJECT, realTarget } from "./paths.ts";
import { holdScratch } from "./scratch.ts";

interface SandboxPlan {
  evidence: Evidence;
  /** Real paths of what else the user named for the agent to read. */
  inputs: string[];
  /** Kept from the agent even where they lie below something that it may read. */
  secrets: string[];
}

export interface Sandbox {
  child: Deno.ChildProcess;
  scratch: string;
  binaries: Record<string, string>;
  confinement: Seal["confinement"];
  /** Once the process has ended, the fatal error that it printed, if any. */
  complaint: Promise<string | undefined>;
  /** Ends the agent and whatever it started, and removes the scratch folder. */
  destroy(): Promise<void>;
}

const SOURCE = join(PROJECT, "src");
const LOCK = join(PROJECT, "deno.lock");
const AGENT = join(SOURCE, "agent", "main.ts");

/** Libraries that open files of their own package. */
const SELF_READING = ["@virustotal/yara-x"];

/** What is started, and in what. */
interface Launch {
  entry: string;
  bubblewrap: string | undefined;
}

export function startSandbox(
  plan: SandboxPlan,
  launch: Launch = { entry: AGENT, bubblewrap: findBubblewrap() },
): Sandbox {
  const home = makeHome(plan.evidence.path);
  const remove = holdScratch(home, plan.evidence.path);
  try {
    const started = spawn(plan, launch, home);
    const { child } = started;
    const kill = killerOf(child);
    const complaint = complaintOf(child);
    // For an exit that nothing awaited: `Deno.exit`, or an uncaught error.
    const discard = (): void => {
      kill();
      remove();
    };
    globalThis.addEventListener("unload", discard);
    let destroyed: Promise<void> | undefined;
    const destroy = async (): Promise<void> => {
      kill();
      // Killed while it sets up, bubblewrap can leave its child, which then ends with its input.
      if (!child.stdin.locked) await child.stdin.close().catch(() => {});
      await complaint;
      globalThis.removeEventListener("unload", discard);
      remove();
    };
    return { ...started, complaint, destroy: () => destroyed ??= destroy() };
  } catch (error) {
    remove();
    throw new Error(`Cannot start the agent: ${causeOf(error)}`, { cause: error });
  }
}

type Started = Omit<Sandbox, "complaint" | "destroy">;

function spawn(plan: SandboxPlan, { entry, bubblewrap }: Launch, home: string): Started {
  const { evidence, inputs, secrets } = plan;
  const scratch = join(home, "scratch");
  const config = join(home, "deno.json");
  const cache = agentCache(join(home, "cache"));
  const installed = findBinaries(Deno.env.get("PATH") ?? "");
  const readable = [evidence.path, ...evidence.companions, ...inputs, SOURCE];
  const hidden = secrets.map(realTarget);
  Deno.mkdirSync(scratch);
  writeConfig(config, {
    read: {
      allow: [...readable, scratch, ...SELF_READING.map((name) => join(cache.packages, name))],
      deny: [...hidden, ...evidence.escapes],
    },
    write: [scratch],
    run: installed.map(({ path }) => path),
    env: { ignore: true },
    net: { deny: true },
    ffi: { deny: true },
    import: { deny: true },
  });

  const deno = Deno.realPathSync(Deno.execPath());
  const flags = ["--quiet", "--no-prompt", "--cached-only", "--config", config, "-P=agent"];
  // Parsers keep columns and few objects, so a larger young generation only costs memory, and
  // so small a one is swept sooner than threads can be woken for it.
  flags.push("--v8-flags=--max-semi-space-size=4,--no-parallel-scavenge");
  const wrapper = !bubblewrap ? [] : [
    bubblewrap,
    ...bubblewrapArguments({
      readable: [
        ...installed.flatMap(({ binds }) => binds),
        deno,
        cache.packages,
        config,
        LOCK,
        entry,
      ]
        .concat(readable),
      writable: [cache.folder, scratch],
      hidden,
    }),
  ];
  const [program, ...args] = [...wrapper, deno, "run", ...flags, entry];
  // Not the MCP SDK's transport: it goes through `node:child_process`, which adds `-A` to Deno.
  const child = new Deno.Command(program, {
    args,
    cwd: scratch,
    clearEnv: true,
    env: environment(cache, scratch),
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
    // In a process group of its own, which Ctrl-C does not reach and which can be ended as one.
    detached: Deno.build.os !== "windows",
  }).spawn();
  child.ref();
  const binaries = Object.fromEntries(installed.map(({ name, path }) => [name, path]));
  return { child, scratch, binaries, confinement: bubblewrap ? "bubblewrap" : "deno" };
}

/** Permissions go in a file because a flag cannot hold a path with a comma. */
function writeConfig(path: string, agent: object): void {
  const config = {
    imports: project.imports,
    lock: { path: LOCK, frozen: true },
    nodeModulesDir: "none",
    unstable: ["lazy-dynamic-imports", "npm-lazy-caching"],
    permissions: { agent },
  };
  Deno.writeTextFileSync(path, JSON.stringify(config));
}

/** For the Deno runtime. The agent's code sees none of it. */
function environment(cache: AgentCache, scratch: string): Record<string, string> {
  const systemRoot = Deno.env.get("SystemRoot");
  return {
    DENO_DIR: cache.folder,
    NPM_CONFIG_REGISTRY: cache.registry,
    DENO_NO_UPDATE_CHECK: "1",
    DENO_NO_PACKAGE_JSON: "1",
    DENO_DISABLE_NODE_SHIM: "1",
    NO_COLOR: "1",
    // With no zone named, ICU compares every file of the system's zone database to find one.
    TZ: "UTC",
    HOME: scratch,
    TMPDIR: scratch,
    ...systemRoot && { SystemRoot: systemRoot },
  };
}

/** A private folder on disk. /tmp is often memory, and scratch can hold gigabytes. */
function makeHome(evidence: string): string {
  const preferred = Deno.env.get("TMPDIR") || Deno.build.os !== "linux" ? [] : ["/var/tmp"];
  for (const dir of [...preferred, tmpdir()].filter((path) => existsSync(path)).map(realTarget)) {
    try {
      if (!isWithin(evidence, dir)) return Deno.makeTempDirSync({ dir, prefix: "probative-" });
    } catch {
      continue;
    }
  }
  throw new Error("Cannot make a scratch folder. Set TMPDIR to a folder outside the evidence.");
}

/** Ends a process and its group, once: afterwards the id may be another's. */
function killerOf(child: Deno.ChildProcess): () => void {
  let killed = false;
  const kill = (): void => {
    try {
      if (!killed) Deno.kill(Deno.build.os === "windows" ? child.pid : -child.pid, "SIGKILL");
    } catch {
      // Nothing of it is left.
    }
    killed = true;
  };
  child.status.then(kill);
  return kill;
}

async function complaintOf(child: Deno.ChildProcess): Promise<string | undefined> {
  let said = "";
  for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
    if (Deno.env.get("PROBATIVE_DEBUG")) console.error(text.trimEnd());
    said = (said + text).slice(-16_384);
  }
  await child.status;
  return /^(?:error|bwrap): (?:Uncaught (?:\(.*?\) )?)?(.*)/m.exec(said)?.[1];
}
