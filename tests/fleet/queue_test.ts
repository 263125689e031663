import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { writeFleet } from "../../cases/fleet.ts";
import { investigateFleet } from "../../src/fleet/fleet.ts";
import { hostAt } from "../../src/fleet/hosts.ts";
import { accept, jobFor } from "../../src/fleet/job.ts";
import { termsOf, ticketFor } from "../../src/fleet/terms.ts";
import { verifyFleet } from "../../src/fleet/verify.ts";
import { probative, probativeCommand } from "../support/cli.ts";
import { testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { namesIn, ofEachRun, started, summaryIn, until } from "./support.ts";

const PASSWORD = "open-sesame";

function freePort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

/** It keeps nothing on disk, so a restart loses every job. */
async function startRedis(port: number, cwd: string) {
  const args = [
    "--bind",
    "127.0.0.1",
    "--port",
    `${port}`,
    "--save",
    "",
    "--requirepass",
    PASSWORD,
  ];
  const server = started(
    new Deno.Command("redis-server", { args, cwd, stdout: "piped", stderr: "piped" }),
  );
  await until("Redis listens", () => /Ready to accept/i.test(server.said()), server);
  return server;
}

testWith(["redis-server"], "two workers on a real Redis", async (t) => {
  using temp = tempFolder();
  await using processes = new AsyncDisposableStack();
  const evidence = temp.join("evidence");
  writeFleet(evidence, 7);
  await investigateFleet(evidence, { out: temp.join("local"), demoKey: true });
  const port = freePort();
  const url = `redis://:${PASSWORD}@127.0.0.1:${port}`;
  const redis = processes.use(await startRedis(port, temp.path));
  const ours: ReturnType<typeof started>[] = [];

  function start(...args: string[]) {
    const launch = { env: { TMPDIR: temp.path } };
    const command = probativeCommand([...args, "--queue", url, "--demo-key"], launch);
    ours.push(processes.use(started(command)));
    return ours.at(-1)!;
  }
  const worker = (root = temp.path) => start("worker", "--root", root, "--jobs", "1");
  const fleet = (name: string, ...args: string[]) =>
    start("fleet", evidence, "--out", temp.join(name), ...args);
  const drafting = (name: string) => () => namesIn(temp.path, name, "work").length > 0;

  async function assertAsLocal(name: string) {
    const [out, local] = [temp.join(name), temp.join("local")];
    assert((await verifyFleet(out, { demoKey: true })).trusted);
    assert.deepEqual(ofEachRun(out, "findings.json"), ofEachRun(local, "findings.json"));
    assert.deepEqual(summaryIn(out), summaryIn(local));
  }

  await t.step("a worker refuses hosts outside its roots, and takes --first first", async () => {
    mkdirSync(temp.join("elsewhere"));
    const narrow = worker(temp.join("elsewhere"));
    const clerk = fleet("refused", "--first", "ws06.evtx");
    assert.equal(await clerk.exit, 1);
    await narrow.kill();
    assert.match(clerk.said(), /outside its roots/);
    assert.match(/refused the job: (\S+)/.exec(narrow.said())![1], /ws06\.evtx$/);
  });

  const workers: typeof ours = [];
  await t.step("one killed in mid-job, and one that wakes late, leave one run a host", async () => {
    const clerk = fleet("killed");
    const doomed = worker();
    await until("a run is being drafted", drafting("killed"), clerk, doomed);
    await doomed.kill();
    const sleeper = worker();
    await until(
      "it has a job",
      () => namesIn(temp.path, "killed", "work").length > 1,
      clerk,
      sleeper,
    );
    sleeper.child.kill("SIGSTOP");
    workers.push(sleeper, worker());
    assert.equal(await clerk.exit, 2, clerk.said());
    const seals = ofEachRun(temp.join("killed"), "seal.json");
    sleeper.child.kill("SIGCONT");
    await until("the sleeper is done", () => sleeper.said().includes("Finished"), sleeper);
    assert.deepEqual(ofEachRun(temp.join("killed"), "seal.json"), seals);
    await assertAsLocal("killed");
  });

  await t.step("a restart of Redis that loses every job leaves one run a host", async () => {
    const clerk = fleet("restarted");
    await until("a run is being drafted", drafting("restarted"), clerk, ...workers);
    await redis.kill();
    await until(
      "a worker notices",
      () => workers.some(({ said }) => /ECONNREFUSED/.test(said())),
      ...workers,
    );
    assert(namesIn(temp.path, "restarted", "hosts").length < 7);
    processes.use(await startRedis(port, temp.path));
    assert.equal(await clerk.exit, 2, clerk.said());
    await assertAsLocal("restarted");
  });

  await t.step("no password is shown, right, wrong or badly written", async () => {
    for (const { said } of ours) assert(!said().includes(PASSWORD));
    for (const login of [":wrong-sesame", ":open/sesame", "localhost:1#sesame"]) {
      const args = ["worker", "--queue", `redis://${login}@127.0.0.1:${port}`, "--demo-key"];
      const { code, stderr } = await probative(args, { env: { PROBATIVE_DEBUG: "1" } });
      assert.equal(code, 1);
      assert.match(stderr, /WRONGPASS|Percent-encode/);
      assert(!stderr.includes("sesame"), stderr);
    }
  });
});

Deno.test("accept() refuses a job that leaves the roots, or that the key did not send", () => {
  using temp = tempFolder();
  const [root, out] = [temp.join("root"), temp.join("root", "out")];
  mkdirSync(out, { recursive: true });
  Deno.writeTextFileSync(`${out}/fleet.lock`, "");
  symlinkSync(temp.path, `${root}/link`);
  const terms = termsOf({ demoKey: true });
  const ticket = ticketFor(hostAt("ws01", `${root}/ws01`), terms);
  const task = { name: "ws01", evidence: `${root}/ws01`, out, ticket };
  const given = (change: object) => () =>
    accept(jobFor({ ...task, ...change }, terms), terms, [root]);
  assert.deepEqual(given({})(), task);
  for (const evidence of [`${root}/../x`, `${root}/link/x`, `${root}2`]) {
    assert.throws(given({ evidence }), /outside its roots/);
  }
  assert.throws(given({ out: temp.path }), /outside its roots/);
  assert.throws(given({ out: root }), /finds no fleet/);
  for (const name of ["..", "../x", ""]) assert.throws(given({ name }), /not in the format/);
  const renamed = { ...jobFor(task, terms), name: "ws02" };
  assert.throws(() => accept(renamed, terms, [root]), /not sent with this key/);
});
