// The only programs that the agent may start. The clerk loads this too, so it imports no library.
import { existsSync, realpathSync, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { read } from "../../evidence/byte_source.ts";
import { openFile } from "../../evidence/file.ts";

interface Allowed {
  product: string;
  /** What cannot be done without it. */
  use: string;
  /** The file names that it ships under, where that is not only its own name. */
  shippedAs?: string[];
  /** The argument that makes it print its version. */
  versionFlag: string;
  install: string;
}

const SLEUTH_KIT = {
  product: "The Sleuth Kit",
  use: "file systems other than NTFS",
  versionFlag: "-V",
  install: "apt install sleuthkit",
};
const PLASO = {
  product: "plaso",
  use: "super timelines",
  versionFlag: "-V",
  install: "pipx install plaso",
};

const LISTED = {
  fsstat: SLEUTH_KIT,
  fls: SLEUTH_KIT,
  istat: SLEUTH_KIT,
  icat: SLEUTH_KIT,
  vol: {
    product: "Volatility 3",
    use: "memory images",
    shippedAs: ["vol", "vol3", "vol.py"],
    versionFlag: "-h",
    install: "pipx install volatility3",
  },
  log2timeline: { ...PLASO, shippedAs: ["log2timeline", "log2timeline.py", "plaso-log2timeline"] },
  psort: { ...PLASO, shippedAs: ["psort", "psort.py", "plaso-psort"] },
  tshark: {
    product: "Wireshark",
    use: "packet captures",
    versionFlag: "-v",
    install: "apt install tshark",
  },
  regripper: {
    product: "RegRipper",
    use: "registry_analyze",
    shippedAs: ["regripper", "rip.pl"],
    versionFlag: "-h",
    install: "apt install regripper",
  },
  esedbexport: {
    product: "libesedb",
    use: "ESE databases",
    versionFlag: "-V",
    install: "apt install libesedb-utils",
  },
  file: { product: "file", use: "file_type", versionFlag: "-v", install: "apt install file" },
  strings: {
    product: "GNU Binutils",
    use: "extract_strings, extract_iocs",
    versionFlag: "-v",
    install: "apt install binutils",
  },
  foremost: {
    product: "foremost",
    use: "carving",
    versionFlag: "-V",
    install: "apt install foremost",
  },
  // Deno lets a process with a list of programs signal its own child, and not that child's children.
  kill: {
    product: "procps",
    use: "ending a binary's children",
    versionFlag: "-V",
    install: "apt install procps",
  },
};

/** A key of `job.binaries`. */
export type BinaryName = keyof typeof LISTED;
export const ALLOWLIST: Record<BinaryName, Allowed> = LISTED;

export interface Installed {
  name: BinaryName;
  /** Real and absolute. */
  path: string;
  /** The files and folders that it needs to read, beyond the system's own under `/usr`. */
  binds: string[];
}

/** The allowlisted binaries in `searchPath`, which is the value of PATH. */
export function findBinaries(searchPath: string): Installed[] {
  // A relative entry would let the folder that we were started in, perhaps evidence, supply one.
  const folders = searchPath.split(delimiter).filter(isAbsolute);
  return (Object.keys(ALLOWLIST) as BinaryName[]).flatMap((name) => {
    const files = ALLOWLIST[name].shippedAs ?? [name];
    const found = folders.flatMap((folder) => files.map((file) => join(folder, file)))
      .find(isProgram);
    if (!found) return [];
    const path = realpathSync(found);
    return [{ name, path, binds: bindsOf(path) }];
  });
}

function isProgram(path: string): boolean {
  if (!existsSync(path)) return false;
  const status = statSync(path);
  return status.isFile() && (status.mode & 0o111) !== 0;
}

function bindsOf(path: string): string[] {
  const start = new TextDecoder().decode(read(openFile(path), 0, 512));
  // Where the interpreter's path is long or has a space, pip names it on the second line.
  const interpreter = (/^'''exec' "?(.+?)"? "\$0"/m.exec(start) ?? /^#! ?(\S+)/.exec(start))?.[1];
  const needed = installation(path);
  if (interpreter && existsSync(interpreter)) {
    const real = realpathSync(interpreter);
    needed.push(...installation(interpreter), dirname(real), ...installation(real));
  }
  return [...new Set(needed)]
    .filter((bind) => !/^\/(usr|bin|lib|lib64)(\/|$)/.test(bind) && existsSync(bind));
}

/** The folder above a program can be a home, with the key in it, so only an environment's is whole. */
function installation(program: string): string[] {
  const above = dirname(dirname(program));
  if (["pyvenv.cfg", "conda-meta"].some((mark) => existsSync(join(above, mark)))) return [above];
  const parts = ["../lib", "../share/wireshark", "plugins"];
  return [program, ...parts.map((part) => join(dirname(program), part))];
}
