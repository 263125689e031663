// Encryption of documents, and the updates and builds that change as many files.
import { daysAgo, DOCUMENTS, newPath, word, work } from "./everyday.ts";
import type { Machine } from "./machine.ts";
import { variedMachine } from "./timestomp_cases.ts";

/** A machine with some days' work behind it, and 40 to 60 old files in folders under `root`. */
export function withFiles(
  seed: number,
  root: string,
  extensions = DOCUMENTS,
): { pc: Machine; folders: string[]; files: string[] } {
  const pc = variedMachine(seed);
  const folders = [1, 2, 3, 4].map((number) => `${root}/${word(pc.random)} ${number}`);
  const files = pc.longAgo(() =>
    Array.from({ length: pc.random.between(40, 60) }, (_, i) => {
      const path = newPath(pc, folders[i % folders.length], extensions);
      pc.copyIn(path, 3000, { modified: daysAgo(pc, 10, 900) });
      return path;
    })
  );
  work(pc, "Users/Public/Documents", 10);
  return { pc: pc.wait(3600), folders, files };
}

/** The ways in which ransomware turns one document into ciphertext. */
export const ENCRYPTIONS = {
  "overwrite and rename"(pc: Machine, path: string, extension: string): void {
    pc.write(path, 3256);
    pc.rename(path, `${path}.${extension}`);
  },
  "rename and overwrite"(pc: Machine, path: string, extension: string): void {
    pc.write(pc.rename(path, `${path}.${extension}`).path, 3256);
  },
  "write a copy and delete"(pc: Machine, path: string, extension: string): void {
    pc.create(`${path}.${extension}`, 3256);
    pc.delete(path);
  },
  "overwrite and scramble the name"(pc: Machine, path: string, extension: string): void {
    pc.write(path, 3256);
    pc.rename(path, path.replace(/[^/]*$/, `${pc.random.hex(16)}.${extension}`));
  },
  "overwrite alone"(pc: Machine, path: string): void {
    pc.write(path, 3256);
  },
};

/** Bursts that are not ransomware. */
export const BULK_WORK = {
  "an update"(seed: number): Machine {
    const { pc, folders, files } = withFiles(seed, "Program Files/Suite", ["png", "txt", "dll"]);
    for (const path of files) {
      pc.rename(path, `${path}.${pc.random.hex(4)}.rbf`);
      pc.create(path, 3100);
    }
    for (const folder of folders) pc.create(`${folder}/README.txt`, "What is new");
    return pc;
  },
  "a build"(seed: number): Machine {
    const { pc, folders, files } = withFiles(seed, "Users/ana/site/build", ["png", "txt", "pdf"]);
    for (const path of files) pc.write(path, 3100);
    for (const folder of folders) pc.create(`${folder}/readme.html`, "Generated");
    return pc;
  },
  "a batch rename"(seed: number): Machine {
    const { pc, files } = withFiles(seed, "Users/ana/Pictures", ["jpeg"]);
    for (const path of files) pc.rename(path, path.replace(/jpeg$/, "jpg"));
    return pc;
  },
  "compressing exports"(seed: number): Machine {
    const { pc, files } = withFiles(seed, "Exports", ["csv"]);
    for (const path of files) ENCRYPTIONS["write a copy and delete"](pc, path, "gz");
    return pc;
  },
  "a rebuild with sidecars"(seed: number): Machine {
    const { pc, folders, files } = withFiles(seed, "Users/ana/game/Assets", ["png"]);
    for (const path of files) {
      pc.delete(path);
      pc.create(path, 3100);
      pc.create(`${path}.meta`, 200);
    }
    for (const folder of folders) pc.create(`${folder}/atlas.txt`, "Generated");
    return pc;
  },
  "a sync"(seed: number): Machine {
    const { pc, files } = withFiles(seed, "Users/ana/Shared");
    for (const path of files) pc.safeSave(path, 3100);
    return pc;
  },
};
