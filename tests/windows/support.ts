import assert from "node:assert/strict";
import { dirname } from "node:path";
import { callTool } from "../support/agent.ts";
import { corpus } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

export const artifact = (path: string) => corpus("artifacts", path);
export const artifactBytes = (path: string) => Deno.readFileSync(artifact(path));

/** The rows of a table of expected results. */
export function expected(name: string): string[][] {
  return Deno.readTextFileSync(corpus("expected/artifacts", name)).trim().split("\n").slice(1)
    .map((line) => line.split("\t"));
}

/** What other tools said of the files in a folder, as `[path, {fact: value}]`. */
export function factsUnder(folder: string) {
  const rows = expected("facts.tsv").filter(([path]) => path.startsWith(folder));
  assert.ok(rows.length > 0);
  return [...Map.groupBy(rows, ([path]) => path)]
    .map(([path, facts]) => [path, Object.fromEntries(facts.map(([, ...fact]) => fact))]);
}

/** libyal's `Mar 10, 2013 10:11:49.281250000 UTC`, in our format. */
export function libyalTime(text: string) {
  const [, whole, fraction] = /^(.*)\.(\d{7})\d\d UTC$/.exec(text) ?? [];
  return whole ? `${new Date(`${whole} UTC`).toISOString().slice(0, 20)}${fraction}Z` : null;
}

/** A temporary folder with these files in it. */
export function folderOf(files: Record<string, Uint8Array | string>) {
  const temp = tempFolder();
  for (const [name, content] of Object.entries(files)) {
    Deno.mkdirSync(dirname(temp.join(name)), { recursive: true });
    const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
    Deno.writeFileSync(temp.join(name), bytes);
  }
  return temp;
}

/** Every page of a tool's observations. */
export async function list(evidence: string, tool: string, args = {}) {
  const rows = [];
  for (let offset = 0; offset !== null;) {
    const result = await callTool(evidence, tool, { ...args, offset });
    assert.equal(result.error, undefined);
    rows.push(...JSON.parse(JSON.stringify(result.observations)));
    offset = result.next;
  }
  return rows;
}

/** What a peer tool prints when it is run in a folder. */
export function peer({ path: cwd }, program: string, ...args: string[]): string {
  const { code, stdout, stderr } = new Deno.Command(program, { args, cwd }).outputSync();
  assert.equal(code, 0, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout);
}
