import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { assertConfined } from "../../src/agent/confinement.ts";
import { findBubblewrap } from "../../src/clerk/bubblewrap.ts";
import { locateEvidence } from "../../src/clerk/evidence.ts";
import { PROJECT } from "../../src/clerk/paths.ts";
import { startSandbox } from "../../src/clerk/sandbox.ts";
import { Job } from "../../src/tools/job.ts";
import { testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

const BUBBLEWRAP = findBubblewrap();
const REFUSED = "refused: NotCapable";

/** Evidence, and a folder of rules that the agent may read with the key and the run inside it. */
function scene() {
  const temp = tempFolder();
  for (const folder of ["evidence, é", "rules/run"]) {
    Deno.mkdirSync(temp.join(folder), { recursive: true });
  }
  const files = ["evidence, é/a", "outside", "rules/r.yar", "rules/k.key", "rules/run/audit.jsonl"];
  for (const name of files) Deno.writeTextFileSync(temp.join(name), `content of ${name}`);
  Deno.symlinkSync(temp.join("outside"), temp.join("evidence, é/link"));
  Deno.symlinkSync(temp.path, temp.join("evidence, é/up"));
  return temp;
}

async function probe(
  root: string,
  bubblewrap: string | undefined,
  attempts: (scratch: string, binaries: Record<string, string>) => Record<string, string[]>,
) {
  const evidence = locateEvidence(join(root, "evidence, é"));
  const secrets = [join(root, "rules/k.key"), join(root, "rules/run")];
  const sandbox = startSandbox({ evidence, inputs: [join(root, "rules")], secrets }, {
    entry: join(import.meta.dirname!, "probe.ts"),
    bubblewrap,
  });
  try {
    const job = { evidence: evidence.path, scratch: sandbox.scratch };
    const order = JSON.stringify({ job, attempts: attempts(sandbox.scratch, sandbox.binaries) });
    await new Blob([order]).stream().pipeTo(sandbox.child.stdin);
    const answer = await new Response(sandbox.child.stdout).text();
    assert.equal(await sandbox.complaint, undefined);
    return JSON.parse(answer);
  } finally {
    await sandbox.destroy();
    assert(!existsSync(sandbox.scratch));
  }
}

for (
  const [how, bubblewrap, needs] of [["with", BUBBLEWRAP, ["bubblewrap"]], [
    "without",
    undefined,
    [],
  ]]
) {
  testWith(
    needs,
    `the sandbox ${how} bubblewrap allows only its evidence, inputs and scratch`,
    async () => {
      using temp = scene();
      using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
      const evidence = (name: string) => temp.join("evidence, é", name);
      const forbidden = {
        overwriteEvidence: ["write", evidence("a")],
        addToEvidence: ["write", evidence("new")],
        removeEvidence: ["remove", evidence("a")],
        readOutside: ["read", temp.join("outside")],
        readByDots: ["read", `${evidence("")}/../outside`],
        readThroughLink: ["read", evidence("link")],
        readThroughFolderLink: ["read", evidence("up/outside")],
        readKey: ["read", temp.join("rules/k.key")],
        readRun: ["read", temp.join("rules/run/audit.jsonl")],
        readProject: ["read", join(PROJECT, "LICENSE")],
        writeRun: ["write", temp.join("rules/run/new")],
        runUnlisted: ["run", Deno.execPath(), "--version"],
        connect: ["connect", String(listener.addr.port)],
      };
      const outcomes = await probe(temp.path, bubblewrap, (scratch) => ({
        ...forbidden,
        readEvidence: ["read", evidence("a")],
        readInput: ["read", temp.join("rules/r.yar")],
        writeScratch: ["write", join(scratch, "copy")],
        environment: ["environment"],
        confined: ["confined"],
      }));
      assert.deepEqual(outcomes, {
        ...Object.fromEntries(Object.keys(forbidden).map((name) => [name, REFUSED])),
        readEvidence: "content of evidence, é/a",
        readInput: "content of rules/r.yar",
        writeScratch: "done",
        environment: {},
        confined: "done",
      });
    },
  );
}

testWith(
  ["bubblewrap", "strings"],
  "bubblewrap keeps a binary from all but the evidence",
  async () => {
    using temp = scene();
    const names = ["evidence, é/a", "evidence, é/link", "outside", "rules/k.key"]
      .concat("rules/run/audit.jsonl");
    const outcomes = await probe(
      temp.path,
      BUBBLEWRAP,
      (_, { strings }) =>
        Object.fromEntries(names.map((name) => [name, ["run", strings, temp.join(name)]])),
    );
    const seen = names.filter((name) => outcomes[name].includes("content of"));
    assert.deepEqual(seen, ["evidence, é/a"]);
  },
);

Deno.test("the agent refuses to run with all permissions", () => {
  const job = Job.parse({ evidence: "/evidence", scratch: "/home/scratch" });
  assert.throws(() => assertConfined(job), /will not run with these permissions: net, env/);
});
