import { type FileTable, Flag } from "../../formats/ntfs/file_table.ts";
import { findTwins, namesakeOf } from "./other_files.ts";
import { countCrowds } from "./crowds.ts";
import { type Accounts, journaledSettings } from "./journaled.ts";
import { loggedSettings } from "./logged.ts";
import { elapsed, type Setting, SLACK } from "./setting.ts";
import { BULK, type Cause, causeOf, CAUSES, isRewrite, setsCreated } from "./signs.ts";
import type { Streams } from "./streams.ts";
import { staticSettings } from "./unjournaled.ts";

/** The settings of one file that are told as one, the most telling first. */
export interface Episode {
  settings: Setting[];
  cause: Cause | undefined;
}

const CLOUD_TAG = 0x9000001a;
const DIRECTORY = 0x10;
/** `FILE_ATTRIBUTE_*` of a cloud file: a reparse point, pinned or unpinned, or recalled on use. */
const PLACEHOLDER = 0x400 | 0x80000 | 0x100000 | 0x400000;
/** `USN_SOURCE_REPLICATION_MANAGEMENT`, and its twin for cloud clients. */
const REPLICATION = 0x4 | 0x8;

export interface Survey {
  /** The unexplained first, and the worst of those first. */
  episodes: Episode[];
  /** Installed files that only `$MFT` shows, beyond those among the episodes. */
  installed: number;
}

/** Every time on a volume that the clock did not set. */
export function survey(streams: Streams): Survey {
  const { files, logged, changes } = streams;
  const table = files?.table;
  let settings: Setting[] = [];
  let installed = 0;
  for (const entry of logged?.lives.entries ?? []) {
    for (const setting of loggedSettings(streams, logged!, entry)) settings.push(setting);
  }

  if (table) {
    const covered = new Set(settings.filter((s) => accountsForDisk(table, s)).map((s) => s.row!));
    const inLog = new Set(settings.map((setting) => setting.row));
    const accounts: Accounts[] = [];
    for (const entry of changes?.history.entries ?? []) {
      const row = table.rowOf(entry);
      if (row === undefined || covered.has(row)) continue;
      const found = journaledSettings(changes!, table, row);
      if (found) covered.add(row);
      const first = found?.early ?? found?.late;
      if (first && (setsCreated(first) || !inLog.has(row))) accounts.push(found!);
    }
    findTwins(table, [
      ...settings,
      ...accounts.flatMap(({ early, late }) => [early ?? [], late ?? []].flat()),
    ]);
    const older = staticSettings(table, covered, changes);
    settings = settings.concat(
      accounts.map((found) => likelier(streams, table, found)),
      older.settings,
    );
    installed = older.installed;
  }

  for (const setting of settings) describe(streams, setting);
  countCrowds(streams, settings);
  return { episodes: episodes(settings), installed };
}

function accountsForDisk(table: FileTable, setting: Setting): boolean {
  return setting.row !== undefined && setsCreated(setting) && !setting.out_of_step &&
    Math.abs(elapsed(table.times[setting.row * 4], setting.after[0])) <= SLACK;
}

/** A later open is looked into, unless the time came with a name. */
function likelier(streams: Streams, table: FileTable, { early, late }: Accounts): Setting {
  const first = (early ?? late)!;
  if (!setsCreated(first)) return first;
  // A creation time that came with a name is in $FN too, or is an ordinary one before modified.
  const bare = late ?? (first.open === "bare" ? first : undefined);
  const forged = bare && (bare.one_value || (bare === late && bare.whole_second)) &&
    table.nameTimes[bare.row! * 4] !== bare.after[0];
  if (!forged && (late || !CAUSES.copy(first))) first.namesake = namesakeOf(streams, first);
  return late && !first.namesake ? late : first;
}

function describe(streams: Streams, setting: Setting): void {
  const { row, record } = setting;
  const table = streams.files?.table;
  if (record) {
    const { attributes, sourceInfo } = record.changes.journal;
    setting.folder = (attributes[record.index] & DIRECTORY) !== 0;
    // Only a whole record has the reparse tag.
    const tagUnknown = row === undefined || table!.recordSize === null;
    setting.cloud = (sourceInfo[record.index] & REPLICATION) !== 0 ||
      (tagUnknown && (attributes[record.index] & PLACEHOLDER) !== 0);
  }
  if (table && row !== undefined) {
    setting.parent ??= table.links.parent[table.link[row]];
    setting.folder = (table.flags[row] & Flag.DIRECTORY) !== 0;
    setting.cloud ||= (table.reparseTag[row] & 0xffff0fff) >>> 0 === CLOUD_TAG;
    const deleted = !(table.flags[row] & Flag.IN_USE) && table.recordSize !== null;
    setting.sequence ??= table.sequence[row] - Number(deleted) || null;
  }
  if (setting.basis === "update" && setsCreated(setting) && !CAUSES.copy(setting)) {
    setting.namesake = namesakeOf(streams, setting);
  }
}

/** Each explained setting stands alone. The others of a file make one episode. */
function episodes(settings: Setting[]): Episode[] {
  const explained: Episode[] = [];
  const open = new Map<string, Setting[]>();
  for (const setting of settings) {
    const cause = causeOf(setting);
    if (cause) explained.push({ settings: [setting], cause });
    else open.getOrInsert(`${setting.entry}-${setting.sequence}`, []).push(setting);
  }
  const unexplained = [...open.values()].map((own): Episode => ({
    settings: own.sort((a, b) => weight(b) - weight(a)),
    cause: undefined,
  }));
  unexplained.sort(({ settings: [a] }, { settings: [b] }) =>
    weight(b) - weight(a) || a.entry - b.entry
  );
  return unexplained.concat(explained);
}

/** How much a setting should worry an examiner. It only orders them. */
function weight(s: Setting): number {
  return [
    isRewrite(s),
    s.basis !== "record",
    setsCreated(s),
    s.bulk < BULK,
    s.open === "bare",
    !s.folder,
    s.after[0] === s.after[2],
    s.cohort <= 1,
    s.one_value,
  ]
    .reduce((sum, sign) => sum * 2 + Number(sign), 0);
}
