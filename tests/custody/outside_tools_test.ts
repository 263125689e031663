import assert from "node:assert/strict";
import { createKey } from "../../src/custody/key_file.ts";
import { PROJECT } from "../../src/clerk/paths.ts";
import { asText } from "../support/cli.ts";
import { testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { editText, sampleRun } from "./forge.ts";

/** Runs, as it is written, the shell block that follows a heading of docs/verifying.md. */
function follow(heading: string, cwd: string) {
  const page = Deno.readTextFileSync(`${PROJECT}/docs/verifying.md`);
  const [, script] = /```sh\n([^]*?)```/.exec(page.slice(page.indexOf(`# ${heading}\n`)))!;
  return asText(new Deno.Command("sh", { args: ["-ec", script], cwd }).outputSync());
}

testWith(["openssl", "sha256sum"], "openssl and sha256sum alone check a run", async () => {
  using temp = tempFolder();
  const { folder, leaves } = await sampleRun(temp.join("run"), createKey(temp.join("case")));
  const check = () => follow("With only openssl and sha256sum", folder).code;
  assert.equal(check(), 0);
  assert.match(follow("An HMAC with openssl", folder).stdout, new RegExp(leaves[0].hmac));

  Deno.writeTextFileSync(`${folder}/added`, "");
  assert.notEqual(check(), 0);
  Deno.removeSync(`${folder}/added`);
  editText(`${folder}/leaves/F-001.json`, (text) => `${text} `);
  assert.notEqual(check(), 0);
  editText(`${folder}/leaves/F-001.json`, (text) => text.trim());
  editText(`${folder}/seal.json`, (text) => `${text} `);
  assert.notEqual(check(), 0);
});
