import assert from "node:assert/strict";
import { sha256 } from "../../src/crypto/digest.ts";
import { read } from "../../src/evidence/byte_source.ts";
import { openFile } from "../../src/evidence/file.ts";
import { Damage } from "../../src/formats/damage.ts";
import { bodyLinesOf } from "../../src/formats/ntfs/body_lines.ts";
import { parseBoot } from "../../src/formats/ntfs/boot.ts";
import { openDense, openRow, unallocatedRuns } from "../../src/formats/ntfs/content.ts";
import { findPath, Flag, linkPath, nameOf, timesAt } from "../../src/formats/ntfs/file_table.ts";
import { readIndex } from "../../src/formats/ntfs/folder_index.ts";
import { readMft } from "../../src/formats/ntfs/mft.ts";
import { DATA, extentsOf, fileNames } from "../../src/formats/ntfs/record.ts";
import { formatTime } from "../../src/formats/time.ts";
import { examine } from "../support/agent.ts";
import { corpus, testWith } from "../support/needs.ts";
import { run, volumeIn } from "./support.ts";

const IMAGES = [
  "copies/volume.dd",
  "fixed-vhd/disk.vhd",
  "gpt/disk.raw",
  "hex-edit/disk.raw",
  "linux-written/volume.raw",
  "onedrive/volume.raw",
  "shadow-copies/disk.raw",
  "unlogged-access/volume.raw",
  "wrapped-log/volume.raw",
  "xp-deleted/volume.dd",
];
const linksOf = (table) => [...table.links.all()];
const fragment = (...parts) => openFile(corpus("ntfs-fragments", ...parts));

/** A line without what differs by design: modes, attribute ids, and the size of a name or index. */
function comparable(line) {
  const [, name, inode, , , , size, ...times] = line.split("|");
  const [entry, type] = inode.split("-");
  const path = type === "144" ? name.split(":")[0] : name.replace("/.:", ":");
  const sized = type === "128" && size !== "0";
  // The Sleuth Kit wraps a time of zero around.
  const seconds = times.map((time) => time === "3373865674" ? "0" : time);
  return [path, entry, sized ? size : "", ...seconds].join("|");
}

testWith(
  ["corpus"],
  "every line of The Sleuth Kit's bodyfiles is one of ours, and no more",
  async () => {
    for (const image of IMAGES) {
      const { table } = await volumeIn(corpus("ntfs", image));
      const ours = new Set(
        linksOf(table).flatMap((link) => bodyLinesOf(table, link)).map(comparable),
      );
      const expected = corpus("expected/ntfs", image.split("/")[0], "bodyfile.txt");
      const theirs = new Set(Deno.readTextFileSync(expected).trim().split("\n").map(comparable));
      // It lists the folder of orphans and records with no name, and leaves out the root and
      // $UsnJrnl, which has only named streams.
      const missing = [...theirs.difference(ours)].filter((line) =>
        !line.endsWith("|0|0|0|0") &&
        !/^\/\$OrphanFiles(\||\/OrphanFile-)/.test(line)
      );
      // Nor does it give the $FILE_NAME of a file with a hundred links.
      const manyLinks = (line) => image.startsWith("linux") && line.includes("($FILE_NAME)|27|");
      const extra = [...ours.difference(theirs)].filter((line) =>
        !/^\/([ |:]|\$Extend\/\$UsnJrnl\|)/.test(line) && !manyLinks(line)
      );
      assert.deepEqual({ image, missing, extra }, { image, missing: [], extra: [] });
    }
  },
);

