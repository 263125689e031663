import { join } from "node:path";

/** A new folder, removed at the end of the block: `using temp = tempFolder();`. */
export function tempFolder() {
  const path = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "probative-test-" }));
  return {
    path,
    join: (...parts: string[]) => join(path, ...parts),
    [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }),
  };
}
