// @ts-types="@modelcontextprotocol/sdk/shared/transport"
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { Citation } from "../tools/observation.ts";
import { openChannel, Peer } from "./channel.ts";
import type { Clerk } from "./dispatcher.ts";
import { quote } from "./drafts.ts";
import { Investigation } from "./investigation.ts";
import { Assignment, type Conclusion, OutsideCall, type Turn } from "./messages.ts";
import type { Toolbox } from "./toolbox.ts";

const PROGRESS_EVERY_MS = 200;

/** What the process does about its own permissions. */
interface Restraint {
  /** Throws if it holds more than this assignment needs. */
  check(assignment: Assignment): void;
  /** Gives up the binaries that are not in `needed`. */
  keepOnly(needed: Set<string>, assignment: Assignment): void;
}

/** Answers the clerk until it hangs up. */
export async function serve(transport: Transport, restraint: Restraint): Promise<void> {
  const peer = new Peer();
  let investigation: Investigation;
  let toolbox: Promise<Toolbox> | undefined;
  let lastProgress = performance.now();

  const clerk: Clerk = {
    record: (entries) => channel.ask("record", entries) as Promise<number>,
    progress(text: string, done: number, total: number): void {
      if (performance.now() - lastProgress < PROGRESS_EVERY_MS) return;
      lastProgress = performance.now();
      channel.tell("progress", [text, done, total]);
    },
  };

  const tools = (): Promise<Toolbox> =>
    toolbox ??= import("./toolbox.ts").then(({ Toolbox }) => new Toolbox(investigation));

  async function discover(): Promise<void> {
    await investigation.open();
    const { assignment, dispatcher: { inventory } } = investigation;
    // A model or a client may point any tool at any file; the policy reads only what it recognised.
    if (assignment.driver !== "policy") return;
    const kinds = [...inventory.sources.values()].map((source) => source.kind);
    const needed = kinds.flatMap((kind) => kind.binaries ?? []);
    // `kill` ends the process tree of any of the others.
    restraint.keepOnly(new Set(needed.length > 0 ? [...needed, "kill"] : []), assignment);
  }

  const channel = openChannel(peer, {
    assign(value: unknown): void {
      const assignment = Assignment.parse(value);
      restraint.check(assignment);
      investigation = new Investigation(assignment, clerk);
    },
    discover,
    async investigate(): Promise<Conclusion> {
      await discover();
      if (investigation.assignment.driver === "model") {
        const { driveByModel } = await import("./model/driver.ts");
        await driveByModel(await tools(), (turn) => channel.ask("turn", turn) as Promise<Turn>);
      } else await investigation.finish();
      return investigation.conclude();
    },
    stop: (): void => investigation.stop(),
    conclude: (): Promise<Conclusion> => investigation.conclude(),
    tools: async (): Promise<unknown> => (await tools()).definitions,
    async call(value: unknown, signal: AbortSignal): Promise<unknown> {
      const { seq, result } = await (await tools()).call(
        OutsideCall.parse(value),
        "client",
        signal,
      );
      return { seq, result };
    },
    async timeline(request: unknown): Promise<unknown> {
      await discover();
      const { writeTimeline } = await import("../tools/timeline/write.ts");
      const { dispatcher } = investigation;
      const call = { tool: writeTimeline, args: request as OutsideCall["args"] };
      const [{ result }] = await dispatcher.dispatch([{ ...call, role: "triage" }]);
      if (result.error) throw new Error(result.error);
      await dispatcher.inventory.hashed();
      return dispatcher.inventory.coverage;
    },
    async quote(citations: unknown): Promise<(string | null)[]> {
      await discover();
      const quoted = [];
      for (const citation of citations as Citation[]) {
        await investigation.prepare(citation.source);
        quoted.push(await quote(citation, investigation.dispatcher.inventory));
      }
      return quoted;
    },
  });
  await peer.connect(transport);
}
