import { basename, isAbsolute, join, relative, sep } from "node:path";
import { openFile } from "../../evidence/file.ts";
import type { Coverage } from "../../guard/coverage.ts";
import type { Job } from "../job.ts";
import { gapRow, type Member } from "../source.ts";

/** The plain files that the user named. `gap` is told of everything else. */
export function filesOnDisk({ evidence, companions }: Job, gap: (row: Coverage) => void): Member[] {
  if (!Deno.statSync(evidence).isDirectory) {
    return [evidence, ...companions].map((path) => diskFile(path, basename(path)));
  }
  const members: Member[] = [];
  const visit = (name: string, entry: Omit<Deno.DirEntry, "name"> | Deno.FileInfo): void => {
    const path = join(evidence, name);
    try {
      if (entry.isFile) members.push(diskFile(path, name));
      else if (entry.isDirectory) {
        for (const inner of Deno.readDirSync(path)) {
          visit(name === "." ? inner.name : `${name}/${inner.name}`, inner);
        }
      } else if (!entry.isSymlink) {
        gap(gapRow(name, "file", "unsupported", "a device, pipe or socket is not read: image it"));
      } else gap(linkRow(evidence, name));
    } catch (error) {
      gap(gapRow(name, entry.isFile ? "file" : "folder", "failed", systemCause(error)));
    }
  };
  visit(".", Deno.statSync(evidence));
  return members;
}

/** Why the system refused, without the absolute path that its own message gives. */
export function systemCause(error: unknown): string {
  const { code, name } = error as NodeJS.ErrnoException;
  if (code === "EACCES" || code === "EPERM") return "permission is denied: let this user read it";
  return `the system cannot read it (${code ?? name})`;
}

function diskFile(diskPath: string, name: string): Member {
  const bytes = openFile(diskPath);
  return { name, size: bytes.size, diskPath, open: () => bytes };
}

/** A link that stays inside hides nothing: what it leads to is found under its own name. */
function linkRow(root: string, name: string): Coverage {
  try {
    const target = relative(root, Deno.realPathSync(join(root, name))).replaceAll(sep, "/") || ".";
    if (!/^\.\.(\/|$)/.test(target) && !isAbsolute(target)) {
      return gapRow(name, "link", "absent", `a link to ${target}, which is taken under that name`);
    }
  } catch {
    // It leads nowhere, or to where the agent may not look.
  }
  const note = "a link that leads out of the evidence is not followed: put the file itself here";
  return gapRow(name, "link", "unsupported", note);
}
