import { basename, join } from "node:path";
import type { EventType } from "../../formats/evtx/event.ts";
import { type Plan, plannerOf } from "../../formats/sigma/matcher.ts";
import { loadRules, type RuleFile, type RuleSet } from "../../formats/sigma/rules.ts";
import { encodingOf } from "../../formats/table/head.ts";
import type { Job } from "../job.ts";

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
    const bundled = await (bundledRules ??= rulesIn([BUNDLED]));
    const user = await rulesIn(job.inputs.sigma);
    return { bundled, user, planFor: plannerOf([...bundled.detections, ...user.detections]) };
  });
}

async function rulesIn(paths: string[]): Promise<RuleSet> {
  const files: RuleFile[] = [];
  const unread: RuleSet["unsupported"] = [];
  const visit = (path: string, name: string): void => {
    const { isDirectory, isSymlink, size } = Deno.lstatSync(path);
    if (isSymlink) unread.push({ file: name, reason: "it is a link: give its target to --sigma" });
    else if (isDirectory) {
      for (const entry of [...Deno.readDirSync(path)].sort((a, b) => a.name < b.name ? -1 : 1)) {
        const isWanted = !entry.isFile || /\.ya?ml$/i.test(entry.name);
        if (isWanted && entry.name[0] !== ".") {
          visit(join(path, entry.name), `${name}/${entry.name}`);
        }
      }
    } else if (size > MAX_FILE) unread.push({ file: name, reason: "it is larger than 4 MiB" });
    else {
      const bytes = Deno.readFileSync(path);
      files.push({ name, text: new TextDecoder(encodingOf(bytes)).decode(bytes) });
    }
  };
  for (const path of paths) {
    const before = files.length;
    visit(Deno.realPathSync(path), basename(path));
    if (files.length === before) {
      unread.push({ file: basename(path), reason: "it has no .yml file to read" });
    }
  }
  const rules = await loadRules(files);
  rules.unsupported.push(...unread);
  return rules;
}
