import { basename, join } from "node:path";
import type { EventType } from "../../formats/evtx/event.ts";
import { type Plan, plannerOf } from "../../formats/sigma/matcher.ts";
import { loadRules, type RuleFile, type RuleSet } from "../../formats/sigma/rules.ts";
import { encodingOf } from "../../formats/table/head.ts";
import type { Coverage } from "../../guard/coverage.ts";
import { entriesAt } from "../inputs.ts";
import type { Job } from "../job.ts";
import { gapRow } from "../source.ts";

const BUNDLED = join(import.meta.dirname!, "../../rules/events/sigma");
const MAX_FILE = 4 * 1024 * 1024;

/** The Sigma rules of a run. Every log is matched against them all as it is read. */
export interface Sigma {
  bundled: RuleSet;
  user: RuleSet;
  planFor(type: EventType): Plan | undefined;
}

let bundledRules: Promise<RuleSet> | undefined;
const loaded = new WeakMap<Job, Promise<Sigma>>();

export function sigmaOf(job: Job): Promise<Sigma> {
  return loaded.getOrInsertComputed(job, async () => {
    const bundled = await (bundledRules ??= rulesIn([BUNDLED], true));
    const user = await rulesIn(job.inputs.sigma);
    return { bundled, user, planFor: plannerOf([...bundled.detections, ...user.detections]) };
  });
}

/** Names each rule that was not run. A foreign one is no gap, unless none of the user's runs. */
export function notRun(rules: RuleSet["unsupported"], user: RuleSet): Coverage[] {
  const { absent = [], unsupported = [] } = Object.groupBy(
    rules,
    ({ foreign }) => foreign && user.detections.length > 0 ? "absent" : "unsupported",
  );
  const gaps = [...Map.groupBy(unsupported, ({ file }) => file)].map(([file, all]) => {
    const notes = all.map(({ title, reason }) =>
      `${title ? `"${title}"` : "it"} was not run: ${reason}`
    );
    return gapRow(file, "sigma", "unsupported", notes.join("; "));
  });
  // One note for all, so that a summary counts them on one line.
  const note = "not run: the rule is for a log that Windows does not keep as events";
  return gaps.concat(
    absent.map(({ file, title }) => gapRow(`${file}#${title}`, "sigma", "absent", note)),
  );
}

async function rulesIn(paths: string[], proven = false): Promise<RuleSet> {
  const files: RuleFile[] = [];
  const unread: RuleSet["unsupported"] = [];
  for (const given of paths) {
    const before = files.length;
    for (const { name, path, isFile } of entriesAt(given)) {
      const skip = (reason: string): number => unread.push({ file: name, reason });
      if (!isFile) skip("it is a link or a device: give its target to --sigma");
      else if (path !== given && !/\.ya?ml$/i.test(name)) continue;
      else if (Deno.statSync(path).size > MAX_FILE) skip("it is larger than 4 MiB");
      else {
        const bytes = Deno.readFileSync(path);
        files.push({ name, text: new TextDecoder(encodingOf(bytes)).decode(bytes) });
      }
    }
    if (files.length === before) {
      unread.push({ file: basename(given), reason: "it has no .yml file to read" });
    }
  }
  const rules = await loadRules(files, proven);
  rules.unsupported.push(...unread);
  return rules;
}
