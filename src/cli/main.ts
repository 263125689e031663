import { Command } from "commander";
import project from "../../deno.json" with { type: "json" };
import { harmlessLines } from "../report/terminal_text.ts";

/** A file in commands/. It gives the command its arguments and its action. */
type Load = () => Promise<{ define(command: Command): void }>;

/** Only the command that was asked for is loaded. */
const COMMANDS: Record<string, [summary: string, load: Load]> = {
  investigate: [
    "examine evidence, and seal the findings",
    () => import("./commands/investigate.ts"),
  ],
  fleet: ["examine many hosts, and rank them", () => import("./commands/fleet.ts")],
  worker: ["examine a fleet's hosts from a queue", () => import("./commands/worker.ts")],
  verify: ["check a run or one leaf, offline", () => import("./commands/verify.ts")],
  trace: ["follow a finding back to its calls and bytes", () => import("./commands/trace.ts")],
  case: ["keep a case: its evidence, runs and log", () => import("./commands/case.ts")],
  findings: ["list, approve or reject a case's findings", () => import("./commands/findings.ts")],
  review: ["review a case in a local page", () => import("./commands/review.ts")],
  report: ["write the report of a run or a case", () => import("./commands/report.ts")],
  export: ["write a timeline, findings or indicators", () => import("./commands/export.ts")],
  audit: ["read a run's or a case's log", () => import("./commands/audit.ts")],
  tool: ["call one tool, or list them all", () => import("./commands/tool.ts")],
  mcp: ["serve the tools to an MCP client on stdio", () => import("./commands/mcp.ts")],
  "mcp-config": ["print an MCP client's configuration", () => import("./commands/mcp_config.ts")],
  doctor: ["show what is installed, and which sandbox works", () => import("./commands/doctor.ts")],
  keygen: ["make a signing key", () => import("./commands/keygen.ts")],
  fingerprints: [
    "sign your own timestomp fingerprints",
    () => import("./commands/fingerprints.ts"),
  ],
};

async function main(args: string[]): Promise<void> {
  returnToUsersFolder();
  const program = new Command("probative").version(project.version).enablePositionalOptions()
    .description("Investigates digital evidence, and signs findings that anyone can verify.")
    .showHelpAfterError("Add --help to see how it is used.");
  const asked = args[0] === "help" ? args[1] : args[0];
  for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    if (name === asked) (await load()).define(command);
  }
  await program.parseAsync(args, { from: "user" });
}

/** `deno task` runs in the project's folder. INIT_CWD in any other case is an ancestor's. */
function returnToUsersFolder(): void {
  const started = Deno.env.get("INIT_CWD");
  const root = Deno.realPathSync(new URL("../..", import.meta.url));
  if (started && Deno.realPathSync(".") === root) Deno.chdir(started);
}

function fail(error: unknown): never {
  const debugging = Deno.env.get("PROBATIVE_DEBUG");
  console.error(debugging ? error : harmlessLines((error as Error)?.message ?? String(error)));
  Deno.exit(1);
}

globalThis.addEventListener("error", (event) => fail(event.error));
globalThis.addEventListener("unhandledrejection", (event) => fail(event.reason));
await main(Deno.args).catch(fail);
