import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { work } from "../../cases/ntfs/everyday.ts";
import { Machine } from "../../cases/ntfs/machine.ts";
import { EvidenceError, fromBytes } from "../../src/evidence/byte_source.ts";
import { embeddedJournal } from "../../src/formats/logfile/embedded.ts";
import { geometryOf } from "../../src/formats/logfile/geometry.ts";
import { lsnOf, readLog } from "../../src/formats/logfile/log.ts";
import { readJournal } from "../../src/formats/usn/stream.ts";
import { callTool, examine } from "../support/agent.ts";
import { corpus, testWith } from "../support/needs.ts";
import { tempFolder } from "../support/temp.ts";
import { table } from "./expected.ts";

function busyLog(options = {}, actions = 60) {
  const pc = new Machine({ seed: 5, start: "2021-03-04T10:00:00Z", logSize: 2 ** 20, ...options });
  work(pc, "Work", actions);
  return pc.driver.log.bytes();
}

async function coverageOf(bytes) {
  using temp = tempFolder();
  writeFileSync(temp.join("$LogFile"), bytes);
  return (await examine(temp.path)).coverage.find(({ kind }) => kind === "logfile");
}

/** Each log of the corpus, with the folder of what dfir_ntfs read in it. */
function* corpusLogs() {
  for (const name of ["7", "10", "10_large", "10_downgraded"]) {
    const evidence = corpus("ntfs-fragments", "logfile", `LogFile_${name}.bin`);
    yield { evidence, expected: `ntfs-fragments/LogFile_${name}` };
  }
  for (const name of readdirSync(corpus("expected", "ntfs"))) {
    const parts = readdirSync(corpus("expected", "ntfs", name)).filter(Number).sort((a, b) =>
      a - b
    );
    const evidence = corpus("ntfs", name);
    if (existsSync(corpus("expected", "ntfs", name, "records.tsv"))) {
      yield { evidence, expected: `ntfs/${name}` };
    }
    for (const [i, part] of parts.entries()) {
      const [image] = readdirSync(evidence);
      yield { evidence, expected: `ntfs/${name}/${part}`, volume: `${image}/p${i + 1}` };
    }
  }
}

testWith(
  ["corpus"],
  "inspect_logfile agrees with dfir_ntfs and the replay in expected/",
  async () => {
    let compared = 0;
    for (const { evidence, expected, volume } of corpusLogs()) {
      const ours = new Map();
      for (let offset = 0; offset !== null;) {
        const page = await callTool(evidence, "inspect_logfile", { volume, offset });
        assert.equal(page.error, undefined);
        for (const record of page.observations) ours.set(record.lsn, record);
        offset = page.next;
      }
      for (const row of table(expected, "records.tsv")) {
        const { redo, undo, entry, record_offset, attribute_offset, redo_length, undo_length } =
          ours.get(row.lsn) ?? {};
        assert.deepEqual(
          [redo, undo, record_offset, attribute_offset, redo_length, undo_length],
          [row.redo, row.undo, +row.record_offset, +row.attr_offset, +row.redo_len, +row.undo_len],
          `${expected} LSN ${row.lsn}`,
        );
        if (row.entry) assert.equal(entry, +row.entry, `${expected} LSN ${row.lsn}`);
        compared++;
      }
      for (const row of table(expected, "si_updates.tsv")) {
        // The corpus's README says that this row is wrong.
        if (expected.endsWith("LogFile_7") && row.lsn === "8410095") continue;
        for (const field of ["created", "modified", "changed", "accessed"]) {
          for (const [side, image] of [["before", "undo"], ["after", "redo"]]) {
            const time = row[`${field}_${image}`];
            if (!/^2\d{3}-/.test(time ?? "")) continue;
            assert.equal(
              ours.get(row.lsn)[side]?.[field],
              `${time}Z`,
              `${expected} LSN ${row.lsn}`,
            );
          }
        }
      }
    }
    assert.ok(compared > 30_000);
  },
);