testWith(["corpus"], "loose $MFTs give the paths and times that fls lists", async () => {
  for (const name of ["4k-large", "orphan", "unicode"]) {
    const { table, problems } = await readMft(fragment("mft", `${name}.mft`));
    assert.deepEqual(problems, []);
    const lines = Deno.readTextFileSync(corpus("expected/ntfs-fragments", `${name}.fls`));
    const listed = [...lines.matchAll(/^\S+ (?:\* )?(\d+)-[-\d]+:\t([^\t:]+)\t(.{19}) \((\w+)/gm)];
    assert.ok(listed.length > 20);
    for (const [, entry, path, modified, zone] of listed) {
      const row = table.links.row[findPath(table, path)];
      assert.equal(table.entry[row], Number(entry), path);
      const time = new Date(`${modified}${zone === "MSK" ? "+03:00" : "Z"}`).toISOString().slice(
        0,
        19,
      );
      assert.equal(formatTime(timesAt(table.times, row)[1]).slice(0, 19), time, path);
    }
  }
});

testWith(
  ["corpus", "icat", "blkls"],
  "streams and free space equal icat's and blkls's",
  async () => {
    for (const image of ["copies/volume.dd", "fixed-vhd/disk.vhd", "xp-deleted/volume.dd"]) {
      const path = corpus("ntfs", image);
      const volume = await volumeIn(path);
      const { table, clusters, sector } = volume;
      for (let row = 0; row < table.rows; row++) {
        if (table.link[row] < 0 || nameOf(table, row) === "$BadClus") continue;
        for (const { type, name, id } of table.record(row).attributes) {
          if (type !== DATA) continue;
          const theirs = run("icat", "-o", sector, path, `${row}-128-${id}`);
          assert.equal(
            sha256(read(openRow(volume, row, name))),
            sha256(theirs),
            `${image} ${row}:${name}`,
          );
        }
      }
      const free = [...unallocatedRuns(volume)].map(({ offset, length }) =>
        read(clusters.bytes, offset, length)
      );
      assert.equal(sha256(await new Blob(free).bytes()), sha256(run("blkls", "-o", sector, path)));
    }
  },
);

testWith(["corpus", "icat"], "$J is opened without its holes", async () => {
  const path = corpus("ntfs/onedrive/volume.raw");
  const volume = await volumeIn(path);
  const row = volume.table.links.row[findPath(volume.table, "$Extend/$UsnJrnl")];
  const [{ id }] = extentsOf(volume.table.record(row), DATA, "$J");
  assert.equal(
    sha256(read(openDense(volume, row, "$J"))),
    sha256(run("icat", path, `${row}-128-${id}`)),
  );
});

testWith(["corpus"], "each folder's index lists exactly its live files", async () => {
  for (const image of ["wrapped-log/volume.raw", "huge-clusters/disk.raw", "onedrive/volume.raw"]) {
    const { table, clusters } = await volumeIn(corpus("ntfs", image));
    const damage = new Damage();
    const live = linksOf(table).filter((link) => table.flags[table.links.row[link]] & Flag.IN_USE);
    const indexed = live.map((link) => table.links.row[link])
      .filter((row) => table.flags[row] & Flag.DIRECTORY)
      .flatMap((row) => readIndex(table.record(row), clusters, damage))
      .filter(({ slack, namespace }) => !slack && namespace !== 2)
      .map(({ file, name }) => `${file.entry} ${name}`);
    const named = live.map((link) => `${table.links.row[link]} ${table.links.name(link)}`);
    assert.deepEqual(indexed.sort(), named.sort(), image);
    assert.deepEqual(damage.problems, []);
  }
});

testWith(
  ["corpus"],
  "the columns of a system drive agree with its records, hard links too",
  async () => {
    const path = corpus("ntfs/win7-system/mft_win7");
    const { table, problems, sha256: hash } = await readMft(openFile(path));
    assert.deepEqual(problems, []);
    assert.equal(await hash, sha256(Deno.readFileSync(path)));
    const links = Map.groupBy(linksOf(table), (link) => table.links.row[link]);
    for (const [row, own] of links) {
      if (row % 7 !== 0) continue;
      const record = table.record(row);
      const names = fileNames(record).filter(({ namespace }) => namespace !== 2);
      assert.deepEqual(own.map((link) => table.links.name(link)), names.map(({ name }) => name));
      assert.deepEqual(timesAt(table.nameTimes, row), names[0].times);
      assert.equal(table.size[row], extentsOf(record, DATA)[0]?.size ?? 0);
    }
    const paths = table.links.named(["CMD.exe"]).map((link) => linkPath(table, link));
    assert.ok(paths.includes("\\Windows\\System32\\cmd.exe"));
    assert.ok(paths.some((path) => path.startsWith("\\Windows\\winsxs\\")));
  },
);

testWith(["corpus"], "boot sectors give their geometry", () => {
  const sizes = ["512", "4k", "4kn", "64k", "128k"].map((name) => {
    const { sectorSize, clusterSize, recordSize } = parseBoot(
      read(fragment("boot", `${name}.boot`)),
    );
    return [sectorSize, clusterSize, recordSize].join();
  });
  assert.deepEqual(sizes, [
    "512,512,1024",
    "512,4096,1024",
    "4096,4096,4096",
    "512,65536,1024",
    "512,131072,1024",
  ]);
});

testWith(["corpus"], "a loose record keeps its own number, and a torn one is flagged", async () => {
  const single = await readMft(fragment("records/entry_single_file"));
  assert.equal(nameOf(single.table, single.table.rowOf(26370)), "test_cfuncs.py");
  assert.match(single.problems.join(), /fragment of a \$MFT/);
  const torn = await readMft(fragment("records/entry_102130_fixup_issue"));
  assert.ok(torn.table.flags[0] & Flag.DAMAGED);
  assert.match(torn.problems.join(), /fails its fixups/);
});

testWith(
  ["corpus"],
  "ordinary volumes are read whole, and only their shadow copies are not",
  async () => {
    const mine = ["partitions", "ntfs", "boot", "mft", "filesystem", "shadow-copies"];
    const shadowed = [];
    for (const { name } of Deno.readDirSync(corpus("ntfs"))) {
      const { coverage } = await examine(corpus("ntfs", name), { rules: [] });
      for (const { kind, status, source } of coverage.filter(({ kind }) => mine.includes(kind))) {
        if (kind === "shadow-copies") shadowed.push(name);
        else assert.equal(status, "read", `${name} ${source}`);
      }
    }
    assert.deepEqual(shadowed.sort(), ["clock-step", "shadow-copies", "unlogged-access"]);
  },
);
