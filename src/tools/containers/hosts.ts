// Evidence is one machine's unless something says otherwise: folders, archives or images that
// have names of their own (`WS01`, `WS02`), or two of what a machine has only one of.
import { baseName } from "../../formats/text.ts";
import { isVolumeStream, type Source } from "../source.ts";
import { driveOf, folderOf, labelOf, numberedName } from "./labels.ts";
import { slotOf } from "./streams.ts";

const DISKS = ["partitions", "ntfs", "filesystem"];
/** Containers of one file, which stand for that file. */
const WRAPPERS = ["e01", "vhd", "vhdx", "split", "gzip"];
/** Kinds that may be filed anywhere beside a machine's evidence. */
const PORTABLE = ["pcap", "mail"];
/** What is found only at the top of a Windows drive. */
const DRIVE_CONTENT =
  /(?<!windows\.old)(^|\/)(\$Extend\/|Windows\/(System32|Prefetch|AppCompat)\/|(Users|Documents and Settings)\/[^/]+\/(AppData\/|NTUSER\.DAT))/i;
const MAIN_LOG = /^(?!microsoft).*(security|system|application|sysmon)\.evtx$/i;

/** Sources that cannot be of two machines: a disk's, a collected drive's, or one loose file. */
interface Unit {
  path: string;
  sources: Source[];
  /** What it has that a machine has only one of. */
  marks: Set<string>;
  drive?: string;
  /** The label of a loose file, which counts only where something else bears it out. */
  hint?: string;
}

/** The units whose paths have the same labels. */
interface Group {
  /** The path at which its last label was first met. */
  path: string;
  units: Unit[];
  inner: Map<string, Group>;
}

export function assignHosts(sources: Source[], foreign: Set<Source>): void {
  const top: Group = { path: ".", units: [], inner: new Map() };
  const roots = driveRoots(sources);
  for (const [path, held] of Map.groupBy(sources, (source) => unitPath(source, roots))) {
    const marks = new Set(held.flatMap((source) => markOf(source, foreign) ?? []));
    const unit: Unit = { path, sources: held, marks };
    if (roots.has(path)) unit.drive = driveOf(path);
    else if (!volumeOf(held[0])) unit.hint = labelOf(baseName(path));
    // A drive's letter and a loose file's name are not the name of a machine.
    const named = unit.drive !== undefined || unit.hint !== undefined ? folderOf(path) : path;
    groupAt(top, named).units.push(unit);
  }
  assign(top, ".", new Set());
}

function driveRoots(sources: Source[]): Set<string> {
  return new Set(sources.flatMap(({ id, kind }) => {
    const at = id.search(DRIVE_CONTENT);
    if (at >= 0) return [id.slice(0, at)];
    return isVolumeStream(kind) && driveOf(folderOf(id)) ? [folderOf(id)] : [];
  }));
}

function unitPath(source: Source, roots: Set<string>): string {
  const volume = volumeOf(source);
  const { parent } = volume?.file ?? {};
  let outer = parent?.kind.kind === "partitions" ? parent : volume ?? source;
  while (outer.file.parent && WRAPPERS.includes(outer.file.parent.kind.kind)) {
    outer = outer.file.parent;
  }
  // Below its top, a volume can hold what was collected from other drives.
  const top = volume?.id.length ?? -1;
  for (let folder = volume ? source.id : outer.id; folder !== "";) {
    if (roots.has(folder = folderOf(folder)) && folder.length > top) return folder;
  }
  return outer.id;
}

/** The nearest image of a volume or a disk that is, or holds, a source. */
export function volumeOf(source: Source): Source | undefined {
  if (DISKS.includes(source.kind.kind)) return source;
  return source.file.parent && volumeOf(source.file.parent);
}

function markOf(source: Source, foreign: Set<Source>): string | undefined {
  const { kind, image } = source.kind;
  const name = baseName(source.id);
  if (kind === "mft") return slotOf(source, foreign);
  if (kind === "memory" && image) return kind;
  if (kind === "evtx") return MAIN_LOG.exec(name)?.[1].toLowerCase();
  if (kind === "registry" && /(^|[-_ ])system(\.(hve|hiv|dat))?$/i.test(name)) {
    return /regback/i.test(source.id) ? undefined : kind;
  }
}

