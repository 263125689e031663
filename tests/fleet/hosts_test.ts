import assert from "node:assert/strict";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listHosts } from "../../src/fleet/hosts.ts";
import { accept, jobFor } from "../../src/fleet/job.ts";
import { termsOf, ticketFor } from "../../src/fleet/terms.ts";
import { tempFolder } from "../support/temp.ts";

Deno.test("no entry is lost in another host, or taken for litter", () => {
  using temp = tempFolder();
  const files = "10.0.0.11 10.0.0.12 a.E01 a.E02 b.001 b.003 SYSTEM SYSTEM.LOG1 ._a.E01 " +
    "NTUSER.DAT ntuser.dat.LOG1";
  for (const name of files.split(" ")) writeFileSync(temp.join(name), "");
  mkdirSync(temp.join("._host"));
  const listed = listHosts(temp.path).map(({ name, parts }) => [name, ...parts].join("+"));
  assert.deepEqual(listed, [
    "._host",
    "10.0.0.11",
    "10.0.0.12",
    "a.E01+a.E02",
    "b.001+b.003",
    "NTUSER.DAT+ntuser.dat.LOG1",
    "SYSTEM+SYSTEM.LOG1",
  ]);
});

Deno.test("a worker refuses a host whose files are not those that were listed", () => {
  using temp = tempFolder();
  const root = realpathSync(temp.path);
  mkdirSync(join(root, "evidence", "ws01"), { recursive: true });
  writeFileSync(join(root, "evidence", "ws01", "Security.evtx"), "");
  writeFileSync(join(root, "fleet.lock"), "");
  const terms = termsOf({ demoKey: true });
  const [host] = listHosts(join(root, "evidence"));
  const task = { name: host.name, evidence: host.path, out: root, ticket: ticketFor(host, terms) };
  assert.deepEqual(accept(jobFor(task, terms), terms, [root]), task);
  Deno.removeSync(join(host.path, "Security.evtx"));
  assert.throws(() => accept(jobFor(task, terms), terms, [root]), /not those that fleet listed/);
});
