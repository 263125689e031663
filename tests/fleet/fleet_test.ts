import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as office from "../../cases/fleet.ts";
import { createKey } from "../../src/custody/key_file.ts";
import { investigateFleet } from "../../src/fleet/fleet.ts";
import { verifyFleet } from "../../src/fleet/verify.ts";
import { probative, probativeCommand } from "../support/cli.ts";
import { which } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { namesIn, ofEachRun, started, summaryIn, until } from "./support.ts";

const { CORRUPT, SECOND, SPLIT, STOMPED, THIRD } = office;

Deno.test("a fleet of fifty mixed hosts", async (t) => {
  using temp = tempFolder();
  const [evidence, out] = [temp.join("evidence"), temp.join("out")];
  office.writeFleet(evidence, 50);
  createKey(temp.join("case"));
  const key = ["--key-file", temp.join("case.key")];
  const args = ["fleet", evidence, "--out", out, ...key];
  const launch = { env: { TMPDIR: temp.path } };

  await t.step("resumes after a kill, keeps its runs, and admits no second clerk", async () => {
    await using first = started(probativeCommand(args, launch));
    await until("a host is done", () => namesIn(out, "hosts").length > 0, first);
    assert.match((await probative(args)).stderr, /Another "probative fleet" is at work/);
    await first.kill();
    const before = ofEachRun(out, "seal.json");
    assert.equal((await probative(["verify", out, ...key])).code, 1);

    const { code, stdout, stderr } = await probative(args);
    assert.equal(code, 2, stderr);
    assert.match(stdout, new RegExp(`1 +${STOMPED} +CONFIRMED`));
    assert.match(stdout, new RegExp(`${CORRUPT} +INCOMPLETE`));
    assert.partialDeepStrictEqual(ofEachRun(out, "seal.json"), before);
    assert.equal(namesIn(out, "hosts").length, 50);
  });

  await t.step("ranks the stomped host first, and marks only the corrupt one", () => {
    const { hosts } = summaryIn(out);
    assert.deepEqual([hosts[0].name, hosts[0].reasons[0].kind], [STOMPED, "timestomp"]);
    const marked = hosts.filter(({ status }) => status !== "complete");
    assert.deepEqual(marked.map(({ name }) => name), [CORRUPT]);
    assert.match(marked[0].gaps[0], /\$MFT/);
    assert.equal(hosts.find(({ name }) => name === SPLIT)?.coverage.mft.read, 1);
  });

  await t.step("holds the hosts against each other", () => {
    const { rare, shared, logons } = summaryIn(out);
    const services = rare.find(({ type }) => type === "service")!.rows;
    assert.deepEqual(services.map(({ path, hosts }) => [path, hosts]), [
      ["\\program files\\fabrikam\\host.exe", [SECOND]],
    ]);
    assert.partialDeepStrictEqual(shared.rows, [{ hosts: [STOMPED], also_on: [SECOND] }]);
    assert.deepEqual(logons.paths.rows.map((path) => path.map(({ from, to }) => [from, to])), [
      [[STOMPED, SECOND], [SECOND, THIRD]],
    ]);
    assert.match(ofEachRun(out, "audit.jsonl")[SECOND], /"tool":"list_amcache"/);
  });

  await t.step("gives a host the findings that investigate gives it", async () => {
    const alone = temp.join("alone");
    await probative(["investigate", join(evidence, STOMPED), "--out", alone, ...key]);
    const findings = readFileSync(join(alone, "findings.json"), "utf8");
    assert.equal(ofEachRun(out, "findings.json")[STOMPED], findings);
  });

  await t.step("verifies with the usual exit codes", async () => {
    assert.equal((await probative(["verify", out, "--public-key", temp.join("case.pub")])).code, 0);
    assert.equal((await probative(["verify", out])).code, 3);
    assert.equal((await probative(["verify", out, "--demo-key"])).code, 1);
  });

  await t.step({
    name: "verifies with the commands in docs/fleets.md",
    ignore: !which("openssl") || !which("sha256sum"),
    fn() {
      const page = readFileSync(new URL("../../docs/fleets.md", import.meta.url), "utf8");
      const script = /```sh\n(openssl[^]*?)```/.exec(page)![1];
      const check = () => new Deno.Command("sh", { args: ["-ec", script], cwd: out }).outputSync();
      assert(check().success);
      writeFileSync(join(out, "hosts", SECOND, "extra"), "");
      assert(!check().success);
      rmSync(join(out, "hosts", SECOND, "extra"));
      writeFileSync(join(out, "hosts", SECOND, "findings.json"), "");
      assert(!check().success);
    },
  });
});

