// What a path says of a program. Every function takes the form that `comparablePath` gives.
import { baseName } from "../../formats/text.ts";

const PROFILE = String.raw`\\(users|documents and settings)\\[^\\]+`;
const TEMP = String
  .raw`(${PROFILE}\\(appdata\\local|local settings|locals~1)|\\windows|)\\te?mp\\`;
const IN_TEMP = new RegExp(`^${TEMP}`);
const UNPACKED = new RegExp(String.raw`^${TEMP}.*\\`);
const DROP_FOLDERS = new RegExp(`^(${
  [
    String.raw`\\(users\\default|perflogs|\$recycle\.bin|recycler)\\`,
    String.raw`\\(var\\tmp|dev\\shm)\\`,
    // Software does put shortcuts on the public desktop, and samples among the public documents.
    String.raw`\\users\\public\\(?!desktop\\|documents\\.*\\)`,
    String.raw`\\windows\\(tasks|tracing|debug|fonts|help|system32\\spool\\drivers\\color)\\`,
    // Software keeps to a folder of its own below these.
    String.raw`(\\programdata|${PROFILE}\\appdata(\\(roaming|local|locallow))?)` +
    String.raw`(\\microsoft(\\windows)?)?\\[^\\]+$`,
  ].join("|")
})`);
const PROTECTED =
  /^\\(windows|program files( \(x86\))?|progra~\d|programdata\\(package cache|microsoft\\windows defender[^\\]*))\\/;

/** Windows' own programs whose names are borrowed, by their folder under System32 or SysWOW64. */
const SYSTEM_PROGRAMS = new Map([
  ...("svchost lsass csrss smss wininit winlogon services spoolsv taskhost taskhostw dllhost " +
    "conhost rundll32 explorer dwm lsm ctfmon sihost runtimebroker searchindexer userinit logonui")
    .split(" ").map((name): [string, string] => [`${name}.exe`, ""]),
  ["wmiprvse.exe", "wbem\\"],
]);
export const SYSTEM_NAMES: string[] = [...SYSTEM_PROGRAMS.keys()];
/** Those from which no ordinary word, and no other program of Windows, is one letter away. */
const DISTINCTIVE = ["svchost", "lsass", "csrss", "winlogon", "explorer", "rundll32", "spoolsv"];
/** Where Windows keeps spare, old and future copies of itself. */
const STORES =
  /^\\(windows\\(winsxs|servicing|softwaredistribution|servicepackfiles|cbstemp|\$[^\\]+|system32\\dllcache)|windows\.old[^\\]*|\$windows\.~\w+|\$orphanfiles|pathunknown|i386|programdata\\(docker|microsoft\\windows\\containers))\\/;
/** A second installation on one volume gets a number. */
const WINDOWS_FOLDER = /^\\(windows|winnt)(\.\d+)?\\/;
const DOUBLE_EXTENSION =
  /\.(pdf|docx?|xlsx?|pptx?|rtf|txt|jpe?g|png|mp[34])[ _]*\.(exe|scr|com|pif)$/;
/** Tools that are renamed to get past rules that go by name. */
const RENAMED =
  /^(powershell|cmd|certutil|rundll32|mshta|[wc]script|psexec|procdump|rclone|adfind|mimikatz)(\.|$)/;
const CODE_HOST =
  /^(cmd|powershell|pwsh|[wc]script|mshta|rundll32|regsvr32|conhost|msbuild|installutil)(\.exe)?$/;

export function isProgram(path: string): boolean {
  return /^\\.*\.(exe|com|scr|pif)$/.test(path);
}

/** A program of Windows that runs whatever code it is handed. */
export function isCodeHost(path: string): boolean {
  return CODE_HOST.test(baseName(path));
}

/** Named as installers and uninstallers are. Anything can take such a name. */
export function isInstaller(path: string): boolean {
  return /setup|install|unins|redist/.test(baseName(path));
}

/** Only an administrator can write there. */
export function isProtected(path: string): boolean {
  return PROTECTED.test(path) && !isDropped(path);
}

export function isInTemp(path: string): boolean {
  return IN_TEMP.test(path);
}

/** In a folder below a temporary one, as installers and archivers unpack things. */
export function isUnpacked(path: string): boolean {
  return UNPACKED.test(path);
}

/** In a folder that anyone can write to, and that software is not installed in. */
export function isDropped(path: string): boolean {
  return isInTemp(path) || DROP_FOLDERS.test(path);
}

/** In a folder that only the volume with Windows on it has, whatever the volume is called. */
export function isOnSystemVolume(path: string): boolean {
  return /^\\(windows|users|programdata|perflogs|documents and settings)\\/.test(path);
}

/** The name of the program that a prefetch file is for, cut to 29 characters. */
export function programOfPrefetch(name: string): string | undefined {
  return /^(.+)-[\da-f]{8}\.pf$/.exec(name.toLowerCase())?.[1];
}

/** How a program's name or folder passes it off as something else: the end of a sentence. */
export function disguiseOf(path: string, originalName?: string): string | undefined {
  if (!isProgram(path) || STORES.test(path)) return undefined;
  const name = baseName(path);
  if (name.includes("\u202e")) return "has a character that shows the end of its name backwards";
  if (DOUBLE_EXTENSION.test(name)) return "is a program named as a document";
  if (/^\\windows( +\\|\\system32 +\\)/.test(path)) return "is in a folder that imitates Windows'";
  const folder = SYSTEM_PROGRAMS.get(name);
  if (folder !== undefined) {
    const homes = [
      "system32\\",
      "syswow64\\",
      "sysnative\\",
      "sysarm32\\",
      ...name === "explorer.exe" ? [""] : [],
    ];
    const isHome = homes.some((home) => path.replace(WINDOWS_FOLDER, "") === home + folder + name);
    return isHome ? undefined : "has the name of a Windows program, outside that program's folder";
  }
  const model = DISTINCTIVE.find((stem) =>
    // Without its first letter a name looks like another word, as Sass's compiler shows.
    isOneSlipFrom(name.slice(0, -4), stem) && name.slice(0, -4) !== stem.slice(1)
  );
  if (model) return `is named one letter away from ${model}.exe`;
  const tool = RENAMED.exec(originalName?.toLowerCase() ?? "")?.[1];
  return tool && !name.includes(tool) ? `is ${originalName} under another name` : undefined;
}

/** One letter added, dropped or changed, or two swapped. */
function isOneSlipFrom(a: string, b: string): boolean {
  if (a === b) return false;
  let at = 0;
  while (a[at] === b[at]) at++;
  const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at];
  return [[1, 1], [0, 1], [1, 0], ...isSwap ? [[2, 2]] : []]
    .some(([skipA, skipB]) => a.slice(at + skipA) === b.slice(at + skipB));
}
