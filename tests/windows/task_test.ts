import assert from "node:assert/strict";
import { Machine } from "../../cases/ntfs/machine.ts";
import { writeImage } from "../../cases/ntfs/write.ts";
import { writeTask } from "../../cases/windows/task.ts";
import { parseTask } from "../../src/formats/task/task.ts";
import { callTool } from "../support/agent.ts";
import { tempFolder } from "../support/temp.ts";
import { folderOf, list } from "./support.ts";

const task = (body) =>
  `<Task xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">${body}</Task>`;

Deno.test("a task is named by where it is stored, and not by what it claims", async () => {
  const bytes = writeTask({
    uri: "\\Microsoft\\Fine",
    program: "C:\\a b.exe",
    arguments: "x && y > 007",
    hidden: true,
  });
  using temp = folderOf({ "C/Windows/System32/Tasks/Odd/Job": bytes, "saved.xml": bytes });
  const [stored, saved] = await list(temp.path, "list_tasks");
  assert.deepEqual(
    [stored.location, stored.path, stored.command, stored.hidden, stored.triggers, saved.location],
    [
      "\\Odd\\Job",
      "C:\\a b.exe",
      "C:\\a b.exe x && y > 007",
      true,
      ["LogonTrigger"],
      "\\Microsoft\\Fine",
    ],
  );
});

Deno.test("parseTask() gives every action, and decodes character references once", () => {
  const { actions, enabled } = parseTask(
    task(`<Settings><Enabled>false</Enabled></Settings><Actions>
    <Exec><Command>&#99;md</Command><Arguments>&amp;lt;</Arguments></Exec>
    <Exec><Command>"b c"</Command><Arguments><![CDATA[a<b]]></Arguments></Exec>
    <ComHandler><ClassId>{1}</ClassId></ComHandler></Actions>`),
  );
  assert.equal(enabled, false);
  assert.deepEqual(actions.map(({ command }) => command), ["cmd &lt;", '"b c" a<b', "{1}"]);
});

Deno.test("a task that declares entities, or is cut short, fails aloud", async () => {
  using temp = folderOf({
    "Windows/System32/Tasks/a": `<!DOCTYPE Task [<!ENTITY e "x">]>${task("&e;")}`,
    "Windows/System32/Tasks/b": task("<Actions>").slice(0, -7),
  });
  const { gaps } = await callTool(temp.path, "list_tasks");
  assert.deepEqual(gaps.map(({ note }) => /DOCTYPE|malformed/.exec(note)[0]), [
    "DOCTYPE",
    "malformed",
  ]);
});

Deno.test("tasks are found inside a volume, at any depth, though they have no extension", async () => {
  using temp = tempFolder();
  const pc = new Machine({ seed: 1, start: "2024-01-01T00:00:00Z" });
  for (
    const path of ["Windows/System32/Tasks/Top", "Windows/System32/Tasks/A/B/Deep", "Tasks/No"]
  ) {
    pc.create(path, writeTask({ uri: "\\Any", program: "C:\\a.exe" }));
  }
  writeImage(pc, temp.join("volume.raw"));
  const found = await list(temp.path, "list_tasks");
  assert.deepEqual(found.map((row) => row.location), ["\\A\\B\\Deep", "\\Top"]);
});
