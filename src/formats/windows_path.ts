const WINDOWS = "\\windows";
const PROGRAMS = "\\program files";
const PROGRAMS_X86 = "\\program files (x86)";
const PROFILE = "\\users\\%username%";
const LOCAL = `${PROFILE}\\appdata\\local`;
const ROAMING = `${PROFILE}\\appdata\\roaming`;
const PINNED = "\\microsoft\\internet explorer\\quick launch\\user pinned";
const START_MENU = "\\microsoft\\windows\\start menu\\programs";

/** Where a path's first part leads on a default 64-bit install. GUIDs are KNOWNFOLDERIDs. */
const FOLDERS = new Map<string, string>(Object.entries({
  "%systemdrive%": "",
  "%homedrive%": "",
  "%systemroot%": WINDOWS,
  "%windir%": WINDOWS,
  "\\systemroot": WINDOWS,
  "system32": `${WINDOWS}\\system32`,
  "syswow64": `${WINDOWS}\\syswow64`,
  "%comspec%": `${WINDOWS}\\system32\\cmd.exe`,
  "%programfiles%": PROGRAMS,
  "%programw6432%": PROGRAMS,
  "%programfiles(x86)%": PROGRAMS_X86,
  "%commonprogramfiles%": `${PROGRAMS}\\common files`,
  "%commonprogramw6432%": `${PROGRAMS}\\common files`,
  "%commonprogramfiles(x86)%": `${PROGRAMS_X86}\\common files`,
  "%programdata%": "\\programdata",
  "%allusersprofile%": "\\programdata",
  "%public%": "\\users\\public",
  "%userprofile%": PROFILE,
  "%homepath%": PROFILE,
  "%appdata%": ROAMING,
  "%localappdata%": LOCAL,
  "%temp%": `${LOCAL}\\temp`,
  "%tmp%": `${LOCAL}\\temp`,
  "{f38bf404-1d43-42f2-9305-67de0b28fc23}": WINDOWS,
  "{1ac14e77-02e7-4e5d-b744-2eb1ae5198b7}": `${WINDOWS}\\system32`,
  "{d65231b0-b2f1-4857-a4ce-a8e7c6ea7d27}": `${WINDOWS}\\syswow64`,
  "{905e63b6-c1bf-494e-b29c-65b732d3d21a}": PROGRAMS,
  "{6d809377-6af0-444b-8957-a3773f02200e}": PROGRAMS,
  "{7c5a40ef-a0fb-4bfc-874a-c0f2e0b9fa8e}": PROGRAMS_X86,
  "{f7f1ed05-9f6d-47a2-aaae-29d317c6f066}": `${PROGRAMS}\\common files`,
  "{6365d5a7-0f0d-45e5-87f6-0da56b6a4f7d}": `${PROGRAMS}\\common files`,
  "{de974d24-d9c6-4d3e-bf91-f4455120b917}": `${PROGRAMS_X86}\\common files`,
  "{62ab5d82-fdc1-4dc3-a9dd-070d1d495d97}": "\\programdata",
  "{0139d44e-6afe-49f2-8690-3dafcae6ffb8}": `\\programdata${START_MENU}`,
  "{a77f5d77-2e2b-44c3-a6a2-aba601054a51}": `${ROAMING}${START_MENU}`,
  "{9e3995ab-1f9c-4f13-b827-48b24b6c7174}": `${ROAMING}${PINNED}`,
  "{5e6c858f-0e22-4760-9afe-ea3317b67173}": PROFILE,
  "{b4bfcc3a-db2c-424c-b029-7fe99a87c641}": `${PROFILE}\\desktop`,
  "{fdd39ad0-238f-46af-adb4-6c85480369c7}": `${PROFILE}\\documents`,
  "{374de290-123f-4565-9164-39c4925e467b}": `${PROFILE}\\downloads`,
  "{f1b32785-6fba-4fcf-9d55-7b8e7f157091}": LOCAL,
  "{3eb685db-65f9-4cf6-a03a-e3ef65729f3d}": ROAMING,
}));

const NAMESPACE = /^\\(\?\?|\\[?.])\\(globalroot\\)?/;
const SHARE = /^\\?(unc|device\\(mup|lanmanredirector))(\\;[^\\]*)*\\/;
const VOLUME =
  /^(\\?([a-z]:|volume\{[^}]*\}|device\\(harddiskvolume|vhdharddisk)[^\\]*)|sysvol|\.)(?=\\|$)/;
const PROGRAM = /^.*?\.(exe|com|bat|cmd|scr|pif|sys|dll|cpl|msc|ps1|vb[se]|jse?|hta)(?=[\s,"/]|$)/i;

/**
 * One form for every spelling of a path: lower case, from its volume's root, as in
 * `\windows\system32\cmd.exe`. The volume is dropped, since artifacts name it in ways that cannot
 * be matched. A share stays `\\server\share\…`, and a bare `cmd.exe` stays bare. Paths in a profile
 * take `user`, the name of its folder, and keep `%username%` without it.
 */
export function comparablePath(path: string, user?: string): string {
  const rooted = path.trim().replaceAll('"', "").replaceAll("/", "\\").toLowerCase()
    .replace(NAMESPACE, "").replace(SHARE, "\\\\").replace(VOLUME, "")
    .replace(/^\\?[^\\]+/, (first: string) => FOLDERS.get(first) ?? first);
  const parts: string[] = [];
  for (const part of rooted.split("\\")) {
    if (part === "..") parts.pop();
    else if (part === "%username%") parts.push(user?.toLowerCase() ?? part);
    else if (part !== "" && part !== ".") parts.push(part);
  }
  const share = rooted.startsWith("\\\\") && !/^[a-z]:/i.test(path);
  return (share ? "\\\\" : rooted.startsWith("\\") ? "\\" : "") + parts.join("\\");
}

/** What observations of one file have in common, whichever artifact spelled its path. */
export function byPath({ path }: { path?: string | null }): string {
  return comparablePath(path ?? "");
}

/**
 * The program that a command line starts, as the command spells it. An unquoted path may hold
 * spaces, so it runs to the first program extension, unless an argument has plainly begun by then.
 */
export function programOf(commandLine: string): string {
  const command = commandLine.trim();
  if (command.startsWith('"')) return command.split('"')[1];
  const [first] = command.split(/\s/, 1);
  const program = PROGRAM.exec(command)?.[0];
  const hasFolder = first.includes("\\");
  if (program === undefined || (!hasFolder && program.length > first.length)) return first;
  return /\s([-/]\S|["%\\]|\w+:)/.test(program) ? first : program;
}
