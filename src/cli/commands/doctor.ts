import type { Command } from "commander";
import { bubblewrapArguments, findBubblewrap } from "../../clerk/bubblewrap.ts";
import { harmlessJson, table } from "../../report/terminal_text.ts";
import {
  ALLOWLIST,
  type BinaryName,
  findBinaries,
  type Installed,
} from "../../tools/external/allowlist.ts";
import { versionOf } from "../../tools/external/process.ts";
import { giveUp, print } from "../process.ts";

interface Diagnosis {
  name: string;
  status: "ready" | "missing" | "broken";
  version: string | null;
  path: string | null;
  use: string;
  install: string;
}

export function define(command: Command): void {
  command.option("--json", "print JSON").action(async ({ json }: { json?: boolean }) => {
    giveUp("net");
    const bubblewrap = findBubblewrap();
    const binaries = await diagnose(bubblewrap);
    const confinement = bubblewrap ? "bubblewrap" : "deno";
    if (json) return print(harmlessJson({ deno: Deno.version.deno, confinement, binaries }));
    print(table([["Deno", Deno.version.deno], ["Confinement", describeConfinement(bubblewrap)]]));
    print(`\n${table(binaries.map(describeBinary))}`);
    print("\nEvery binary is optional. Evidence that needs a missing one is a gap in coverage.");
  });
}

/** Each binary is started as the agent would start it, since one can work only outside the sandbox. */
async function diagnose(bubblewrap?: string): Promise<Diagnosis[]> {
  const installed = findBinaries(Deno.env.get("PATH") ?? "");
  const scratch = await Deno.makeTempDir({ prefix: "probative-" });
  const start = ({ name, path, binds }: Installed): Promise<string | undefined> => {
    const mounts = { readable: binds, writable: [scratch], hidden: [] };
    const wrapper = bubblewrap ? [bubblewrap, ...bubblewrapArguments(mounts)] : [];
    return versionOf({ scratch, binaries: {} }, [...wrapper, path, ALLOWLIST[name].versionFlag]);
  };
  try {
    return await Promise.all((Object.keys(ALLOWLIST) as BinaryName[]).map(async (name) => {
      const found = installed.find((binary) => binary.name === name);
      const version = (found && await start(found)) ?? null;
      const status = !found ? "missing" : version ? "ready" : "broken";
      const { use, install } = ALLOWLIST[name];
      return { name, status, version, path: found?.path ?? null, use, install };
    }));
  } finally {
    await Deno.remove(scratch, { recursive: true });
  }
}

function describeConfinement(bubblewrap?: string): string {
  if (bubblewrap) return "bubblewrap and Deno's permissions, which bind the agent and its binaries";
  const advice = Deno.build.os === "linux"
    ? "Run `apt install bubblewrap`, and allow user namespaces."
    : "Bubblewrap, which would, needs Linux.";
  return `Deno's permissions, which do not bind the binaries below. ${advice}`;
}

function describeBinary({ name, status, version, path, use, install }: Diagnosis): string[] {
  if (status === "ready") return [name, version!, use, path!];
  const cause = status === "broken" ? `${path} does not start in the sandbox: ` : "";
  return [name, status, use, `${cause}run \`${install}\``];
}
