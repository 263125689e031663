import assert from "node:assert/strict";
import { findBubblewrap } from "../../src/clerk/bubblewrap.ts";
import { probative } from "../support/cli.ts";
import { testWith } from "../support/needs.ts";
import { bootSector, folderWith, run, survey } from "./support.ts";

testWith(
  ["mkfifo"],
  "links out of the evidence and special files are rows, and are not read",
  async () => {
    using outside = folderWith({ "$Boot": bootSector() });
    using temp = folderWith({ "C/$Boot": bootSector() });
    Deno.symlinkSync(outside.join("$Boot"), temp.join("file"));
    Deno.symlinkSync(outside.path, temp.join("folder"));
    Deno.symlinkSync(temp.path, temp.join("C/loop"));
    run(temp.path, "mkfifo", "pipe");
    using found = await survey(temp.path);
    assert.deepEqual([...found.inventory.files.keys()], ["C/$Boot"]);
    for (const id of ["file", "folder"]) {
      assert.match(
        found.row(id),
        /^unsupported: a link that leads out/,
      );
    }
    assert.match(found.row("pipe"), /^unsupported: a device, pipe or socket/);
    assert.match(found.row("C/loop"), /^absent: a link to \., which is taken/);
  },
);

Deno.test({
  name: "a folder or file that may not be read is a row without this machine's paths",
  // Root may read anything, except inside bubblewrap, which takes its privileges away.
  ignore: (Deno.uid() === 0 && !findBubblewrap()) || Deno.build.os === "windows",
  async fn() {
    using temp = folderWith({ "shut/a": "", file: "text" });
    for (const name of ["shut", "file"]) Deno.chmodSync(temp.join(name), 0);
    using out = folderWith({});
    const { stdout } = await probative([
      "investigate",
      temp.path,
      "--demo-key",
      "--json",
      "--out",
      out.path,
    ]);
    Deno.chmodSync(temp.join("shut"), 0o700);
    for (const id of ["shut", "file"]) {
      const { status, note } = JSON.parse(stdout).coverage.find(({ source }) => source === id);
      assert.equal(`${status}: ${note}`, "failed: permission is denied: let this user read it");
    }
  },
});

Deno.test("an empty file that its name claims for evidence fails aloud", async () => {
  const names = [
    "$MFT",
    "$LogFile",
    "$Boot",
    "a.E01",
    "a.vhd",
    "a.vhdx",
    "a.zip",

    "a.pcap",
    "a.evtx",
  ];
  using temp = folderWith(Object.fromEntries(names.map((name) => [name, ""])));
  using found = await survey(temp.path);
  assert.deepEqual(names.filter((name) => !found.row(name).startsWith("failed")), []);
});
