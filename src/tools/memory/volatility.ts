// Reads a memory image by running Volatility 3 on it, offline.
import { statSync } from "node:fs";
import { dirname } from "node:path";
import { type ByteSource, EvidenceError, fromBytes, read } from "../../evidence/byte_source.ts";
import { hasMagic } from "../../formats/bytes.ts";
import { readOutput } from "../../formats/volatility/output.ts";
import type { System } from "../../formats/volatility/plugins.ts";
import type { Context } from "../context.ts";
import { type Argv, argv } from "../external/argv.ts";
import { onDisk } from "../external/places.ts";
import { output, requireBinary } from "../external/runner.ts";
import type { Reading, Source } from "../source.ts";
import { type CitedOutput, type Memory, snapshotOf, spanOf } from "./snapshot.ts";

/** After `pslist`, which shows whether there are symbols for the image. */
const FURTHER: Record<System, string[]> = {
  windows: ["psscan", "pstree", "cmdline", "malfind", "netscan", "dlllist", "printkey"],
  linux: ["psscan", "psaux", "bash", "sockstat", "malfind"],
};

/** As a user's hive spells them, and as SOFTWARE does. */
const RUN_KEYS = ["Software\\", "", "Wow6432Node\\"].flatMap((root) =>
  ["Run", "RunOnce"].map((key) => `${root}Microsoft\\Windows\\CurrentVersion\\${key}`)
);

const NO_SYMBOLS = "Volatility has no symbols for its kernel, or it is not a whole memory image " +
  "of Windows or Linux: give the kernel's symbol table with --symbols DIR";

type Run = (plugin: Argv) => Promise<string>;

export async function readImage(source: Source, context: Context): Promise<Reading<Memory>> {
  if (source.bytes.size === 0) throw new EvidenceError("the file is empty");
  requireBinary(context, "vol");
  const image = await onDisk(context, source.file);
  const run: Run = async (plugin) => {
    const args = argv`-q --offline -r jsonl ${symbolsOf(context)} -f ${image} ${plugin}`;
    return (await output(context, { binary: "vol", args })).text;
  };
  const system = await systemOf(source, run);

  const outputs: CitedOutput[] = [];
  const views: Record<string, ByteSource> = {};
  const problems: string[] = [];
  for (const plugin of ["pslist", ...FURTHER[system]]) {
    const name = `${system}.${plugin}`;
    try {
      const text = await print(system, plugin, run);
      if (plugin === "bash" && text.trim() === "" && showsNoBash(outputs)) continue;
      views[name] = fromBytes(new TextEncoder().encode(text));
      const found = await readOutput(views[name], name, { watch: context });
      outputs.push({ source: `${source.id}/${name}`, ...found });
      problems.push(...found.problems.map((problem) => `${name}: ${problem}`));
    } catch (error) {
      if (!(error instanceof EvidenceError)) throw error;
      problems.push(`${name}: ${error.message}`);
    }
  }
  if (outputs.length === 0) throw new EvidenceError(problems.join("; "));
  const { observations, problem } = snapshotOf(source.id, outputs);
  return {
    value: { outputs, observations },
    records: outputs.reduce((sum, { rows }) => sum + rows.length, 0),
    span: spanOf(outputs),
    problems: problems.concat(problem ?? []),
    note: `read with ${outputs.map(({ plugin }) => plugin.name).join(", ")}`,
    views,
  };
}

/** Without a running bash there is no history to find, so finding none is no failure. */
function showsNoBash(outputs: CitedOutput[]): boolean {
  const list = outputs.find(({ plugin }) => plugin.gives === "list");
  return list?.problems.length === 0 && !list.rows.some(({ name }) => name === "bash");
}

/** The system whose `pslist` finds its kernel. A miss costs a pass over the image. */
async function systemOf({ bytes }: Source, run: Run): Promise<System> {
  const head = read(bytes, 0, 4);
  const isLikelyLinux = ["EMiL", "AVML", "\x7fELF"].some((magic) => hasMagic(head, magic));
  const systems: System[] = isLikelyLinux ? ["linux", "windows"] : ["windows", "linux"];
  for (const system of systems) {
    try {
      await print(system, "pslist", run);
      return system;
    } catch (error) {
      if (!(error instanceof EvidenceError)) throw error;
      // It found the kernel and then failed, so the scans may still work.
      if (!error.message.includes("plugin requirements")) return system;
    }
  }
  throw new EvidenceError(NO_SYMBOLS);
}

async function print(system: System, plugin: string, run: Run): Promise<string> {
  if (plugin === "printkey") {
    let text = "";
    for (const key of RUN_KEYS) text += await run(argv`windows.registry.printkey --key ${key}`);
    return text;
  }
  if (plugin !== "malfind") return run(argv`${`${system}.${plugin}`}`);
  // It moved in version 2.26.2.
  return run(argv`${`${system}.malware.malfind`}`).catch((error: Error) => {
    if (!error.message.includes("ended with code 2")) throw error;
    return run(argv`${`${system}.malfind`}`);
  });
}

function symbolsOf({ job }: Context): Argv[] {
  const path = job.inputs.symbols
    .map((given) => statSync(given).isDirectory() ? given : dirname(given)).join(";");
  return path ? [argv`-s ${{ path, shown: "<symbols>", identity: () => path }}`] : [];
}
