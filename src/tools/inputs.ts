import { join } from "node:path";

/** The file at a path that the user named, or each file below that folder, in a fixed order. */
export function filesAt(path: string): string[] {
  if (!Deno.statSync(path).isDirectory) return [path];
  return [...Deno.readDirSync(path)].sort((a, b) => a.name < b.name ? -1 : 1).flatMap((entry) => {
    const inner = join(path, entry.name);
    return entry.isDirectory ? filesAt(inner) : entry.isFile ? [inner] : [];
  });
}