Deno.test("a fleet with a host that cannot be opened", async (t) => {
  using temp = tempFolder();
  const [evidence, out] = [temp.join("evidence"), temp.join("out")];
  office.writeFleet(temp.join("all"), 7);
  mkdirSync(evidence);
  const odd = "<b>\x1b[31m.evtx";
  cpSync(temp.join("all", "ws06.evtx"), join(evidence, odd));
  cpSync(temp.join("all", "ws02"), join(evidence, "ws02"), { recursive: true });
  symlinkSync(temp.join("nowhere"), join(evidence, "gone"));
  const options = { out, demoKey: true };

  await t.step("examines the others, and is not complete", async () => {
    const { code, stdout } = await probative(["fleet", evidence, "--out", out, "--demo-key"]);
    assert.equal(code, 3);
    assert.match(stdout, /gone +UNEXAMINED +Cannot read the evidence/);
    assert.deepEqual(namesIn(out, "hosts"), [odd, "ws02"]);
    assert(!readFileSync(join(out, "report.html"), "utf8").includes("<b>\x1b"));
    mkdirSync(join(evidence, "late"));
    const { seal, notDerived, unlisted } = await verifyFleet(out, { demoKey: true, evidence });
    assert.deepEqual([seal.unexamined, notDerived, unlisted], [["gone"], [], ["late"]]);
    Deno.removeSync(join(evidence, "late"));
  });

  await t.step("is sealed again without it, and then left alone", async () => {
    Deno.removeSync(join(evidence, "gone"));
    const { seal } = await investigateFleet(evidence, options);
    assert(seal.complete);
    assert.deepEqual((await investigateFleet(evidence, options)).seal, seal);
  });

  await t.step("is rejected after any change", async () => {
    const copy = temp.join("copy");
    const changes: [string, () => void][] = [
      ["FILE_CHANGED", () => writeFileSync(join(copy, "report.html"), "")],
      ["FILE_CHANGED", () => writeFileSync(join(copy, "hosts/ws02/host.json"), "")],
      ["FILE_MISSING", () => rmSync(join(copy, "hosts/ws02"), { recursive: true })],
      [
        "FILE_ADDED",
        () => cpSync(join(out, "hosts/ws02"), join(copy, "hosts/x"), { recursive: true }),
      ],
      [
        "FILE_CHANGED",
        () => cpSync(join(out, "hosts", odd), join(copy, "hosts/ws02"), { recursive: true }),
      ],
      ["FILE_ADDED", () => writeFileSync(join(copy, "note"), "")],
      ["BAD_SIGNATURE", () => writeFileSync(join(copy, "seal.json"), " ", { flag: "a" })],
    ];
    for (const [code, change] of changes) {
      cpSync(out, copy, { recursive: true });
      change();
      await assert.rejects(verifyFleet(copy, { demoKey: true }), { code });
      rmSync(copy, { recursive: true });
    }
  });

  await t.step(
    "never takes in a run of another key, other settings or other evidence",
    async () => {
      createKey(temp.join("other"));
      const keyFile = temp.join("other.key");
      await assert.rejects(investigateFleet(evidence, { out, keyFile }), /not by the key given/);
      await assert.rejects(
        investigateFleet(evidence, { ...options, hashImages: true }),
        /settings/,
      );
      await assert.rejects(investigateFleet(temp.join("all"), options), /Cannot go on/);
      writeFileSync(join(evidence, "ws02", "late.txt"), "");
      await assert.rejects(
        investigateFleet(evidence, options),
        /ws02 was made from other evidence/,
      );
      assert((await verifyFleet(out, { demoKey: true })).trusted);
    },
  );

  await t.step("is not written into the evidence, or among other files", async () => {
    const into = (out: string) => investigateFleet(evidence, { out, demoKey: true });
    await assert.rejects(into(join(evidence, "out")), /lies inside the evidence/);
    await assert.rejects(into(temp.join("all")), /no part of a fleet/);
  });
});
