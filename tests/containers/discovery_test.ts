import assert from "node:assert/strict";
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
  ignore: Deno.uid() === 0 || Deno.build.os === "windows",
  async fn() {
    using temp = folderWith({ "shut/a": "", file: "text" });
    for (const name of ["shut", "file"]) Deno.chmodSync(temp.join(name), 0);
    using found = await survey(temp.path);
    Deno.chmodSync(temp.join("shut"), 0o700);
    for (const id of ["shut", "file"]) {
      assert.equal(found.row(id), "failed: permission is denied: let this user read it");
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
