import assert from "node:assert/strict";
import * as fc from "fast-check";
import { writeLink } from "../../cases/windows/lnk.ts";
import { writePrefetch } from "../../cases/windows/prefetch.ts";
import * as write from "../../cases/windows/registry.ts";
import { writeTask } from "../../cases/windows/task.ts";
import { EvidenceError, fromBytes } from "../../src/evidence/byte_source.ts";
import { unpack } from "../../src/formats/prefetch/prefetch.ts";
import { readHive, readShimcache } from "../../src/tools/windows/hive.ts";
import { readPrefetch } from "../../src/tools/windows/prefetch.ts";
import { readAutomatic, readCustom, readLink } from "../../src/tools/windows/shortcuts.ts";
import { readTask } from "../../src/tools/windows/task.ts";
import { testWith } from "../support/needs.ts";
import { artifactBytes } from "./support.ts";

const TIME = "2024-03-01T10:00:00Z";
const NO_FILES = { inventory: { files: new Map() } };

/** Whether the reader says that these bytes are damaged. Any other error is a crash. */
async function complains(read, bytes) {
  try {
    return (await read({ id: "file", bytes: fromBytes(bytes) }, NO_FILES)).problems?.length > 0;
  } catch (error) {
    if (error instanceof EvidenceError) return true;
    throw error;
  }
}

async function survives(read, valid) {
  assert.equal(await complains(read, valid), false);
  assert.equal(await complains(read, valid.subarray(0, valid.length >> 2)), true);
  const byte = fc.oneof(fc.constantFrom(0, 0x7f, 0xff), fc.nat(255));
  const edits = fc.array(fc.tuple(fc.nat(valid.length - 1), byte), {
    minLength: 1,
    maxLength: 40,
    size: "max",
  });
  await fc.assert(
    fc.asyncProperty(edits, async (changes) => {
      const bytes = Uint8Array.from(valid);
      for (const [at, value] of changes) bytes[at] = value;
      await complains(read, bytes);
    }),
    { seed: 1, numRuns: 150 },
  );
}

Deno.test("mutated files are read or refused, and cut ones show as damage", async () => {
  const { bytes } = writePrefetch({ path: "C:\\a.exe", runs: [TIME] });
  await survives(readPrefetch, bytes);
  await survives(readPrefetch, unpack(bytes));
  await survives(readLink, writeLink({ path: "C:\\a.exe", arguments: "-x" }));
  await survives(readTask, writeTask({ uri: "\\a", program: "a.exe" }));
  await survives(
    readHive,
    write.systemHive([
      write.service("a", "a.exe", TIME),
      write.shimcache([{ path: "C:\\a.exe", modified: TIME }]),
      write.bam("C:\\a.exe", TIME),
      ...write.usbDrive({ serial: "1", drive: "E:", connected: TIME }),
    ]),
  );
});

testWith(["corpus"], "mutated real files are read or refused", async () => {
  await survives(readPrefetch, artifactBytes("prefetch/win10/NOTEPAD.EXE-D8414F97.pf"));
  await survives(readLink, artifactBytes("lnk/PortalGunPlans.lnk"));
  await survives(readShimcache, artifactBytes("shimcache/win7x86.bin"));
  await survives(readShimcache, artifactBytes("shimcache/Win80.bin"));
  await survives(
    readCustom,
    artifactBytes("jumplist/win10/590aee7bdd69b59b.customDestinations-ms"),
  );
  await survives(
    readAutomatic,
    artifactBytes("jumplist/win11/a61657a5e5dfbdc.automaticDestinations-ms"),
  );
});
