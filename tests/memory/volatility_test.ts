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

Deno.test("an image's empty bash history is a gap only if a bash was running", async () => {
  for (const COMM of ["bash", "nginx"]) {
    const row = JSON.stringify({ "OFFSET (V)": 1, PID: 1, PPID: 0, COMM, __children: [] });
    using image = folderWith({ "pc.lime": "EMiL\x01".padEnd(4096, "\0") });
    using bin = folderWith({ vol: `#!/bin/sh\ncase "$*" in *pslist) echo '${row}';; esac\n` });
    Deno.chmodSync(bin.join("vol"), 0o755);
    const binaries = { vol: bin.join("vol") };
    const { gaps } = await callTool(image.path, "memory_analyze", { source: "pc.lime" }, {
      binaries,
    });
    assert.match(gaps[0].note, /linux.malfind/);
    assert.equal(gaps[0].note.includes("linux.bash"), COMM === "bash");
  }
});
