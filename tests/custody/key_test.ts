import assert from "node:assert/strict";
import { sha256 } from "../../src/crypto/digest.ts";
import { createKey, readKey, readPublicKey } from "../../src/custody/key_file.ts";
import { tempFolder } from "../support/temp.ts";
import { editText } from "./forge.ts";

Deno.test("createKey() writes a private secret, and never replaces one", () => {
  using temp = tempFolder();
  const { name } = createKey(temp.join("case"));
  assert.match(Deno.readTextFileSync(temp.join("case.key")), /^[0-9a-f]{64}\n$/);
  assert.equal(Deno.statSync(temp.join("case.key")).mode! & 0o777, 0o600);
  assert.throws(() => createKey(temp.join("case")), /never replaced/);
  assert.deepEqual(readKey(temp.join("case.key")).name, name);
});

Deno.test("a key saved again by a Windows editor is the same key", () => {
  using temp = tempFolder();
  const { name } = createKey(temp.join("case"));
  editText(temp.join("case.key"), (text) => `\ufeff${text.trim().toUpperCase()}\r\n`);
  editText(temp.join("case.pub"), (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`);
  assert.deepEqual(readKey(temp.join("case.key")).name, name);
  assert.match(readPublicKey(temp.join("case.pub")), /^-----BEGIN PUBLIC KEY/);
});

Deno.test("one half of a key given as the other is named for what it is", () => {
  using temp = tempFolder();
  createKey(temp.join("case"));
  assert.throws(() => readKey(temp.join("case.pub")), /is a public key/);
  assert.throws(() => readPublicKey(temp.join("case.key")), /not an Ed25519 public key/);
});

Deno.test("the demo secret in a key file is still the demo key", () => {
  using temp = tempFolder();
  Deno.writeTextFileSync(temp.join("copy.key"), sha256("probative demo key"));
  assert.equal(readKey(temp.join("copy.key")).name.class, "demo");
});
