// Puts one folder through the product, and says what went wrong that is not the input's fault.
import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { verifyCase } from "../../src/casework/verify.ts";
import { Rejection } from "../../src/custody/rejection.ts";
import { trustIn } from "../../src/custody/trust.ts";
import { verifyPath } from "../../src/custody/verify.ts";
import { EvidenceError } from "../../src/evidence/byte_source.ts";
import { filesAt } from "../../src/tools/inputs.ts";
import { ArgumentError } from "../../src/tools/tool.ts";
import { evidenceTools } from "../../src/tools/tools.ts";
import { KEY } from "../custody/forge.ts";
import { conclusionOf, openInvestigation } from "../support/agent.ts";
import { which } from "../support/needs.ts";

/** A call's result keeps only an error's message, so each tool is watched for what it throws. */
const thrown: string[] = [];
for (const tool of evidenceTools) {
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

/** Those that rules do not call are called too, where they need no argument. */
const listings = evidenceTools.filter((tool) => tool.schema().safeParse({}).success);

export function filesIn(folder: string) {
  return Object.fromEntries(
    filesAt(folder).map((path) => [relative(folder, path), readFileSync(path)]),
  );
}

/** The whole loop, and then the tools. */
export async function investigate(folder: string, program?: string) {
  const given = ["sigma", "nsrl", "iocs"].filter((kind) => existsSync(join(folder, kind)));
  const inputs = Object.fromEntries(given.map((kind) => [kind, filesAt(join(folder, kind))]));
  const binaries = program ? { [program]: which(program) } : {};
  using run = openInvestigation(folder, { inputs, binaries, password: "infected" });
  await run.investigation.finish();
  await run.investigation.dispatcher.dispatch(
    listings.map((tool) => ({ ...tool.call({}), role: "client" })),
  );
  const { coverage, unfinished } = await conclusionOf(run);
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
