// The sandboxed process. It speaks only to the clerk, on stdio.
import process from "node:process";
// @ts-types="@modelcontextprotocol/sdk/server/stdio"
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { assertConfined } from "./confinement.ts";
import { serve } from "./serve.ts";

process.stdin.on("end", () => Deno.exit(0));
await serve(new StdioServerTransport(), {
  check: ({ job }) => assertConfined(job),
  keepOnly(needed, { job }): void {
    for (const [name, command] of Object.entries(job.binaries)) {
      if (!needed.has(name)) Deno.permissions.revokeSync({ name: "run", command });
    }
  },
});
