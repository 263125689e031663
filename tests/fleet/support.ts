import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Summary } from "../../src/fleet/summary.ts";

export const summaryIn = (out: string): Summary =>
  JSON.parse(readFileSync(join(out, "fleet.json"), "utf8"));

export function namesIn(...folder: string[]): string[] {
  try {
    return readdirSync(join(...folder)).sort();
  } catch {
    return [];
  }
}

/** One file of every host's run, by host. */
export function ofEachRun(out: string, file: string) {
  const read = (name: string) => [name, readFileSync(join(out, "hosts", name, file), "utf8")];
  return Object.fromEntries(namesIn(out, "hosts").map(read));
}

/** Waits for something that needs these processes, and fails at once if one of them ends. */
export async function until(what: string, holds: () => unknown, ...needed: Started[]) {
  for (const start = Date.now(); !holds(); await sleep(20)) {
    for (const { ended, exit, said } of needed) {
      if (!ended()) continue;
      const code = await exit;
      assert(holds(), `a process ended with ${code} before ${what}:\n${said()}`);
    }
    assert(Date.now() - start < 240_000, `gave up waiting until ${what}`);
  }
}

/** A process that is killed at the end of the block, with what it has written so far. */
export function started(command: Deno.Command) {
  const child = command.spawn();
  let [said, ended] = ["", false];
  const listen = async (stream: ReadableStream<BufferSource>) => {
    for await (const text of stream.pipeThrough(new TextDecoderStream())) said += text;
  };
  const exit = Promise.all([child.status, listen(child.stdout), listen(child.stderr)])
    .then(([{ code }]) => code);
  child.status.then(() => ended = true);
  const kill = async () => {
    if (!ended) child.kill("SIGKILL");
    await exit;
  };
  return { child, exit, kill, said: () => said, ended: () => ended, [Symbol.asyncDispose]: kill };
}
type Started = ReturnType<typeof started>;
