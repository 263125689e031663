import assert from "node:assert/strict";
import { callTool } from "../support/agent.ts";
import { testWith, which } from "../support/needs.ts";
import { folderWith } from "./support.ts";

testWith(["vol"], "an image for which Volatility has no symbols is a gap", async () => {
  using temp = folderWith({ "pc.vmem": new Uint8Array(1 << 16) });
  const binaries = { vol: which("vol") };
  const result = await callTool(temp.path, "memory_analyze", { source: "pc.vmem" }, { binaries });
  assert.deepEqual([result.total, result.gaps.map(({ status }) => status)], [0, ["failed"]]);
  assert.match(result.gaps[0].note, /--symbols DIR/);
});
