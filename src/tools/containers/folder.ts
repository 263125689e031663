import { basename, join, sep } from "node:path";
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
      } else if (!staysInside(evidence, path)) {
        const note =
          "a link that leads out of the evidence is not followed: put the file itself here";
        gap(gapRow(name, "link", "unsupported", note));
      }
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

/** Such a link hides nothing: what it leads to is found under its own name. */
function staysInside(root: string, link: string): boolean {
  try {
    return join(Deno.realPathSync(link), sep).startsWith(join(root, sep));
  } catch {
    return false;
  }
}