testWith(["corpus"], "the USN records in a log are those of its $J", async () => {
  const stream = (name) => fromBytes(readFileSync(corpus("ntfs", "timestomp", "D", name)));
  const recovered = embeddedJournal((await readLog(stream("$LogFile"))).log);
  const { journal } = await readJournal(stream("$Extend/$J"));
  assert.ok(recovered.length > 300);
  for (let index = 0; index < recovered.length; index++) {
    const at = journal.find(recovered.usn[index]);
    assert.deepEqual({ ...recovered.record(index), place: 0 }, { ...journal.record(at), place: 0 });
    assert.equal(recovered.name(index), journal.name(at));
  }
});

Deno.test("a log that has wrapped reads as one run, and each record cites its own bytes", async () => {
  for (const logVersion of ["1.1", "2.0"]) {
    const bytes = busyLog({ logVersion }, 700);
    const { log, problems } = await readLog(fromBytes(bytes));
    const offsets = Array.from({ length: log.length }, (_, index) => log.extents(index)[0].offset);
    assert.deepEqual([problems, log.version, log.run[log.length - 1]], [[], logVersion, 0]);
    assert.ok(offsets.some((offset, index) => offset < offsets[index - 1] - 2 ** 19));
    offsets.forEach((offset, index) => {
      // A fixup takes the last two bytes of a sector.
      const cited = new DataView(bytes.buffer, bytes.byteOffset).getUint32(offset, true);
      assert.equal(BigInt(cited), BigInt.asUintN(32, lsnOf(log, index)));
    });
  }
});

Deno.test("a log shows its own geometry", async () => {
  for (const [clusterSize, recordSize] of [[512, 1024], [8192, 4096], [16384, 1024]]) {
    const { log } = await readLog(fromBytes(busyLog({ clusterSize, recordSize }, 150)));
    assert.deepEqual(geometryOf(log), { clusterSize, recordSize });
  }
});

Deno.test("a log of 0xFF is absent, and one that is cut, torn or empty names its cause", async () => {
  const bytes = busyLog();
  assert.equal((await coverageOf(new Uint8Array(65536).fill(0xff))).status, "absent");
  const changed = (change) => {
    const copy = Uint8Array.from(bytes);
    change(copy);
    return copy;
  };
  for (
    const [damaged, status, cause] of [
      [bytes.subarray(0, 40 * 4096), "partial", /cut short/],
      [changed((copy) => copy[36 * 4096 + 510] ^= 1), "partial", /fails its fixup/],
      [changed((copy) => copy.fill(0xff, 36 * 4096, 37 * 4096)), "partial", /records are missing/],
      [changed((copy) => copy.fill(0, 0, 8192)), "partial", /restart page/],
      [new Uint8Array(), "failed", /cut short/],
      [new Uint8Array(65536), "failed", /no log record/],
    ]
  ) {
    const row = await coverageOf(damaged);
    assert.equal(row.status, status);
    assert.match(row.note, cause);
    assert.equal(row.records > 0, status === "partial");
  }
});

Deno.test("a mutated log gives records in order, or an error that names the cause", async () => {
  const bytes = busyLog({}, 10).subarray(0, 48 * 4096);
  const edits = fc.array(fc.tuple(fc.nat(47), fc.nat(200), fc.nat(255)), { maxLength: 60 });
  await fc.assert(
    fc.asyncProperty(edits, async (changes) => {
      const copy = Uint8Array.from(bytes);
      for (const [page, at, value] of changes) copy[page * 4096 + at] = value;
      try {
        const { log } = await readLog(fromBytes(copy));
        for (let i = 1; i < log.length; i++) assert.ok(lsnOf(log, i - 1) < lsnOf(log, i));
        embeddedJournal(log);
      } catch (error) {
        assert.ok(error instanceof EvidenceError, error);
      }
    }),
    { seed: 1, numRuns: 150 },
  );
});
