// The tools with which a model or a client moves the loop on, and sees where it stands.
import { setTimeout } from "node:timers/promises";
import { z } from "zod";
import { isCovered, isGap } from "../guard/coverage.ts";
import { Verdict } from "../guard/finding.ts";
import { ArgumentError, defineTool, type Found, Role, type Tool } from "../tools/tool.ts";
import { unfinishedSources } from "../tools/triage_tools.ts";
import type { Investigation } from "./investigation.ts";
import { findingRow, noteRow, taskRow } from "./notes.ts";

const STATE = { proves: "Where the work stands. It cannot be cited.", roles: Role.options };
/** A role works on its own tasks, so only an outside client runs the whole loop. */
const WHOLE_LOOP = { ...STATE, roles: [] };
const MAX_TROUBLES = 5;
const Wait = z.number().min(0).max(50).default(20)
  .describe("Seconds to wait for the investigation to end before replying.");

/** Discovery can take minutes, and these answer meanwhile. */
export const POLLING = ["start_investigation", "get_investigation_status"];

export function caseTools(investigation: Investigation): Tool[] {
  const { inventory } = investigation.dispatcher;
  let running: Promise<void> | undefined;
  let cancel = new AbortController();
  let state = "not started";

  /** Whether having no finding would mean anything yet. */
  function completeness(): Record<string, unknown> {
    const { discovered, worklist, troubles } = investigation;
    const { coverage } = inventory;
    const unread = unfinishedSources(inventory).length;
    return {
      complete: discovered && isCovered(coverage) &&
        unread + worklist.length + troubles.length === 0,
      discovering: !discovered,
      open_tasks: worklist.length,
      sources_unread: unread,
      sources_not_read_whole: coverage.filter(isGap).length - inventory.unread.length,
      troubles: troubles.slice(0, MAX_TROUBLES),
    };
  }

  function status(): Found {
    const verdicts = Map.groupBy(investigation.outlines, ({ finding }) => finding.verdict);
    return {
      observations: investigation.worklist.map(taskRow),
      summary: {
        state,
        findings: Object.fromEntries([...verdicts].map(([verdict, all]) => [verdict, all.length])),
        ...completeness(),
      },
    };
  }

  async function statusAfter(seconds: number, signal: AbortSignal): Promise<Found> {
    const patience = setTimeout(seconds * 1000, 0, { signal, ref: false });
    await Promise.race([running ?? investigation.open(), patience]);
    return status();
  }

  return [
    defineTool({
      name: "open_case",
      description: "Start here. Gives the hosts, the kinds of source, and the open tasks.",
      ...STATE,
      input: {
        title: z.string().max(200).optional(),
        question: z.string().max(4000).optional().describe("What the examiner wants to know."),
      },
      run() {
        const hosts = [...inventory.hosts.values()].map(({ host, sources }) =>
          noteRow("host", {
            host,
            kinds: [...new Set(sources.map((source) => source.kind.kind))],
            volumes: [...new Set(sources.flatMap((source) => source.volume ?? []))],
          })
        );
        return { observations: [...hosts, ...investigation.worklist.map(taskRow)] };
      },
    }),
    defineTool({
      name: "follow_task",
      description: "Makes the calls that a task is waiting for. Gives its next step and findings.",
      ...STATE,
      input: { task: z.string() },
      async run({ task }) {
        const inquiry = investigation.worklist.find(({ id }) => id === task);
        if (!inquiry) throw new ArgumentError(`No task "${task}" is open. See open_case.`);
        await investigation.advance([inquiry]);
        const findings = investigation.outlines
          .filter(({ finding }) => finding.lead.startsWith(`${task}:`));
        return {
          summary: { done: !inquiry.need },
          observations: [
            ...inquiry.need ? [taskRow(inquiry)] : [],
            ...findings.map((found) => findingRow(found)),
          ],
        };
      },
    }),
    defineTool({
      name: "start_investigation",
      description: "Runs every task to its end. If it is still running when the wait is over, " +
        "poll get_investigation_status.",
      ...WHOLE_LOOP,
      input: { wait_seconds: Wait },
      run({ wait_seconds }, { signal }) {
        if (!running) {
          state = "running";
          cancel = new AbortController();
          running = investigation.finish(cancel.signal).then(
            () => cancel.signal.aborted ? "cancelled" : "finished",
            (error: Error) => `failed: ${error.message}`,
          ).then((ending) => {
            state = ending;
            running = undefined;
          });
        }
        return statusAfter(wait_seconds, signal);
      },
    }),
    defineTool({
      name: "get_investigation_status",
      description: "Gives the state, the count of findings by verdict, and the open tasks.",
      ...STATE,
      input: { wait_seconds: Wait },
      run: ({ wait_seconds }, { signal }) => statusAfter(wait_seconds, signal),
    }),
    defineTool({
      name: "cancel_investigation",
      description: "Stops start_investigation. What it found stands, and it can be started again.",
      ...WHOLE_LOOP,
      input: {},
      async run() {
        cancel.abort();
        await running;
        return status();
      },
    }),
    defineTool({
      name: "get_investigation_results",
      description: "Lists the findings as they stand, most serious first, and your hypotheses.",
      ...STATE,
      input: { verdict: Verdict.optional() },
      run({ verdict }) {
        const { theories } = investigation;
        const rank = (of: Verdict): number => Verdict.options.indexOf(of);
        const findings = investigation.outlines
          .filter(({ finding }) => finding.verdict === (verdict ?? finding.verdict))
          .sort((a, b) => rank(b.finding.verdict) - rank(a.finding.verdict));
        return {
          summary: {
            theory: `${theories.conclusion}: ${theories.reason}`,
            ...completeness(),
          },
          observations: [
            ...findings.map((found) => findingRow(found)),
            ...[...investigation.hypotheses.values()].map((idea) => noteRow("hypothesis", idea)),
          ],
        };
      },
    }),
  ];
}
