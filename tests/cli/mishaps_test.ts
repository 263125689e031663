// Whatever befalls a run, it is sealed, says that it is incomplete, and leaves nothing running.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findBubblewrap } from "../../src/clerk/bubblewrap.ts";
import { investigate } from "../../src/clerk/investigate.ts";
import { DEMO_CASE, PROJECT } from "../../src/clerk/paths.ts";
import { verify } from "../../src/clerk/verify.ts";
import { asText, probativeCommand } from "../support/cli.ts";
import { testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

const BUBBLEWRAP = findBubblewrap();

/** The demo volume with a sparse tail, which takes a minute to hash. */
function slowEvidence(folder: string): string {
  const path = join(folder, "slow.raw");
  Deno.copyFileSync(join(DEMO_CASE, "workstation.raw"), path);
  Deno.truncateSync(path, 2 ** 37);
  return path;
}

/** What /proc says of a process, which may end at any moment. */
function ofProcess<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function descendants(pid: number): number[] {
  const listed = ofProcess(() => Deno.readTextFileSync(`/proc/${pid}/task/${pid}/children`));
  return [...listed?.match(/\d+/g) ?? []].flatMap((child) => [+child, ...descendants(+child)]);
}

function hasOpen(pid: number, path: string) {
  const open = ({ name }: Deno.DirEntry) => Deno.readLinkSync(`/proc/${pid}/fd/${name}`) === path;
  return ofProcess(() => [...Deno.readDirSync(`/proc/${pid}/fd`)].some(open));
}

function isRunning(pid: number) {
  return ofProcess(() => !Deno.readTextFileSync(`/proc/${pid}/stat`).includes(") Z "));
}

async function assertIncomplete(run: string, reason: RegExp) {
  const { seal } = await verify(run, { demoKey: true });
  assert.equal(seal?.complete, false);
  assert.match(seal.unfinished.join("\n"), reason);
}

const MISHAPS: [string, RegExp, (clerk: number, agent: number) => void][] = [
  ["Ctrl-C", /Interrupted: .*SIGINT/, (clerk) => Deno.kill(clerk, "SIGINT")],
  ["a killed agent", /agent stopped unexpectedly/, (_, agent) => Deno.kill(agent, "SIGKILL")],
];

for (const [what, reason, befall] of MISHAPS) {
  for (const how of BUBBLEWRAP ? ["with", "without"] : ["without"]) {
    Deno.test({
      name: `${what}, ${how} bubblewrap, leaves an incomplete run and no scratch or process`,
      ignore: Deno.build.os !== "linux",
      async fn() {
        using temp = tempFolder();
        Deno.mkdirSync(temp.join("tmp"));
        const args = [slowEvidence(temp.path), "--hash-images", "--demo-key", "--out", "run"];
        const env = { TMPDIR: temp.join("tmp"), ...how === "without" && { PATH: temp.path } };
        const clerk = probativeCommand(["investigate", ...args], { cwd: temp.path, env }).spawn();
        const ended = clerk.output();
        const agent = () => descendants(clerk.pid).find((pid) => hasOpen(pid, args[0]));
        while (isRunning(clerk.pid) && !agent()) await sleep(50);
        const started = descendants(clerk.pid);
        befall(clerk.pid, agent()!);

        const { code, stdout, stderr } = asText(await ended);
        assert.equal(code, 3, stderr);
        assert.match(stdout, /INCOMPLETE/);
        await assertIncomplete(temp.join("run"), reason);
        assert.deepEqual([...Deno.readDirSync(temp.join("tmp"))], []);
        assert.deepEqual(started.filter(isRunning), []);
      },
    });
  }
}

Deno.test("a call that outlasts its bound leaves an incomplete run", async () => {
  using temp = tempFolder();
  const { folder } = await investigate({
    evidence: slowEvidence(temp.path),
    out: temp.join("run"),
    demoKey: true,
    hashImages: true,
    bounds: { callSeconds: 1 },
  });
  await assertIncomplete(folder, /1 s/);
});

Deno.test("evidence that changes during a run leaves it incomplete", async () => {
  using temp = tempFolder();
  const evidence = temp.join("volume.raw");
  Deno.copyFileSync(join(DEMO_CASE, "workstation.raw"), evidence);
  const running = investigate({ evidence, out: temp.join("run"), demoKey: true });
  Deno.writeTextFileSync(evidence, "more", { append: true });
  await assertIncomplete((await running).folder, /evidence changed during the run: volume.raw/);
});

testWith(["bubblewrap"], "a disk that fills during a run leaves an incomplete run", async () => {
  using temp = tempFolder();
  Deno.mkdirSync(temp.join("small"));
  // Room for the reserve that a run keeps for its seal, and for a few entries.
  const small = ["--size", String(2 ** 20 + 4 * 4096), "--tmpfs", temp.join("small")];
  const script = '"$0" run -A "$1" investigate --out small/run; s=$?; cp -r small/run .; exit $s';
  const command = ["sh", "-c", script, Deno.execPath(), join(PROJECT, "src/cli/main.ts")];
  const args = ["--dev-bind", "/", "/", ...small, "--", ...command];
  const { code, stderr } = asText(
    await new Deno.Command(BUBBLEWRAP!, { args, cwd: temp.path }).output(),
  );
  assert.equal(code, 3, stderr);
  assert(!existsSync(temp.join("run/unsealed")));
  await assertIncomplete(temp.join("run"), /no space left on device/);
});
