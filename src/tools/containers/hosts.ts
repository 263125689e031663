// Evidence is one machine's unless something says otherwise: folders, archives or images that
// have names of their own (`WS01`, `WS02`), or two of what a machine has only one of.
import { baseName } from "../../formats/text.ts";
import { isVolumeStream, type Source } from "../source.ts";
import { driveOf, folderOf, labelOf } from "./labels.ts";
import { slotOf } from "./streams.ts";

const DISKS = ["partitions", "ntfs", "filesystem"];
/** Containers of one file, which stand for that file. */
const WRAPPERS = ["e01", "vhd", "vhdx", "split", "gzip"];
/** Kinds that may be filed anywhere beside a machine's evidence. */
const PORTABLE = ["pcap", "mail"];
/** What is found only at the top of a Windows drive. */
const DRIVE_CONTENT =
  /(?<!windows\.old)(^|\/)(\$Extend\/|Windows\/(System32|Prefetch|AppCompat)\/|(Users|Documents and Settings)\/[^/]+\/(AppData\/|NTUSER\.DAT))/i;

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
    else if (!diskOf(held[0])) unit.hint = labelOf(baseName(path));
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
  const disk = diskOf(source);
  let outer = disk ?? source;
  while (outer.file.parent && WRAPPERS.includes(outer.file.parent.kind.kind)) {
    outer = outer.file.parent;
  }
  for (let folder = outer.id; !disk && folder !== "";) {
    if (roots.has(folder = folderOf(folder))) return folder;
  }
  return outer.id;
}

/** The outermost disk or volume image that is, or holds, a source. */
export function diskOf(source: Source): Source | undefined {
  const outer = source.file.parent && diskOf(source.file.parent);
  return outer ?? (DISKS.includes(source.kind.kind) ? source : undefined);
}

function markOf(source: Source, foreign: Set<Source>): string | undefined {
  const { kind, image } = source.kind;
  const name = baseName(source.id);
  if (kind === "mft") return slotOf(source, foreign);
  if (kind === "memory" && image) return kind;
  if (kind === "evtx" && /^(?!microsoft).*security\.evtx$/i.test(name)) return kind;
  if (kind === "registry" && /(^|[-_ ])system(\.(hve|hiv|dat))?$/i.test(name)) {
    return /regback/i.test(source.id) ? undefined : kind;
  }
}

function groupAt(top: Group, path: string): Group {
  let group = top;
  const names = path.split("/");
  for (const [i, name] of names.entries()) {
    const label = labelOf(name);
    if (label) group = innerGroup(group, label, names.slice(0, i + 1).join("/"));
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

/**
 * Moves units that have the same mark into groups of their own, which it gives, and loose files
 * into the group that they are named for.
 */
function separate(group: Group): Set<Group> {
  const marksOf = ({ marks, drive }: Unit): string[] => [...marks].map((m) => `${m} ${drive}`);
  const holders = Map.groupBy(group.units.flatMap(marksOf), (mark) => mark);
  const rivals = new Set<Group>();
  const rest = group.units.filter((unit) => {
    const shared = marksOf(unit).some((mark) => holders.get(mark)!.length > 1);
    // A unit that is the group's own folder keeps the group, and the others leave.
    if (!shared || (unit.path || ".") === group.path) return true;
    const own = innerGroup(group, unit.hint || `/${unit.path}`, unit.path);
    own.units.push({ ...unit, hint: "" });
    rivals.add(own);
    return false;
  });
  group.units = rest.filter((unit) => {
    const namesakes = !unit.hint
      ? []
      : [...group.inner].filter(([label]) =>
        ` ${label} `.includes(` ${unit.hint} `) || ` ${unit.hint} `.includes(` ${label} `)
      );
    if (namesakes.length === 1) namesakes[0][1].units.push({ ...unit, hint: "" });
    return namesakes.length !== 1;
  });
  return rivals;
}

function isMachine({ units, inner }: Group): boolean {
  return units.some(({ sources }) => sources.some(({ kind }) => !PORTABLE.includes(kind.kind))) ||
    inner.values().some(isMachine);
}
