import assert from "node:assert/strict";
import { fromBytes } from "../../src/evidence/byte_source.ts";
import { Inventory } from "../../src/tools/inventory.ts";

/** An inventory that has parsed one source, whose hash is still to come. */
async function parsed() {
  const hash = Promise.withResolvers();
  const inventory = new Inventory();
  const kind = { kind: "mft", read: () => ({ value: 1, records: 1, sha256: hash.promise }) };
  const source = { id: "a", kind, file: { size: 1 }, bytes: fromBytes(new Uint8Array(1)) };
  await inventory.load(source, { job: {}, signal: new AbortController().signal });
  const row = () => inventory.coverage.map(({ status, sha256, note }) => [status, sha256, note]);
  return { hash, inventory, row };
}

Deno.test("a source is not `read` until its hash has come", async () => {
  const { hash, inventory, row } = await parsed();
  assert.deepEqual(row(), [["partial", null, "not hashed: the run ended first"]]);
  setTimeout(hash.resolve, 1, "digest");
  await inventory.hashed();
  assert.deepEqual(row(), [["read", "digest", null]]);
});

Deno.test("a hash that fails after the parsing makes the source partial", async () => {
  const { hash, inventory, row } = await parsed();
  hash.reject(new Error("the file became shorter"));
  await inventory.hashed();
  assert.deepEqual(row(), [["partial", null, "not hashed: the file became shorter"]]);
});
