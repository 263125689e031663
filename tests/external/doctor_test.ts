import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { PROJECT } from "../../src/clerk/paths.ts";
import { asText } from "../support/cli.ts";
import { testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";

const DOCTOR = `import { program } from "commander";
  (await import("./src/cli/commands/doctor.ts")).define(program);
  await program.parseAsync([], { from: "user" });`;

testWith(["sh"], "doctor tells a ready binary from a broken and a missing one", async () => {
  using temp = tempFolder();
  writeFileSync(temp.join("fls"), "#!/bin/sh\necho The Sleuth Kit ver 4.1.0", { mode: 0o755 });
  writeFileSync(temp.join("tshark"), "#!/bin/sh\nexit 127", { mode: 0o755 });
  const { code, stdout } = asText(
    await new Deno.Command(Deno.execPath(), {
      args: ["eval", DOCTOR],
      cwd: PROJECT,
      env: { PATH: temp.path },
    }).output(),
  );
  assert.equal(code, 0);
  assert.match(stdout, /^Confinement +Deno's permissions, which do not bind/m);
  assert.match(stdout, /^fls +4\.1\.0 /m);
  assert.match(stdout, /^tshark +broken .*does not start/m);
  assert.match(stdout, /^psort +missing .*pipx install plaso/m);
});
