import { baseName } from "../text.ts";
import { comparablePath } from "../windows_path.ts";

/** The endings of files that Windows runs or loads. */
export const RUNNABLE =
  /\.(exe|dll|sys|scr|com|pif|cpl|ocx|msi|bat|cmd|ps1|vb[se]|jse?|ws[fh]|hta|chm|lnk|jar|py|sh)$/i;

/** Programs of Windows that findings often name, because they are started, abused or imitated. */
const OWN = new Set(
  (
    "at bcdedit bitsadmin certutil cmd cmstp conhost csrss cscript curl dllhost dwm esentutl " +
    "explorer findstr forfiles fsutil hostname installutil ipconfig lsass mmc mshta msbuild " +
    "msiexec net net1 netsh netstat nltest notepad nslookup ntdsutil ping powershell " +
    "powershell_ise quser reg regasm regsvcs regsvr32 robocopy rundll32 runtimebroker sc " +
    "schtasks searchindexer services smss spoolsv svchost systeminfo taskhostw taskkill tasklist " +
    "taskmgr userinit vssadmin wbadmin werfault wevtutil whoami wininit winlogon winrs wmic " +
    "wmiprvse wscript wsmprovhost"
  ).split(" ").map((name) => `${name}.exe`).concat("comsvcs.dll", "system"),
);
const HOME =
  /^(\\windows\\(sys(tem32|wow64)(\\wbem|\\windowspowershell\\v1\.0)?|microsoft\.net\\.*)\\)?[^\\]*$/;

/** Whether a path, or a bare name, is that of one of Windows' own programs in its own place. */
export function isWindowsProgram(path: string): boolean {
  const plain = comparablePath(path);
  const name = baseName(plain);
  // Only Explorer lives in \Windows itself, where impostors of the others are often put.
  if (plain === `\\windows\\${name}`) return name === "explorer.exe";
  return OWN.has(name) && HOME.test(plain);
}

const EVERYDAY =
  /^(\\program files( \(x86\))?\\.*\\)?(chrome|msedge|firefox|iexplore|outlook|winword|excel|powerpnt|thunderbird)\.exe$/;

/** Whether it is an installed browser, mail or Office program, which most machines have. */
export function isEverydayProgram(path: string): boolean {
  return EVERYDAY.test(comparablePath(path));
}
