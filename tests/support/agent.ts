// The agent without its sandbox or the clerk, for tests of parsers, tools and rules.
import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { z } from "zod";
import { Investigation } from "../../src/agent/investigation.ts";
import { Assignment, Conclusion, type Entry } from "../../src/agent/messages.ts";
import { isCovered } from "../../src/guard/coverage.ts";
import { type Draft, Verdict } from "../../src/guard/finding.ts";
import type { Rule } from "../../src/rules/rule.ts";
import type { Job } from "../../src/tools/job.ts";
import type { ToolResult } from "../../src/tools/result.ts";
import { tempFolder } from "./temp.ts";

interface Options extends Partial<z.input<typeof Job>> {
  key?: Assignment["key"];
  bounds?: Partial<Assignment["bounds"]>;
  /** In place of the bundled ones. */
  rules?: Rule[];
}

/** A finding before the clerk gives it its id and its leaf. */
export type Drafted = Draft["finding"];

interface Run {
  investigation: Investigation;
  entries: Entry[];
}

export interface Examined extends Conclusion {
  findings: Drafted[];
  /** The findings at `anomaly` or above. */
  leads: Drafted[];
  entries: Entry[];
  complete: boolean;
}

/** An investigation that has not started. */
export function openInvestigation(
  evidence: string,
  { key = "engagement", bounds, rules, ...job }: Options = {},
): Run & Disposable {
  const scratch = tempFolder();
  const path = Deno.realPathSync(evidence);
  const stem = basename(path).replace(/\.[^.]*$/, "");
  const companions = Deno.statSync(path).isDirectory ? [] : readdirSync(dirname(path)).sort()
    .filter((name) => name !== basename(path) && name.startsWith(stem))
    .filter((name) => /\.(e[\da-z]{2}|\d{3}|log\d?)$|-wal$/i.test(name))
    .map((name) => join(dirname(path), name));
  const assignment = Assignment.parse({
    key,
    bounds,
    job: { evidence: path, companions, scratch: scratch.path, ...job },
  });
  const entries: Entry[] = [];
  const investigation = new Investigation(assignment, {
    record(batch) {
      const first = entries.length + 1;
      for (const entry of batch) entries.push({ seq: entries.length + 1, ...entry });
      return Promise.resolve(first);
    },
    progress() {},
  }, rules && (() => Promise.resolve(rules)));
  return { investigation, entries, [Symbol.dispose]: scratch[Symbol.dispose] };
}

/** What a finished investigation hands the clerk, with the most serious finding first. */
export async function conclusionOf({ investigation, entries }: Run): Promise<Examined> {
  const conclusion = Conclusion.parse(JSON.parse(JSON.stringify(await investigation.conclude())));
  const rank = ({ finding }: Draft): number => Verdict.options.indexOf(finding.verdict);
  const drafts = conclusion.drafts.toSorted((a, b) => rank(b) - rank(a));
  const findings = drafts.map((draft) => draft.finding);
  return {
    ...conclusion,
    drafts,
    findings,
    leads: findings.filter((finding) => finding.verdict !== "explained"),
    entries,
    complete: isCovered(conclusion.coverage) && conclusion.unfinished.length === 0,
  };
}

/** Runs the whole loop with the policy. */
export async function examine(evidence: string, options: Options = {}): Promise<Examined> {
  using run = openInvestigation(evidence, options);
  await run.investigation.finish();
  return await conclusionOf(run);
}

/** Calls one tool and gives its result. A failure is in `result.error`. */
export async function callTool(
  evidence: string,
  tool: string,
  args: Record<string, unknown> = {},
  options: Options = {},
): Promise<ToolResult> {
  using run = openInvestigation(evidence, { rules: [], ...options });
  const { Toolbox } = await import("../../src/agent/toolbox.ts");
  return (await new Toolbox(run.investigation).call({ tool, args }, "client")).result;
}
