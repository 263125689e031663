// The agent without its sandbox or the clerk, for tests of parsers, tools and rules.
import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Investigation } from "../../src/agent/investigation.ts";
import { Assignment, Conclusion } from "../../src/agent/messages.ts";
import { isCovered } from "../../src/guard/coverage.ts";
import { Verdict } from "../../src/guard/finding.ts";
import { tempFolder } from "./temp.ts";

/**
 * An investigation that has not started. `options` may hold `key`, `bounds`, `rules` (in place of
 * the bundled ones) and any field of `Job`, such as `inputs` or `binaries`.
 */
export function openInvestigation(evidence, { key = "engagement", bounds, rules, ...job } = {}) {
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
  const entries = [];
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
export async function conclusionOf({ investigation, entries }) {
  const conclusion = Conclusion.parse(JSON.parse(JSON.stringify(await investigation.conclude())));
  const rank = ({ finding }) => Verdict.options.indexOf(finding.verdict);
  const drafts = conclusion.drafts.toSorted((a, b) => rank(b) - rank(a));
  const findings = drafts.map((draft) => draft.finding);
  return {
    ...conclusion,
    drafts,
    findings,
    /** The findings at `anomaly` or above. */
    leads: findings.filter((finding) => finding.verdict !== "explained"),
    entries,
    complete: isCovered(conclusion.coverage) && conclusion.unfinished.length === 0,
  };
}

/** Runs the whole loop with the policy. */
export async function examine(evidence, options = {}) {
  using run = openInvestigation(evidence, options);
  await run.investigation.finish();
  return await conclusionOf(run);
}

/** Calls one tool and gives its result. A failure is in `result.error`. */
export async function callTool(evidence, tool, args = {}, options = {}) {
  using run = openInvestigation(evidence, { rules: [], ...options });
  const { Toolbox } = await import("../../src/agent/toolbox.ts");
  return (await new Toolbox(run.investigation).call({ tool, args }, "client")).result;
}
