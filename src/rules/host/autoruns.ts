// What an autorun really starts, and whether installed software would start it that way.
import { plainCommand } from "../../formats/sigma/plain_command.ts";
import { baseName } from "../../formats/text.ts";
import { comparablePath } from "../../formats/windows_path.ts";
import {
  isCodeHost,
  isDropped,
  isInstaller,
  isInTemp,
  isOnSystemVolume,
  isProtected,
} from "../../tools/host/places.ts";
import type { Observed } from "../../tools/observation.ts";
import type { detailedAutorun } from "../../tools/windows/observations.ts";
import { disguiseIn } from "./masquerading.ts";
import { publisherOf, type Trace } from "./trace.ts";

export type Autorun = Observed<typeof detailedAutorun>;

export interface Oddity {
  /** The end of a sentence that begins with what is started. */
  text: string;
  /** Whether honest software is known to do the same. */
  isCommon: boolean;
}

const CARGO =
  /(?:\b[a-z]:|%\w+%)\\(?:(?!\s[a-z]:\\)[^"'<>|&,;])*?\.(exe|com|scr|dll|bat|cmd|ps1|vb[se]|jse?|wsf|hta|sct)\b/gi;
const CLEANS_UP = /\/c\s+"?(del|erase|rmdir|rd|move|ren)\s[^&|]*$/i;
const INLINE_CODE =
  /\s[-/]e[a-z]*\s+"?[a-z\d+/]{20}|frombase64string|downloadstring|\b(iex|invoke-expression)\b|\b(java|vb)script:|(mshta(\.exe)?"?\s+"?|\/i:)https?:/i;
const FETCHES_OR_LOADS =
  /https?:|script:|\b(iex|invoke-expression)\b|frombase64string|tcpclient|virtualalloc|\]::load\(/i;
const WEBDAV = /\\\\[\w.-]+(@(ssl|\d)[^\\]*|\\davwwwroot)\\[^"\s]*\.(exe|dll|ps1|bat|vbs|hta)\b/i;
const OWN_SCRIPT = /^\\programdata\\[^\\]+\.(ps1|bat|cmd)$/;

/** A Run key's user is the name of a profile folder. A service's or a task's is an account. */
function resolved(path: string, { mechanism, user }: Autorun): string {
  return comparablePath(path, mechanism === "run-key" ? user : undefined);
}

function programOf(autorun: Autorun): string {
  return resolved(autorun.path, autorun);
}

function isHosted(autorun: Autorun): boolean {
  return isCodeHost(programOf(autorun));
}

/** The program or, where that only runs what it is given, the script or library. */
export function targetOf(autorun: Autorun): string {
  const { command } = autorun;
  if (!isHosted(autorun) || CLEANS_UP.test(command)) return programOf(autorun);
  const cargo = [...command.matchAll(CARGO)].map(([path]) => resolved(path, autorun));
  return cargo.find((path) => !isProtected(path)) ?? programOf(autorun);
}

export function oddityOf(autorun: Autorun, trace: Trace): Oddity | undefined {
  const { path } = trace;
  const disguise = disguiseIn(trace);
  if (disguise) return { text: disguise, isCommon: isProtected(path) && !isOnSystemVolume(path) };
  if (WEBDAV.test(autorun.command)) return { text: "runs code from a web server", isCommon: false };
  if (isHosted(autorun) && INLINE_CODE.test(autorun.command)) {
    // Administrators and their products schedule encoded PowerShell, with its window hidden too.
    const isCommon = autorun.mechanism === "task" &&
      !FETCHES_OR_LOADS.test(plainCommand(autorun.command));
    return { text: "is given encoded or fetched code to run", isCommon };
  }
  if (!path.startsWith("\\") || isProtected(path)) return undefined;
  if (isDropped(path)) {
    // Installers resume after a restart, and utilities unpack a driver for as long as they run.
    const isPassing = /runonce/i.test(autorun.location) || path.endsWith(".sys") ||
      (isInTemp(path) && isInstaller(path));
    // Administrators keep their own scripts in C:\Temp and in ProgramData.
    const isKept = (isInTemp(path) && !isOnSystemVolume(path)) || OWN_SCRIPT.test(path);
    const isShared = path.startsWith("\\users\\public\\") && isNamedForFolder(autorun, path);
    const isCommon = isPassing || isKept || isShared || !!publisherOf(trace);
    return { text: "is in a folder that software is not installed in", isCommon };
  }
  if (!isOnSystemVolume(path) || publisherOf(trace)) return undefined;
  const isNameless = trace.notes.some(({ artifact }) => artifact === "amcache");
  if (isNameless) {
    return { text: "names no publisher, in a folder that users can write to", isCommon: true };
  }
  if (isNamedForFolder(autorun, path)) return undefined;
  return {
    text: "is in a folder that users can write to, under no product's name",
    isCommon: true,
  };
}

/** Software that installs for one user names its folder and its autorun after the product. */
function isNamedForFolder({ name }: Autorun, path: string): boolean {
  const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}]/gu, "");
  const folders = path.replace(/^\\(programdata|users\\[^\\]+(\\appdata\\\w+)?)/, "").split("\\")
    .slice(1, -1).map(letters).filter((folder) =>
      folder.length > 2 && !/^(microsoft|windows)$/.test(folder)
    );
  const names = [name, baseName(path).replace(/\.\w+$/, "")].map(letters).filter((text) =>
    text.length > 2
  );
  return folders.some((folder) =>
    names.some((text) => text.includes(folder) || folder.includes(text))
  );
}
