import { RUNNABLE } from "../../formats/indicators/programs.ts";
// How the name of an attachment shows in the record of a program's start.
import { baseName } from "../../formats/text.ts";
import type { ExecutionFields } from "../host_observations.ts";

/** Explorer runs a program in a zip from a folder such as `Temp1_a.zip` or `GUID_a.zip.1f0`. */
const UNPACKED = /\\(?:temp\d+|[\da-f-]{36})_([^\\]+\.zip)(?:\.[\da-f]+)?\\/i;
/** The programs that Windows hands a script, an installer or a library to. */
const HOSTS =
  /^(wscript|cscript|mshta|powershell|pwsh|cmd|msiexec|rundll32|regsvr32|javaw?|hh|control)\.exe$/i;

/** Whether a double click on a file of this name, or on one inside it, can start a program. */
export function isLaunchable(name: string): boolean {
  return RUNNABLE.test(name) || /\.zip$/i.test(name);
}

/** A name without the number that tells a second copy from the first: `a (2).exe`, `a[1].exe`. */
export function plainName(path: string): string {
  return baseName(path).toLowerCase().replace(/ ?[([]\d+[)\]](?=\.[^.]+$)/, "");
}

/** The files that a start put to work: the program, its script, and the zip that either lay in. */
export function launched({ path, command_line = "" }: ExecutionFields): string[] {
  const files = [path, ...HOSTS.test(baseName(path)) ? scriptIn(command_line) : []];
  return [...files, ...files.flatMap((file) => UNPACKED.exec(file)?.[1] ?? [])];
}

/** Only the first operand is run: `cmd /c del a.bat` does not start `a.bat`. */
function scriptIn(command: string): string[] {
  const words = command.match(/"[^"]+"|[^\s",]+/g)?.map((word) => word.replaceAll('"', "")) ?? [];
  const flag = Math.max(0, words.findIndex((word) => /^-file$/i.test(word)));
  const operand = words.slice(flag + 1).find((word) => !/^[-/]/.test(word));
  return operand && RUNNABLE.test(operand) ? [operand] : [];
}
