import assert from "node:assert/strict";
import { verifyCase } from "../../src/casework/verify.ts";
import { tempFolder } from "../support/temp.ts";
import { sampleCase } from "./support.ts";

Deno.test("a forged entry does not pass for a write that broke off", async () => {
  using temp = tempFolder();
  const { folder, log, publicKey, decide } = await sampleCase(temp.path);
  decide("F-001", "rejected");
  const whole = Deno.readTextFileSync(log);
  const last = whole.trimEnd().split("\n").at(-1);
  const ending = (tail) => {
    Deno.writeTextFileSync(log, whole + tail);
    return verifyCase(folder, { publicKey });
  };
  const { faults, trailing } = await ending(last.slice(0, 40));
  assert.deepEqual([faults, trailing], [[], 40]);
  const forged = await ending(last.replace("rejected", "approved"));
  assert.match(forged.faults[0].message, /ends in an entry that is not signed/);
});
