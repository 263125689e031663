import { baseName } from "../../formats/text.ts";
import { secondsBetween } from "../../formats/time.ts";
import { byPath, comparablePath } from "../../formats/windows_path.ts";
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
import type { Scope } from "../../tools/scope.ts";
import type { Call } from "../../tools/tool.ts";
import type { Facts } from "../facts.ts";
import { defineRule, holds, type Lead, refuted, type Rule, untestable } from "../rule.ts";
import { openedDocuments, type Opening, timeline } from "./nearby.ts";

type Run = Observed<typeof execution>;

interface ArchiveLead extends Lead {
  archive: Observed<typeof file>;
  made: string;
  isHidden: boolean;
  /** The documents opened in the hour before, and the first sending page in the hour after. */
  opened: Opening[];
  page?: Observed<typeof uploadPage>;
}

const HOUR = 3600;
const MIN_SIZE = 100_000;
const SEVERAL = 3;
/** Where anyone can write and nobody keeps their work. Programs use folders of their own below. */
const OUT_OF_THE_WAY =
  /^\\(users\\public\\(?!documents\\.*\\).*|perflogs\\.*|(programdata|windows\\(temp|tasks|debug))\\|\$recycle\.bin\\([^\\]+\\)?(?!\$[ri]))[^\\]+$/;
/** Where programs keep their updates, logs and caches. */
const PROGRAMS_OWN =
  /^\\(windows|program files[^\\]*|programdata)\\|\\appdata\\(?!local\\temp\\[^\\]+$)/;
/** Every service and management agent has this as its temporary folder. */
const SERVICES_TEMP = /^\\windows\\temp\\/;
const ARCHIVER = String.raw`\b(7z[agr]?|(win)?rar)(\.exe)?"?\s+[au]\s`;
const PACKS = new RegExp(
  String.raw`${ARCHIVER}|\btar(\.exe)?"?\s+(-a\s+)?-?[a-z]*c|\bcompress-archive\b`,
  "i",
);
/** To tar and to PowerShell, `-p` means something else. */
const LOCKS = new RegExp(String.raw`${ARCHIVER}([^|&]*\s)?"?-h?p\S`, "i");

/** The recorded start of an archiver that names the archive, about when it was made. */
function packerOf({ archive, made }: ArchiveLead, facts: Facts): Run | undefined {
  const name = baseName(byPath(archive));
  return timeline(facts.of(execution))(made, HOUR, 60).findLast(({ command_line = "" }) =>
    PACKS.test(command_line) && command_line.toLowerCase().split(/[\\/"']/)
      .some((part) => ` ${part} `.includes(` ${name} `))
  );
}

/** Asks by the longest part of each name that has no digit, so as to meet other days' archives too. */
function askPackers(leads: ArchiveLead[], scope: Scope): Call[] {
  const parts = leads.map(({ archive }) =>
    baseName(archive.path).split(/\d+/).reduce((a, b) => b.length > a.length ? b : a)
  );
  return [...new Set(scope.providing(execution).length > 0 ? parts : [])]
    .map((contains) => listExecutions.call({ host: scope.host, contains }));
}

/** A job's command differs from day to day only in its dates. */
const jobOf = ({ command_line = "" }: Run): string => command_line.replace(/\d+/g, "0");

function raise(facts: Facts): ArchiveLead[] {
  const documents = timeline(openedDocuments(facts));
  const pages = timeline(facts.of(uploadPage));
  return facts.of(file).flatMap((archive) => {
    const made = (archive.name_times ?? archive.times).created;
    if (!made || archive.directory) return [];
    const before = documents(made, HOUR, 0);
    const opened = [...new Map(before.map((row) => [byPath(row), row])).values()];
    const [page] = pages(made, 0, HOUR);
    const isHidden = OUT_OF_THE_WAY.test(byPath(archive));
    const isBetween = page && opened.length >= SEVERAL && !PROGRAMS_OWN.test(byPath(archive));
    if (!isHidden && !isBetween) return [];
    const observations = [archive, ...page ? [page] : [], ...opened.slice(-SEVERAL)];
    const key = `${archive.volume}:${archive.entry}:${archive.path}`;
    return { key, observations, archive, made, isHidden, opened, page };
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
    question: "Does a command line show an archiver making it, as everyday work does not?",
    ask: askPackers,
    settle(lead, facts) {
      const { archive, isHidden, page } = lead;
      const run = packerOf(lead, facts);
      if (!run) {
        return untestable("No recorded command line packs it. Explorer's own zipping leaves none.");
      }
      const said = `${baseName(run.path)} was told to pack it at ${run.time}`;
      const isOdd = isHidden && (page || !SERVICES_TEMP.test(byPath(archive)));
      return isOdd || LOCKS.test(run.command_line!)
        ? holds(`${said}.`, run, archive)
        : untestable(`${said}, with no password and in a usual place.`, run, archive);
    },
  }, {
    id: "one-off",
    role: "gate",
    question: "Was it packed this once, and not by a backup job or an installed product?",
    ask: askPackers,
    settle(lead, facts) {
      const run = packerOf(lead, facts);
      if (!run) return untestable("The command that made it is not known.");
      const again = facts.where(execution, jobOf, jobOf(run))
        .find(({ time }) => time && Math.abs(secondsBetween(time, run.time!)) > 20 * HOUR);
      if (again) return refuted(`The same command ran at ${again.time}.`, again);
      return comparablePath(run.parent ?? "").startsWith("\\program files")
        ? untestable(`${run.parent} started it, and may do so by design.`, run)
        : holds("No other day has that command, and no product is its parent.", run);
    },
  }, {
    id: "concealed",
    role: "gate",
    question: "Was it both put out of the way and locked with a password?",
    after: ["packed"],
    settle({ archive, isHidden }, _facts, settled) {
      const run = settled.get("packed")?.observations.find(execution.is);
      if (!isHidden) return refuted("It lies where people keep their work.", archive);
      if (!run) return untestable("The command that made it is not known.");
      return LOCKS.test(run.command_line!)
        ? holds("The command sets a password.", run, archive)
        : refuted("The command sets no password.", run);
    },
  }],
  describe: ({ archive: { path, size, deleted }, made, opened, page, isHidden }, settled) => ({
    title: `The archive ${path} was ` +
      (settled.get("concealed")?.result === "holds" ? "packed with a password, " : "made ") +
      (isHidden ? "in a folder open to all" : `within an hour before a visit to ${page!.service}`),
    severity: settled.get("concealed")?.result === "holds" ? "high" : page ? "medium" : "low",
    time: made,
    subject: { path },
    details: {
      size,
      deleted,
      opened_before: opened.slice(-20).map((row) => row.path),
      visited_after: page?.url ?? null,
    },
  }),
});
