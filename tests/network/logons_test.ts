import assert from "node:assert/strict";
import { loggedOn, logonFailed } from "../../cases/evtx/events.ts";
import { at, folderOf } from "../events/support.ts";
import { callTool } from "../support/agent.ts";

Deno.test("logons of one account from one place are one row, with their span", async () => {
  const from = (address: string, ...times: number[]) =>
    times.map((time) => loggedOn({ time: at(time), address }));
  using folder = folderOf([
    ...from("10.0.0.9", 2, 1, 3),
    ...from("10.0.0.8", 4),
    logonFailed({ time: at(5), address: "10.0.0.8" }),
  ]);
  const { observations } = await callTool(folder.path, "count_logons");
  const span = (...times: string[]) => times.map(Date.parse);
  assert.deepEqual(
    observations.map((row) => [row.from_address, row.success, row.count, span(row.time, row.last)])
      .sort(),
    [
      ["10.0.0.8", false, 1, span(at(5), at(5))],
      ["10.0.0.8", true, 1, span(at(4), at(4))],
      ["10.0.0.9", true, 3, span(at(1), at(3))],
    ],
  );
});
