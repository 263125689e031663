import { join } from "node:path";

interface Walked {
  /** Relative to the root, with `/`. */
  name: string;
  /** `other` is a device, a pipe or a folder that cannot be listed. */
  kind: "file" | "link" | "other";
}

/** Everything below a folder but the folders. Links are not followed. */
export function walk(root: string): Walked[] {
  const found: Walked[] = [];
  const folders = [""];
  for (const folder of folders) {
    try {
      for (const { name, isDirectory, isFile, isSymlink } of Deno.readDirSync(join(root, folder))) {
        const kind = isFile ? "file" : isSymlink ? "link" : "other";
        if (isDirectory) folders.push(`${folder}${name}/`);
        else found.push({ name: folder + name, kind });
      }
    } catch {
      found.push({ name: folder, kind: "other" });
    }
  }
  return found.sort((a, b) => a.name < b.name ? -1 : 1);
}

/** Runs `action`, and words its failure for the user: "Cannot read the key k.key: …". */
export function attempt<T>(what: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new Error(`Cannot ${what}: ${causeOf(error)}.`, { cause: error });
  }
}

/** An error's message, without the number and the call that Deno adds to the system's words. */
export function causeOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return /^(.+?)\.? \(os error \d+\)/.exec(message)?.[1].toLowerCase() ?? message;
}
