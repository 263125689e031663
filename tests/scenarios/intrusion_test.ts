import assert from "node:assert/strict";
import { join } from "node:path";
import { PROJECT } from "../../src/clerk/paths.ts";
import { probative } from "../support/cli.ts";
import { testWith } from "../support/needs.ts";
import { keyOptions, readRun } from "../support/runs.ts";
import { tempFolder } from "../support/temp.ts";

testWith(["tshark"], "the bundled intrusion's one log shows the whole of the loop", async () => {
  using temp = tempFolder();
  const [evidence, out, keys] = [
    join(PROJECT, "cases", "intrusion"),
    temp.join("run"),
    await keyOptions(temp),
  ];
  assert.equal((await probative(["investigate", evidence, "--out", out, ...keys])).code, 2);
  const run = readRun(out);
  assert.ok(run.complete);
  const roles = new Set(run.events("tool").map(({ role }) => role));
  assert.deepEqual(roles, new Set(["triage", "disk", "memory", "network", "verifier"]));

  const tiebreaks = run.events("reasoning").flatMap(({ checks = [] }) => checks)
    .filter(({ id }) => id === "tiebreaker").map(({ result }) => result);
  assert.deepEqual(tiebreaks.sort(), ["holds", "holds", "untestable"]);

  const turn = run.events("theories").at(-1);
  assert.deepEqual([turn.displaced, turn.leading], ["insider-theft", "intrusion"]);
  const search = run.events("tool").findLast(({ seq }) => seq < turn.seq);
  assert.match(search.why, /outside-logon|remote-control/);
  assert.equal(
    JSON.parse(Deno.readTextFileSync(join(out, "theories.json"))).conclusion,
    "intrusion",
  );
  assert.equal((await probative(["verify", out, ...keys, "--evidence", evidence])).code, 0);
});
