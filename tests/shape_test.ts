// The guarantees that rest on which module may use which.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { PROJECT } from "../src/clerk/paths.ts";

const MODULES = readdirSync(join(PROJECT, "src"), { recursive: true })
  .filter((name) => name.endsWith(".ts")).sort().map((name) => {
    const path = name.replaceAll("\\", "/");
    const text = readFileSync(join(PROJECT, "src", name), "utf8");
    const imports = [...text.matchAll(/(?:\bfrom |\bimport\()"([^"]+)"/g)]
      .map(([, to]) => to.startsWith(".") ? posix.join(posix.dirname(path), to) : to);
    return { path, text, imports, folder: path.split("/")[0] };
  });

const LAYERS = [
  ...["crypto", "guard", "evidence", "formats", "tools", "rules", "agent"],
  ...["custody", "clerk", "casework", "report", "fleet", "cli"],
];
const layerOf = (path) => LAYERS.indexOf(path.split("/")[0]);
const using = (test) => MODULES.filter(test).map(({ path }) => path);
const folders = (test) => [...new Set(MODULES.filter(test).map(({ folder }) => folder))];

Deno.test("imports point one way", () => {
  assert.deepEqual(using(({ path }) => layerOf(path) < 0), []);
  const backwards = MODULES.flatMap(({ path, imports }) =>
    imports.filter((to) => layerOf(to) > layerOf(path)).map((to) => `${path} imports ${to}`)
  );
  assert.deepEqual(backwards, []);
});

Deno.test("the guard imports nothing of ours, and the verifier no parser, tool or rule", () => {
  const reached = (folder) =>
    MODULES.filter((module) => module.folder === folder).flatMap(({ imports }) => imports)
      .filter((to) => layerOf(to) >= 0 && !to.startsWith(`${folder}/`));
  assert.deepEqual(reached("guard"), []);
  assert.deepEqual(
    reached("custody").filter((to) => !/^(crypto|guard)\/|^formats\/(time|bytes)\.ts/.test(to)),
    [],
  );
});

Deno.test("nothing that the agent can import handles a key", () => {
  const keyed = ({ imports }) => imports.some((to) => /^crypto\/(?!digest)/.test(to));
  assert.deepEqual(
    folders(keyed).filter((folder) => !["crypto", "custody", "clerk", "casework"].includes(folder)),
    [],
  );
});

Deno.test("one module starts binaries, and only the clerk starts the agent", () => {
  const starting = using(({ text }) =>
    /new Deno\.Command|Deno\.spawn|"node:child_process"/.test(text)
  );
  assert.deepEqual(starting.filter((path) => !path.startsWith("clerk/")), [
    "tools/external/process.ts",
  ]);
});

Deno.test("node:crypto and commander are each confined to one folder", () => {
  assert.deepEqual(folders(({ imports }) => imports.includes("node:crypto")), ["crypto"]);
  assert.deepEqual(folders(({ imports }) => imports.includes("commander")), ["cli"]);
});
