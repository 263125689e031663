// Puts one folder through the product, and says what went wrong that is not the input's fault.
import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { verifyCase } from "../../src/casework/verify.ts";
import { openRun } from "../../src/clerk/run.ts";
import { Rejection } from "../../src/custody/rejection.ts";
import { trustIn } from "../../src/custody/trust.ts";
import { verifyPath } from "../../src/custody/verify.ts";
import { EvidenceError } from "../../src/evidence/byte_source.ts";
import { addReport } from "../../src/report/run_report.ts";
import { filesAt } from "../../src/tools/inputs.ts";
import { writeTimeline } from "../../src/tools/timeline/write.ts";
import { ArgumentError } from "../../src/tools/tool.ts";
import { evidenceTools } from "../../src/tools/tools.ts";
import { survey } from "../containers/support.ts";
import { HOW, KEY } from "../custody/forge.ts";
import { conclusionOf, openInvestigation } from "../support/agent.ts";
import { which } from "../support/needs.ts";

const PASSWORD = "infected";
const tools = [...evidenceTools, writeTimeline];

/** A call's result keeps only an error's message, so each tool is watched for what it throws. */
const thrown: string[] = [];
for (const tool of tools) {
  const { run } = tool;
  tool.run = async (args, context) => {
    try {
      return await run(args, context);
    } catch (error) {
      const expected = error instanceof EvidenceError || error instanceof ArgumentError;
      if (!expected) thrown.push(`${tool.name}: ${error.stack}`);
      throw error;
    }
  };
}

/** What rules do not call is called too. Each tool takes the arguments that it has a place for. */
function callsOn(source: string, entry: number) {
  const offered = {
    ...{ source, entry, entries: [0, 5, entry], names: ["a.exe"], recursive: true },
    ...{ format: entry % 2 ? "ecs" : "bodyfile", prefix: "", first: true },
  };
  return tools.flatMap((tool) => {
    const { shape } = tool.schema();
    const required = (name) => name in shape && !shape[name].safeParse(undefined).success;
    const wanted = (name) => required(name) || (name in shape && /^(entry|recursive)$/.test(name));
    const args = Object.fromEntries(Object.entries(offered).filter(([name]) => wanted(name)));
    return tool.schema().safeParse(args).success ? { ...tool.call(args), role: "client" } : [];
  });
}

export function filesIn(folder: string) {
  return Object.fromEntries(
    filesAt(folder).map((path) => [relative(folder, path), readFileSync(path)]),
  );
}

/** How a folder reads, but for numbers and names. */
export async function outcomeOf(folder: string): Promise<string> {
  using found = await survey(folder, { password: PASSWORD });
  const rows = found.inventory.coverage.map(({ kind, status, note }) => [kind, status, note]);
  return rows.join().replace(/\([^)]*\)|[^a-z ]/g, "");
}

/** The whole loop, the other tools, the report and the seal, which has to verify. */
export async function investigate(folder: string, seed: number, program?: string) {
  const given = ["sigma", "nsrl", "iocs"].filter((kind) => existsSync(join(folder, kind)));
  const inputs = Object.fromEntries(given.map((kind) => [kind, filesAt(join(folder, kind))]));
  const binaries = program ? { [program]: which(program) } : {};
  using run = openInvestigation(folder, { inputs, binaries, password: PASSWORD });
  // The clerk's log starts with an entry of its own.
  run.entries.push({});
  await run.investigation.finish();
  const { dispatcher } = run.investigation;
  const source = [...dispatcher.inventory.files.keys()][0];
  await dispatcher.dispatch(callsOn(source, 24 + seed % 31));
  const conclusion = await conclusionOf(run);
  const sealing = openRun(`${folder}.run`, KEY);
  for (const { seq: _, ...entry } of run.entries.slice(1)) sealing.record(entry);
  const { coverage } = conclusion;
  const { unfinished } = (await sealing.seal(conclusion, HOW, addReport)).seal;
  verifyPath(sealing.folder, trustIn(KEY));
  const stopped = coverage.filter(({ note }) => note?.includes("its reader stopped"))
    .map(({ kind, note }) => `${kind}: ${note}`);
  return { faults: [...new Set([...thrown.splice(0), ...stopped, ...unfinished])], coverage };
}

/** Whether a sealed folder verifies. Any error but a rejection is thrown. */
export async function verifies(folder: string, kind: "run" | "case"): Promise<boolean> {
  try {
    if (kind === "run") return !!verifyPath(join(folder, kind), trustIn(KEY));
    const options = { publicKey: join(folder, "k.pub"), evidence: false };
    return (await verifyCase(join(folder, kind), options)).faults.length === 0;
  } catch (error) {
    if (error instanceof Rejection) return false;
    throw error;
  }
}
