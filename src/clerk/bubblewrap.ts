// Deno's permissions do not bind the binaries that the agent starts. On Linux, bubblewrap does.
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { isWithin } from "./paths.ts";

/** What exists inside the sandbox, besides the system's programs and libraries. */
interface Mounts {
  readable: string[];
  writable: string[];
  /** Covered up, should they lie below one of the others. */
  hidden: string[];
}

const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib64", "/nix/store"],
  ...["ld.so.cache", "alternatives", "magic", "foremost.conf", "perl", "wireshark"]
    .map((name) => `/etc/${name}`),
];

const ISOLATION = [
  ...["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
  ...SYSTEM.flatMap((path) => ["--ro-bind-try", path, path]),
  ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
];

/** The path of bubblewrap, if it is installed and this kernel or container lets it work. */
export function findBubblewrap(): string | undefined {
  if (Deno.build.os !== "linux") return undefined;
  const path = (Deno.env.get("PATH") ?? "").split(delimiter).filter(isAbsolute)
    .map((folder) => join(folder, "bwrap")).find((candidate) => existsSync(candidate));
  if (!path) return undefined;
  const args = [...ISOLATION, "--ro-bind", path, path, path, "--version"];
  return new Deno.Command(path, { args, clearEnv: true }).outputSync().success ? path : undefined;
}

/** The arguments that come before the command. */
export function bubblewrapArguments({ readable, writable, hidden }: Mounts): string[] {
  const visible = [...SYSTEM, ...readable];
  const exposed = hidden.filter((path) =>
    existsSync(path) && visible.some((folder) => isWithin(folder, path))
  );
  return [
    ...ISOLATION,
    ...readable.flatMap((path) => ["--ro-bind", path, path]),
    ...writable.flatMap((path) => ["--bind", path, path]),
    ...exposed.flatMap((path) =>
      Deno.statSync(path).isDirectory ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path]
    ),
    ...["--remount-ro", "/", "--"],
  ];
}
