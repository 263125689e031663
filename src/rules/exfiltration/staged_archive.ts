import { baseName } from "../../formats/text.ts";
import { secondsBetween } from "../../formats/time.ts";
import { download, uploadPage } from "../../tools/browser/observations.ts";
import {
  listArchives,
  listDownloads,
  listOpenings,
  listUploadPages,
} from "../../tools/browser/tools.ts";
import { execution, file } from "../../tools/host_observations.ts";
import { listExecutions } from "../../tools/host_tools.ts";
import type { Observed } from "../../tools/observation.ts";
import type { Facts } from "../facts.ts";
import { defineRule, holds, type Lead, refuted, type Rule, untestable } from "../rule.ts";
import { byPath, openedDocuments, type Opening, timeline } from "./nearby.ts";

interface ArchiveLead extends Lead {
  archive: Observed<typeof file>;
  made: string;
  /** The documents opened in the hour before, and the first sending page in the hour after. */
  opened: Opening[];
  page?: Observed<typeof uploadPage>;
}

const HOUR = 3600;
const MIN_SIZE = 100_000;
const SEVERAL = 3;
/** Where anyone can write and nobody keeps their work. Programs use folders of their own below. */
const OUT_OF_THE_WAY =
  /^\\(users\\public\\.*|perflogs\\.*|(programdata|windows\\(temp|tasks|debug))\\|\$recycle\.bin\\([^\\]+\\)?(?!\$[ri]))[^\\]+$/;
const PACKS =
  /\b(7z[agr]?|(win)?rar)(\.exe)?"?\s+[au]\s|\btar(\.exe)?"?\s+(-a\s+)?-?[a-z]*c|\bcompress-archive\b/i;
const PASSWORD = /\s-h?p\S/;

function raise(facts: Facts): ArchiveLead[] {
  const documents = timeline(openedDocuments(facts));
  const pages = timeline(facts.of(uploadPage));
  return facts.of(file).flatMap((archive) => {
    const made = (archive.name_times ?? archive.times).created;
    if (!made || archive.directory) return [];
    const before = documents(made, HOUR, 0);
    const opened = [...new Map(before.map((row) => [byPath(row), row])).values()];
    const [page] = pages(made, 0, HOUR);
    if (!OUT_OF_THE_WAY.test(byPath(archive)) && !(page && opened.length >= SEVERAL)) return [];
    const observations = [archive, ...page ? [page] : [], ...opened.slice(-SEVERAL)];
    const key = `${archive.volume}:${archive.entry}:${archive.path}`;
    return { key, observations, archive, made, opened, page };
  });
}

/** An archive was made out of the way, or between reading documents and opening an upload page. */
export const stagedArchive: Rule = defineRule<ArchiveLead>({
  id: "exfiltration.staged-archive",
  kind: "staged-archive",
  techniques: ["T1560.001", "T1074.001"],
  analyst: "network",
  scope: "host",
  survey: (scope) => {
    const { host } = scope;
    const browsing = scope.has("browser") ? [listUploadPages, listOpenings] : [];
    return scope.has("mft")
      ? [listArchives.call({ host, min_size: MIN_SIZE }), ...browsing.map((t) => t.call({ host }))]
      : [];
  },
  raise,
  checks: [{
    id: "copied-in",
    role: "explain",
    question: "Is the archive older than its arrival here, as one copied or installed is?",
    settle: ({ archive, made }) =>
      archive.times.modified && secondsBetween(archive.times.modified, made) > 2
        ? holds(`It was last written at ${archive.times.modified}, and came at ${made}.`, archive)
        : refuted("It was written after it was created here.", archive),
  }, {
    id: "downloaded",
    role: "explain",
    question: "Did a browser download it?",
    ask: (leads, scope) => {
      const names = leads.map(({ archive }) => baseName(archive.path));
      return scope.has("browser") ? [listDownloads.call({ host: scope.host, names })] : [];
    },
    settle({ archive }, facts, _settled, scope) {
      const [saved] = facts.where(download, byPath, byPath(archive));
      if (saved) return holds(`It was saved from ${saved.url}.`, saved);
      return scope.has("browser")
        ? refuted("No download has its path.")
        : untestable("The evidence has no browser history.");
    },
  }, {
    id: "packed",
    role: "establish",
    question: "Does a command line show an archiver making it?",
    ask: (leads, scope) =>
      scope.has("evtx")
        ? [...new Set(leads.map(({ archive }) => baseName(archive.path)))]
          .map((contains) => listExecutions.call({ host: scope.host, contains }))
        : [],
    settle({ archive, made }, facts) {
      const name = baseName(byPath(archive));
      const run = timeline(facts.of(execution))(made, HOUR, 60).find(({ command_line = "" }) =>
        PACKS.test(command_line) && command_line.toLowerCase().split(/[\\/"']/)
          .some((part) => ` ${part} `.includes(` ${name} `))
      );
      return run
        ? holds(`${baseName(run.path)} was told to pack it at ${run.time}.`, run, archive)
        : untestable("No recorded command line packs it. Explorer's own zipping leaves none.");
    },
  }, {
    id: "concealed",
    role: "gate",
    question: "Was it both put out of the way and locked with a password?",
    after: ["packed"],
    settle({ archive }, _facts, settled) {
      const run = settled.get("packed")?.observations.find(execution.is);
      if (!OUT_OF_THE_WAY.test(byPath(archive))) {
        return refuted("It lies where people keep their work.", archive);
      }
      if (!run) return untestable("The command that made it is not known.");
      return PASSWORD.test(run.command_line!)
        ? holds("The command sets a password.", run, archive)
        : refuted("The command sets no password.", run);
    },
  }],
  describe: ({ archive: { path, size, deleted }, made, opened, page }, settled) => ({
    title: `The archive ${path} was made` +
      (page ? ` within an hour before a visit to ${page.service}` : " in a folder open to all"),
    severity: settled.get("concealed")?.result === "holds" ? "high" : page ? "medium" : "low",
    time: made,
    subject: { path },
    details: { size, deleted, opened_before: opened.slice(-20).map((row) => row.path) },
  }),
});