function groupAt(top: Group, path: string): Group {
  let group = top;
  for (const folder of foldersOf(path)) {
    const label = labelOf(folder.slice(folder.lastIndexOf("/") + 1));
    if (label) group = innerGroup(group, label, folder);
  }
  return group;
}

function innerGroup(outer: Group, label: string, path: string): Group {
  return outer.inner.getOrInsertComputed(label, () => ({ path, units: [], inner: new Map() }));
}

/** `taken` holds the marks that the host has from the groups around this one. */
function assign(group: Group, host: string, taken: Set<string>): void {
  const rivals = separate(group);
  for (const { sources, marks } of group.units) {
    for (const source of sources) source.host = host;
    for (const mark of marks) taken.add(mark);
  }
  const inner = [...group.inner.values()];
  const machines = inner.filter(isMachine);
  for (const other of inner) {
    const clashes = other.units.some(({ marks }) => !marks.isDisjointFrom(taken));
    const alone = machines.length === 1 || inner.length === 1;
    if (alone && !clashes && !rivals.has(other)) assign(other, host, taken);
    else assign(other, other.path, new Set());
  }
}

/** Moves the units that cannot be of one machine into groups of their own, which it gives. */
function separate(group: Group): Set<Group> {
  joinNamesakes(group);
  const marksOf = ({ marks, drive }: Unit): string[] => [...marks].map((m) => `${m} ${drive}`);
  const holders = new Map<string, Unit[]>();
  for (const unit of group.units) {
    for (const mark of marksOf(unit)) holders.getOrInsert(mark, []).push(unit);
  }
  const numbered = ({ marks, hint }: Unit): string | undefined =>
    marks.size > 0 ? numberedName(hint ?? "") : undefined;
  const names = new Set([...group.units.map(numbered), ...group.inner.keys().map(numberedName)]);
  names.delete(undefined);

  const rivals = new Set<Group>();
  const homes = new Map<string, Group>();
  moveUnits(group, (unit) => {
    const others = marksOf(unit).flatMap((mark) => holders.get(mark)!).filter((u) => u !== unit);
    if (others.length === 0 && !(numbered(unit) && names.size > 1)) return undefined;
    // A unit that is the group's own folder keeps the group, and the others leave.
    if ((unit.path || ".") === group.path) return undefined;
    const home = unit.hint ? unit.path : homeOf(unit, others);
    const own = innerGroup(group, unit.hint || `/${home}`, home);
    rivals.add(own);
    homes.set(home, own);
    return own;
  });
  joinNamesakes(group);
  moveUnits(group, ({ path }) => homes.get(foldersOf(path).findLast((f) => homes.has(f)) ?? "/"));
  return rivals;
}

/** The outermost folder that holds a unit and none of its rivals: `web` beside `mail`. */
function homeOf({ path }: Unit, rivals: Unit[]): string {
  const isOwn = (folder: string): boolean =>
    !rivals.some((rival) => `${rival.path}/`.startsWith(`${folder}/`));
  return foldersOf(path).find(isOwn) ?? path;
}

/** `a`, `a/b` and `a/b/c`. */
function foldersOf(path: string): string[] {
  return path.split("/").map((_, i, names) => names.slice(0, i + 1).join("/"));
}

/** Moves loose files into the group that they are named for. */
function joinNamesakes(group: Group): void {
  const labels = [...group.inner.keys()];
  moveUnits(group, ({ hint }) => {
    if (!hint) return undefined;
    const namesakes = labels.filter((label) =>
      ` ${label} `.includes(` ${hint} `) || ` ${hint} `.includes(` ${label} `)
    );
    return group.inner.get(namesakes.length === 1 ? namesakes[0] : hint);
  });
}

function moveUnits(group: Group, into: (unit: Unit) => Group | undefined): void {
  group.units = group.units.filter((unit) => !into(unit)?.units.push({ ...unit, hint: "" }));
}

function isMachine({ units, inner }: Group): boolean {
  return units.some(({ sources }) => sources.some(({ kind }) => !PORTABLE.includes(kind.kind))) ||
    inner.values().some(isMachine);
}
