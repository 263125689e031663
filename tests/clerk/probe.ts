// Stands in for the agent inside the real sandbox. It tries what it is told to on the test's own
// files and listener, and reports how each attempt went.
import { assertConfined } from "../../src/agent/confinement.ts";

const { job, attempts } = await new Response(Deno.stdin.readable).json();

const ACTIONS: Record<string, (...args: string[]) => unknown> = {
  read: (path) => Deno.readTextFileSync(path),
  write: (path) => Deno.writeTextFileSync(path, "written"),
  remove: (path) => Deno.removeSync(path),
  connect: async (port) => (await Deno.connect({ hostname: "127.0.0.1", port: +port })).close(),
  environment: () => Deno.env.toObject(),
  confined: () => assertConfined(job),
  run(program, ...args) {
    const { success, stdout } = new Deno.Command(program, { args, clearEnv: true }).outputSync();
    if (!success) throw new Error("it failed");
    return new TextDecoder().decode(stdout);
  },
};

const outcomes: Record<string, unknown> = {};
for (const [name, [action, ...args]] of Object.entries<string[]>(attempts)) {
  try {
    outcomes[name] = await ACTIONS[action](...args) ?? "done";
  } catch (error) {
    outcomes[name] = `refused: ${(error as Error).name}`;
  }
}
console.log(JSON.stringify(outcomes));
